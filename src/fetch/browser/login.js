// Reads and works a login page. It is an object, on which one method is called at a time; it keeps no state.
(() => {
    "use strict";
    const CODE = /otp|one.?time|2fa|mfa|two.?factor|verif|authenticat|passcode|(^|[^a-z])(code|token)([^a-z]|$)/i;
    const USER = /user|login|e.?mail|account|identifier|benutzer|utilisateur|usuario/i;
    const BACK = /cancel|back|forgot|reset|show|hide|help|register|sign.?up|another/i;
    const BUTTONS = "button, input[type=submit], input[type=button], input[type=image], [role=button]";

    // Shadow trees and frames of the same origin included.
    const findAll = (selector, root = document) => [...root.querySelectorAll("*")].flatMap(element => {
        const inner = element.shadowRoot ?? element.contentDocument;
        return [...element.matches(selector) ? [element] : [], ...inner ? findAll(selector, inner) : []];
    });
    function isShown(element) {
        const box = element.getBoundingClientRect();
        return box.width > 2 && box.height > 2 && box.right > 0 && !element.closest("[aria-hidden=true]")
            && element.checkVisibility({checkVisibilityCSS: true});
    }
    const shown = (selector, root) => findAll(selector, root).filter(isShown);
    const labelOf = element => (element.innerText || element.value || element.ariaLabel || "").trim().slice(0, 200);
    const wordsOf = input => [input.name, input.id, input.autocomplete, input.placeholder, input.ariaLabel,
        ...[...input.labels].map(labelOf)].join(" ");
    const clickables = () => shown(`a[href], ${BUTTONS}`);

    function findFields() {
        const inputs = shown("input").filter(input => !input.disabled && !input.readOnly);
        const texts = inputs.filter(input => /^(text|email|tel|number)$/.test(input.type));
        const isCode = input => input.autocomplete === "one-time-code"
            || (input.type !== "password" && (input.maxLength === 1 || CODE.test(wordsOf(input))));
        const passwords = inputs.filter(input => input.type === "password" && !isCode(input));
        const password = passwords.find(input => input.autocomplete !== "new-password"
            && passwords.filter(other => other.form === input.form).length === 1);
        if (!password) {
            const user = texts.find(input => !isCode(input) && USER.test(wordsOf(input)));
            const codes = inputs.filter(input => (texts.includes(input) || input.type === "password") && isCode(input));
            return codes.length ? {codes} : {user, codes};
        }
        const near = texts.filter(input => input.form === password.form);
        const before = near.filter(input => inputs.indexOf(input) < inputs.indexOf(password));
        const user = before.findLast(input => USER.test(wordsOf(input))) ?? before.at(-1);
        return {user, password, codes: near.filter(input => input !== user && isCode(input))};
    }

    // As typing does it, so that a framework that keeps its own copy of the value learns of it.
    function type(input, text) {
        input.focus();
        input.select();
        input.ownerDocument.execCommand("insertText", false, text);
        if (input.value !== text) {
            input.value = text;
            input.dispatchEvent(new Event("input", {bubbles: true, composed: true}));
        }
        input.dispatchEvent(new Event("change", {bubbles: true}));
    }

    function nearestButton(input) {
        for (let around = input; around; around = around.parentNode ?? around.host) {
            const button = shown(BUTTONS, around).find(each => labelOf(each) && !BACK.test(labelOf(each)));
            if (button)
                return button;
        }
    }

    function submit(input) {
        const button = [...input.form?.elements ?? []].find(each => each.type === "submit" && isShown(each))
            ?? nearestButton(input);
        const enter = {key: "Enter", code: "Enter", keyCode: 13, which: 13, bubbles: true, composed: true};
        if (button)
            button.click();
        else if (input.form)
            input.form.requestSubmit();
        else
            ["keydown", "keypress", "keyup"].forEach(name => input.dispatchEvent(new KeyboardEvent(name, enter)));
    }

    return {
        survey() {
            const {user, password, codes} = findFields();
            return {
                url: location.href,
                html: document.documentElement.outerHTML.toWellFormed(),
                words: (document.body?.innerText ?? "").replace(/\d+/g, "").toWellFormed(),
                status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0,
                isLoaded: document.readyState !== "loading",
                asksUser: Boolean(user),
                asksPassword: Boolean(password),
                asksCode: codes.length > 0,
                alert: shown("[role=alert], [class*=error i], [id*=error i], [class*=alert i]").map(labelOf)
                    .find(Boolean)?.toWellFormed() ?? "",
                labels: clickables().slice(0, 500).map(element => labelOf(element).toWellFormed()),
            };
        },

        click: index => clickables()[index].click(),

        // Where a request for `url` ends now; "" if that is an error or another origin.
        visit: url => fetch(url).then(answer => answer.ok ? answer.url : "", () => ""),

        async fill({user: name, password: secret, code, extra}) {
            const {user, password, codes} = findFields();
            if (user)
                type(user, name);
            if (password && secret !== undefined)
                type(password, secret);
            for (const input of findAll("input, select").filter(each => Object.hasOwn(extra, each.name)))
                input.type === "checkbox" ? input.checked = true : input.value = extra[input.name];
            if (code !== undefined)
                codes.forEach((input, index) => type(input, codes.length > 1 ? code.charAt(index) : code));
            await new Promise(resolve => setTimeout(resolve, 100)); // for the page to enable its button
            const last = password ?? codes.at(-1) ?? user;
            if (last?.isConnected && !last.disabled)
                submit(last);
        },
    };
})()
