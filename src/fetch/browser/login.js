// Reads and works a login page. Given the patterns of keywords/forms.def, it returns an object on which one method is
// called; it keeps no state. It does not choose a form: it outlines them, and is told which controls to use.
patterns => {
    "use strict";
    const mentions = (text, list) => new RegExp(patterns[list], "iu").test(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2"));
    const HEADINGS = "h1, h2, h3, h4, h5, h6, legend, [role=heading]";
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

    const isField = element => element.matches("input") && /^(text|email|tel|number|password)$/.test(element.type);
    const isCode = input => isField(input) && (mentions(wordsOf(input), "code")
        || (input.type !== "password" && (input.maxLength === 1 || mentions(wordsOf(input), "maybeCode"))));

    // The controls that a person could use, form by form. Those outside any form count as one more.
    function findControls() {
        const forms = new Map();
        let heading = "";
        for (const element of shown(`${HEADINGS}, input, select, ${BUTTONS}`)) {
            const form = element.form ?? element.closest("form");
            if (element.matches(HEADINGS))
                heading = labelOf(element);
            else if (element.matches(BUTTONS) || !(element.disabled || element.readOnly))
                forms.set(form, forms.get(form) ?? []).get(form).push({element, heading, form});
        }
        return [...forms.values()].flat();
    }
    const layoutOf = controls => controls.map(({element}) => `${element.type} ${element.name}`).join().toWellFormed();

    const escape = text => (text ?? "").replace(/[&<"]/g, character => `&#${character.charCodeAt(0)};`);
    const attributesOf = (element, names) =>
        names.map(name => `${name}="${escape(Element.prototype.getAttribute.call(element, name))}"`).join(" ");

    function outlineControl(element) {
        const names = attributesOf(element, ["name", "id", "autocomplete", "placeholder"]);
        if (element.matches(BUTTONS)) {
            const submits = element.form && /^(submit|image)$/.test(element.type);
            return `<input type=${submits ? "submit" : "button"} ${names} value="${escape(labelOf(element))}">`;
        }
        const caption = escape([...element.labels].map(labelOf).join(" ") || element.ariaLabel);
        const input = `<input type=${element.matches("select") ? "radio" : element.type} ${names}>`;
        return element.type === "checkbox" ? input + caption : caption + input;
    }

    // Plain HTML with one <input> for each control, and none of what was typed.
    function outline(controls) {
        const parts = controls.map(({element, heading, form}, index) => {
            const before = controls[index - 1];
            const start = `</form><form ${form ? attributesOf(form, ["id", "name", "action", "method"]) : ""}>`;
            return (form === before?.form ? "" : start)
                + (heading === before?.heading ? "" : `<h1>${escape(heading)}</h1>`) + outlineControl(element);
        });
        return `<title>${escape(document.title)}</title>${parts.join("")}`.toWellFormed();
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
            const button = shown(BUTTONS, around)
                .find(each => labelOf(each) && !mentions(labelOf(each), "detour"));
            if (button)
                return button;
        }
    }

    // A form that no script takes over would put the password into the address.
    function forcePost(form) {
        const setMethod = () => form?.setAttribute("method", "post");
        // A method that HTML does not know is meant for a script, which may look for it.
        if (/^(put|patch)$/i.test(form?.getAttribute("method")))
            form.ownerDocument.defaultView.addEventListener("submit", event => event.defaultPrevented || setMethod());
        else
            setMethod();
        for (const button of findAll("[formmethod]").filter(each => form && each.form === form))
            button.removeAttribute("formmethod");
    }

    function submit(input, chosenButton) {
        const button = chosenButton?.isConnected ? chosenButton
            : [...input.form?.elements ?? []].find(each => each.type === "submit" && isShown(each))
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
            const controls = findControls();
            const forms = [...new Set(controls.map(control => control.form))];
            return {
                url: location.href,
                html: document.documentElement.outerHTML.toWellFormed(),
                words: (document.body?.innerText ?? "").replace(/\d+/g, "").toWellFormed(),
                status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0,
                isLoaded: document.readyState !== "loading",
                outline: outline(controls),
                layout: layoutOf(controls),
                controls: controls.map(({element, form}) => ({form: forms.indexOf(form), isCode: isCode(element)})),
                alert: shown("[role=alert], [class*=error i], [id*=error i], [class*=alert i]").map(labelOf)
                    .find(Boolean)?.toWellFormed() ?? "",
                labels: clickables().slice(0, 500).map(element => labelOf(element).toWellFormed()),
            };
        },

        click: index => clickables()[index].click(),

        // Where a request for `url` ends now; "" if that is an error or another origin.
        visit: url => fetch(url).then(answer => answer.ok ? answer.url : "", () => ""),

        // `places` are indexes of the survey's controls, so nothing is typed if those have changed since.
        async fill({layout, places, user: name, password: secret, code, extra, mustPost}) {
            const controls = findControls();
            if (layoutOf(controls) !== layout)
                return;
            const [user, password, button, ...codes] = places.map(index => controls[index]?.element);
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
            if (mustPost)
                forcePost(password?.form);
            if (last?.isConnected && !last.disabled)
                submit(last, button);
        },
    };
}
