// Gives the page as HTML that shows the same without scripts. It changes the page, which is thrown away next.
(() => {
    "use strict";
    const {destinations, hasText} = __hallpass.finish();
    const served = performance.getEntriesByType("navigation")[0].name;
    const LIVE = `script:not([type="application/ld+json" i]), noscript, link[rel~=modulepreload i],
        link[rel~=preload i][as=script i], meta[charset], meta[http-equiv=content-type i],
        meta[http-equiv^=content-security-policy i]`;
    const shadowRoots = [];

    const create = (name, properties) => Object.assign(document.createElement(name), properties);
    const rulesOf = sheet => [...sheet.cssRules].map(rule => rule.cssText).join("\n").replaceAll("</", "<\\/");

    // What scripts set as properties, which HTML would not show.
    function keepState(element) {
        if (element instanceof HTMLStyleElement && element.sheet && !element.textContent.trim())
            element.textContent = rulesOf(element.sheet);
        else if (element instanceof HTMLOptionElement && element.selected && element.index > 0)
            element.setAttribute("selected", "");
        else if (element instanceof HTMLInputElement && /checkbox|radio/.test(element.type))
            element.toggleAttribute("checked", element.checked);
    }

    // A form's fields hide its properties of the same name, hence the care in reading those.
    function freeze(root, home) {
        for (const element of root.querySelectorAll("*")) {
            for (const name of Element.prototype.getAttributeNames.call(element))
                if (name.startsWith("on") && name in HTMLElement.prototype)
                    element.removeAttribute(name);
            keepState(element);
            if (element.shadowRoot instanceof ShadowRoot) {
                shadowRoots.push(element.shadowRoot);
                freeze(element.shadowRoot, element.shadowRoot);
            }
        }
        for (const element of root.querySelectorAll(LIVE))
            element.remove();
        for (const sheet of root.adoptedStyleSheets)
            home.append(create("style", {textContent: rulesOf(sheet)}));
    }

    const html = document.documentElement;
    const head = html.querySelector("head") ?? html.insertBefore(create("head"), html.firstChild);
    freeze(document, head);

    // A script may have changed the address that relative links are read against.
    if (document.baseURI.split("#")[0] !== served && !document.querySelector("base[href]"))
        head.prepend(create("base", {href: document.baseURI}));
    for (const href of destinations)
        (html.querySelector("body") ?? html).append(create("a", {href, hidden: true}));
    if (destinations.length && !hasText && !document.querySelector("meta[http-equiv=refresh i]"))
        head.append(create("meta", {httpEquiv: "refresh", content: `0; url=${destinations.at(-1)}`}));
    head.prepend(create("meta"));
    head.firstChild.setAttribute("charset", "utf-8");

    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) + "\n" : "";
    const tags = html.cloneNode(false).outerHTML;
    const text = shadowRoots.length && html.getHTML && document.contentType === "text/html"
        ? tags.slice(0, tags.lastIndexOf("<")) + html.getHTML({shadowRoots}) + "</html>"
        : html.outerHTML;
    return (doctype + text).toWellFormed();
})();
