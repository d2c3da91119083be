// Makes a copy of the page that shows the same without scripts, and can add to it what the page shows later.
// `pictures` has a data: address for each blob: address of a picture.
pictures => {
    "use strict";
    const served = performance.getEntriesByType("navigation")[0].name.split("#")[0];
    const LIVE = `script:not([type="application/ld+json" i]), noscript, link[rel~=modulepreload i],
        link[rel~=preload i][as=script i], meta[charset], meta[http-equiv=content-type i],
        meta[http-equiv^=content-security-policy i]`;
    const COUNTER = "nav, button, [class*=pagin i]"; // where "2 of 5" replaces "1 of 5"
    const ROW = "tr, li, article, [role=row], [role=listitem], [role=article]";
    const POPUP = "[data-hallpass-popup]";
    const DIALOG = "[role=dialog], [role=alertdialog], dialog";
    // Without scripts a popup could never be closed, so it is shown after the page and not over it.
    const POPUP_STYLE = `[data-hallpass-popup], [data-hallpass-popup] :is(div, section, aside, dialog) {
        position: static !important; transform: none !important; height: auto !important; opacity: 1 !important }
        [data-hallpass-popup=dropdown] { display: none !important }
        html, body { overflow: visible !important }`;

    const MAX_PIXELS = 1 << 22, MAX_NAME = 1000;
    let keepsDrawings = true; // only the first copy, since each step makes another

    const rulesOf = sheet => [...sheet.cssRules].map(rule => rule.cssText).join("\n").replaceAll("</", "<\\/");
    const create = (near, name, properties) =>
        Object.assign((near.ownerDocument ?? near).createElement(name), properties);

    function keepDrawing(canvas, copy) {
        try {
            if (keepsDrawings && canvas.width * canvas.height <= MAX_PIXELS)
                copy.style.background = `url("${canvas.toDataURL("image/webp", 0.9)}") 0 0 / 100% 100%`;
        } catch { /* it shows something of another origin's */ }
    }

    // What scripts set as properties, which HTML would not show.
    function keepState(element, copy) {
        const isInput = element instanceof HTMLInputElement;
        if (element instanceof HTMLStyleElement && element.sheet && !element.textContent.trim())
            copy.textContent = rulesOf(element.sheet);
        else if (element instanceof HTMLOptionElement && element.selected && element.index > 0)
            copy.setAttribute("selected", "");
        else if (isInput && /checkbox|radio/.test(element.type))
            copy.toggleAttribute("checked", element.checked);
        else if (isInput && !/password|hidden|file/.test(element.type) && element.value !== element.defaultValue)
            copy.setAttribute("value", element.value);
        else if (element instanceof HTMLTextAreaElement)
            copy.textContent = element.value;
    }

    // A frame that a script has written, as a mail's body often is, has no address to be fetched from.
    function keepWrittenFrame(frame, copy) {
        const inner = /^https?:/.test(frame.src) || frame.srcdoc ? undefined : frame.contentDocument;
        if (!inner?.body?.textContent.trim())
            return;
        const place = create(copy.ownerDocument, "div");
        place.append(...[...inner.body.childNodes].map(node => copy.ownerDocument.importNode(node, true)));
        place.querySelectorAll(`${LIVE}, style, link, base, meta`).forEach(each => each.remove());
        place.querySelectorAll("*").forEach(removeHandlers);
        copy.replaceWith(place);
    }

    function removeHandlers(element) {
        for (const name of Element.prototype.getAttributeNames.call(element))
            if (name.startsWith("on") && name in HTMLElement.prototype)
                element.removeAttribute(name);
    }

    // A route in the fragment gets its whole address, unless it only names a place on this page: #/intro?id=setup.
    function spellOutRoute(link, copy) {
        const [route, query] = link.hash.split("?");
        const isHere = link.href.split("#")[0] === location.href.split("#")[0] && route === location.hash.split("?")[0];
        const [place, ...others] = new URLSearchParams(query).values();
        const staysHere = isHere && place && !others.length && document.getElementById(place);
        copy.setAttribute("href", staysHere ? `#${encodeURIComponent(place)}` : link.href);
    }

    function copyShadowTree(root, host) {
        const template = create(host, "template");
        template.setAttribute("shadowrootmode", "open");
        template.content.append(...[...root.childNodes].map(node => host.ownerDocument.importNode(node, true)));
        freeze(root, template.content, template.content);
        host.prepend(template);
    }

    // A form's fields hide its properties of the same name, hence the care in reading those.
    function freeze(root, rootCopy, home) {
        const copies = rootCopy.querySelectorAll("*");
        root.querySelectorAll("*").forEach((element, index) => {
            const copy = copies[index];
            removeHandlers(copy);
            if (element instanceof HTMLIFrameElement && element.checkVisibility())
                keepWrittenFrame(element, copy);
            if (element instanceof HTMLAnchorElement && /^#[/!]/.test(element.hash))
                spellOutRoute(element, copy);
            keepState(element, copy);
            if (element instanceof HTMLCanvasElement)
                keepDrawing(element, copy);
            if (element instanceof HTMLImageElement && pictures.has(element.src))
                copy.setAttribute("src", pictures.get(element.src));
            if (element.shadowRoot instanceof ShadowRoot)
                copyShadowTree(element.shadowRoot, copy);
        });
        for (const element of rootCopy.querySelectorAll(LIVE))
            element.remove();
        for (const sheet of root.adoptedStyleSheets)
            home.append(create(home, "style", {textContent: rulesOf(sheet)}));
    }

    const find = (page, name) => Document.prototype.querySelector.call(page, name);

    // What lies over the page. Frameworks put their popups at the top of the tree.
    function findLayers() {
        const floats = ({position, zIndex}) => position === "fixed" && zIndex !== "auto";
        const top = [...document.querySelectorAll("body > *, body > * > *, body > * > * > *")];
        return [...document.querySelectorAll(`${DIALOG}, [role=menu]:not(nav *, aside *), [role=listbox]`),
            ...top.filter(each => floats(getComputedStyle(each)))]
            .filter(each => each.checkVisibility({visibilityProperty: true}));
    }

    // A dialog that greets the reader, with its backdrop.
    function findGreetings() {
        const dialogs = [...document.querySelectorAll(DIALOG)].filter(each => each.checkVisibility());
        const holdsOnly = (layer, dialog) => layer.contains(dialog) && layer.textContent === dialog.textContent;
        return dialogs.length ? findLayers().filter(layer => dialogs.some(dialog => holdsOnly(layer, dialog))
            || !layer.textContent.trim() && layer.offsetWidth >= document.documentElement.clientWidth) : [];
    }

    function copyPage(popups) {
        for (const popup of popups)
            popup.setAttribute("data-hallpass-popup", "");
        const page = Node.prototype.cloneNode.call(document, true), html = page.documentElement;
        const head = find(page, "head") ?? create(html, "head");
        freeze(document, page, head);
        if (!head.parentNode)
            html.prepend(head);
        return page;
    }

    // --- Adding what a later state of the page shows. ---

    const inside = element => element instanceof HTMLTemplateElement ? element.content : element;
    const shapeOf = element => `${element.localName} ${element.getAttribute("class")?.split(" ")[0] ?? ""}`;
    const wordsOf = element =>
        element.outerHTML.replace(/<(?:(?:a|input) [^>]*?((?:href|value)="[^"]*"))?[^>]*>/g, "$1").trim();
    const differInNumbers = (one, other) => wordsOf(one).replace(/\d+/g, "") === wordsOf(other).replace(/\d+/g, "");

    const ownWordsOf = element => [...inside(element).childNodes].filter(node => node instanceof Text)
        .map(node => node.data).join("").replace(/[\d\s]+/g, "");
    const holds = (element, selector) => element.matches(selector) || element.querySelector(selector);
    const recorded = new Set(); // the words of the parts that addRecord() has taken
    let recordCount = 0;

    // Rows go after the last of their kind. Any other part is looked into, or else goes after the one it replaced, or
    // into `record` if there is one.
    function merge(kept, shown, record) {
        const old = [...inside(kept).children], all = [...inside(shown).children];
        const known = new Set(old.map(wordsOf));
        const fresh = all.filter(child => wordsOf(child) && !known.has(wordsOf(child)));
        const lastOfShape = new Map(old.map(child => [shapeOf(child), child]));
        let added = 0;
        for (const child of fresh) {
            const shape = shapeOf(child), isAlike = other => shapeOf(other) === shape;
            // A record brings no copy of the panels around it, though they are as alike as rows.
            const id = record && child.getAttribute("id");
            const namesake = id && old.find(other => other.getAttribute("id") === id);
            const twin = namesake || old.filter(isAlike)[all.filter(isAlike).indexOf(child)];
            const isRow = child.matches(ROW) || !namesake && (fresh.filter(isAlike).length > 2
                || (child.hasAttribute("class") || child.hasAttribute("style")) && old.filter(isAlike).length > 2);
            if (recorded.has(wordsOf(child)) && (!record || holds(child, POPUP)))
                continue;
            if (twin && !isRow && inside(child).children.length && inside(twin).children.length
                && ownWordsOf(child) === ownWordsOf(twin) && !(record && child.matches(POPUP))) {
                added += merge(twin, child, record);
            } else if (!isRow && twin && child.closest(COUNTER) && differInNumbers(child, twin)) {
                continue;
            } else if (record && !child.matches(ROW)) {
                record.push(child);
            } else {
                const copy = kept.ownerDocument.importNode(child, true);
                (lastOfShape.get(shape) ?? old.at(-1))?.after(copy);
                if (!old.length)
                    inside(kept).append(copy);
                lastOfShape.set(shape, copy);
                added++;
            }
        }
        return added;
    }

    // What a row has shown stays together, at the end of the main text. A dialog would count as no part of that.
    function addRecord(parts) {
        if (parts.every(part => recorded.has(wordsOf(part))))
            return false;
        const section = create(body, "section");
        parts.forEach(part => recorded.add(wordsOf(part)));
        section.append(...parts);
        for (const each of section.querySelectorAll(`${DIALOG}, aside, [class*=modal i], [class*=popup i]`)) {
            const plain = create(body, "div");
            plain.toggleAttribute("data-hallpass-popup", true);
            plain.append(...each.childNodes);
            each.replaceWith(plain);
        }
        (find(page, "main, [role=main]") ?? body).append(section);
        recordCount++;
        return true;
    }

    // A row's words become its link. Where they cannot be found again, the link is hidden and says them.
    function addLinks(places) {
        const isFree = each => !each.closest('a[href]:not([href=""], [href="#"], [href^="javascript:" i])');
        const cells = Map.groupBy([...body.querySelectorAll("*")].filter(each => each.textContent.length < MAX_NAME
            && [...each.childNodes].some(node => node instanceof Text && node.data.trim())),
        each => each.textContent.trim());
        for (const [href, words] of places) {
            const cell = cells.get(words)?.find(isFree);
            if (cell?.closest("a")) {
                cell.closest("a").href = href;
            } else {
                const link = create(body, "a", {href, hidden: !cell});
                link.append(...cell ? cell.childNodes : [words ?? ""]);
                (cell ?? body).append(link);
            }
        }
    }

    const page = copyPage(findGreetings()), baseURI = document.baseURI;
    const head = find(page, "head"), body = find(page, "body") ?? page.documentElement;
    keepsDrawings = false;
    let isExtended = false;
    return {
        findLayers,
        isExtended: () => isExtended,
        countRecords: () => recordCount,

        // It would cover the page for good. Its links are followed all the same.
        hideDropdown(button) {
            const floats = ({position, zIndex}) => position === "absolute" && zIndex !== "auto";
            for (let each = button; each = each.nextElementSibling;)
                if (floats(getComputedStyle(each)))
                    each.setAttribute("data-hallpass-popup", "dropdown");
        },

        // Tells whether the page showed anything new. A popup with neither a dialog nor a heading lists choices.
        extend(popups = [], isRecord = false) {
            const now = copyPage(popups);
            const offersChoices = popups.length && !popups.some(popup => holds(popup, `${DIALOG}, h1, h2, h3, h4, h5`));
            const record = isRecord && !offersChoices ? [] : undefined;
            const added = merge(body, find(now, "body") ?? now.documentElement, record);
            if (!(record && addRecord(record)) && !added)
                return false;
            const styles = [...head.querySelectorAll("style")];
            for (const style of now.querySelectorAll("head style")) {
                const earlier = styles.find(each => style.textContent.startsWith(each.textContent));
                earlier ? earlier.textContent = style.textContent : head.append(style);
            }
            return isExtended = true;
        },

        words: () => `${find(page, "title")?.textContent} ${wordsOf(body)}`.replace(/\s+/g, " ").toWellFormed(),

        // `places` are the addresses that the page would have gone to, each with the words of its row, if any.
        serialize({places, redirect, address}) {
            // A script may have changed the address that relative links are read against.
            if (baseURI.split("#")[0] !== served && !find(page, "base[href]"))
                head.prepend(create(head, "base", {href: baseURI}));
            if (places.size)
                addLinks(places);
            if (find(page, POPUP))
                head.append(create(head, "style", {textContent: POPUP_STYLE}));
            if (redirect && !find(page, "meta[http-equiv=refresh i]"))
                head.append(create(head, "meta", {httpEquiv: "refresh", content: `0; url=${redirect}`}));
            if (address && !find(page, "link[rel=canonical i]"))
                head.append(create(head, "link", {rel: "canonical", href: address}));
            head.prepend(create(head, "meta"));
            head.firstChild.setAttribute("charset", "utf-8");
            const doctype = page.doctype ? new XMLSerializer().serializeToString(page.doctype) + "\n" : "";
            return (doctype + page.documentElement.outerHTML).toWellFormed();
        },
    };
}
