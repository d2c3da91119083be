// Finds a page's controls, for explore.js. What their words mean is for render/controls.c to say: `find` yields an
// outline of them, and is given a letter for each.
moves => {
    "use strict";
    const USES = {
        ACTION: "a", ERASES: "e", NEXT: "n", ARROW: ">", MORE: "m", READS: "r", ICON: "i", BACK: "b", VERB: "v",
        COMPOUND: "c", UNKNOWN: "?",
    };
    const MIN_ALIKE = 3; // buttons that make a list
    const TABS = "[role=tablist], ul[class*=tabs], ul[id*=tabs], nav[class*=tabs]";
    const TAB = `:is(${TABS}) > *, :is(${TABS}) > li > :is(:only-child, a)`;
    const BUTTON = `button, [role=button], [role=tab], [role=link], input[type=button], a:not([href]), a[href=""],
        a[href="#"], a[href^="javascript:" i], a[href^="#"]:is(${TAB}):not([href*="/"], [href^="#!"])`;
    const ROW = "tr, li, article, [role=row], [role=listitem], [onclick]";
    const INERT = `:disabled, [aria-disabled=true], .disabled, [inert],
        [aria-haspopup]:not([aria-haspopup=false], [aria-haspopup=dialog]),
        [role=switch], [role*=checkbox], [role*=radio], [aria-checked], [aria-pressed],
        [contenteditable=true], label, select, a[href]:not(${BUTTON})`;
    const TABLE_ROW = "tr, [role=row]", LIST = "table, ul, ol, [role=grid], [role=table], [role=list]";
    const NAVIGATION = "nav, [role=navigation]";
    // "Page 1 of 2" or "1-25 of 30"
    const COUNTER = /^((p[aá]g|seite|стр)\D{0,8}\d+|\D{0,12}\d+ ?[-–] ?\d+)(\D{0,6}\p{L}\D{0,6}| ?\/ ?)\d+\D{0,12}$/iu;

    const verdicts = new Map(); // by a control's outline
    const nameColumns = new Set();
    const missed = new Set(); // the buttons that may be the only way to a record, in words

    const findAll = (root = document) => [...root.querySelectorAll("*")]
        .flatMap(each => each.shadowRoot instanceof ShadowRoot ? [each, ...findAll(each.shadowRoot)] : each);
    const textOf = element => (element.textContent || element.value || "").replace(/\s+/g, " ").trim();
    const escape = text => text.slice(0, 200).replace(/[&<"]/g, character => `&#${character.charCodeAt(0)};`);
    const showsHand = element => element instanceof Element && getComputedStyle(element).cursor === "pointer";
    const shapeOf = element => element && `${element.localName} ${element.classList[0]}`;

    const hasOwnText = element => [...element.childNodes].some(node => node instanceof Text && node.data.trim());
    const isRepeated = element => element.matches(ROW)
        || [element.previousElementSibling, element.nextElementSibling].map(shapeOf).includes(shapeOf(element));
    const invitesClick = element => element.onclick || showsHand(element) && !showsHand(element.parentElement);
    const hearsClicks = element => element && (moves.listens(element, "click") || moves.listens(element, "dblclick"));

    // A double click opens a row, so the widget around its list may be the one to listen. A framework's root, which
    // listens for everything, says nothing.
    function hearsDoubleClicks(cell) {
        const row = cell.closest(TABLE_ROW) ?? cell.closest(ROW) ?? cell, list = row.closest(LIST);
        return [row, row.parentElement, list, list?.parentElement].some(each => each
            && moves.listens(each, "dblclick") && !moves.listens(each, "toggle"));
    }

    // Without a hand to show it, only a listener tells: the row's own, or its list's.
    const isHeard = row => !row.querySelector("a[href], th") && (row.matches(ROW)
        ? [row, row.parentElement, row.closest(LIST)].some(hearsClicks) || hearsDoubleClicks(row)
        : hearsClicks(row) && [row.previousElementSibling, row.nextElementSibling].some(hearsClicks));

    // One of several alike that take a click, and lead nowhere by a link of their own.
    const isRow = element => isRepeated(element) && (invitesClick(element) || isHeard(element))
        && !element.closest(`${BUTTON}, thead`) && cellOf(element);

    // "#notes/3" names no page of its own and no place on this one, so only the page's router knows it.
    const isFragment = link => link.matches("a") && /^#[^/!]/.test(link.getAttribute("href"))
        && !/^#[/!]/.test(location.hash) && (moves.listens(window, "hashchange") || moves.listens(window, "popstate"))
        && !document.querySelector(["id", "name"].map(name => `[${name}="${CSS.escape(placeOf(link))}"]`).join());
    const placeOf = link => new URLSearchParams(`=${link.hash.slice(1)}`).get("");

    // Where a reader would click a row: on its first words that are no control of their own.
    const cellOf = row => [row, ...row.querySelectorAll("*")].find(each => !each.closest(`a, ${BUTTON}, ${INERT}`)
        && hasOwnText(each));

    function kindOf(element) {
        if (!(element instanceof HTMLElement) || element instanceof HTMLFormElement)
            return;
        if (element.matches(BUTTON) && element.form && element.type !== "button")
            return;
        if (element.matches(BUTTON))
            return element.role === "tab" || element.matches(TAB) && hasWords(element) ? "tab" : "button";
        if (isFragment(element))
            return "fragment";
        if (isRow(element))
            return "row";
        const isWords = !element.children.length && element.textContent.length < 40 && element.textContent.trim();
        return isWords && invitesClick(element) && !element.closest(BUTTON) ? "button" : undefined;
    }

    // A button with a nameless icon leads on if it ends a counter of pages, alone or after the one that leads back.
    function followsCounter(element) {
        const before = element.previousElementSibling;
        const counter = before?.matches(BUTTON) ? before.previousElementSibling : before;
        return !textOf(element) && !element.title && !element.nextElementSibling?.matches(BUTTON)
            && !element.parentElement?.closest(ROW) && counter && COUNTER.test(textOf(counter));
    }

    // An anchor that says all that the control does. A row's address is a record's, and a button's is a command's.
    function outlineOf(element, kind) {
        const parts = kind === "row" ? [...new Set([element, cellOf(element)])]
            : [element, ...element.querySelectorAll("*")].slice(0, 4);
        const attribute = names => escape(parts.flatMap(part => names.map(name => part.getAttribute(name) ?? ""))
            .join(" ").trim());
        const text = escape(textOf(kind === "row" ? cellOf(element) : element));
        const caption = attribute(["aria-label", "alt"]) || (followsCounter(element) ? "Next" : "");
        const wrapper = kind === "button" && element.parentElement?.children.length === 1 && element.parentElement;
        const id = kind === "fragment" ? escape(element.hash) : ""; // so that each address has its own verdict
        return `id="${id}" title="${attribute(["title"])}" aria-label="${caption}" class="${
            attribute(kind === "row" ? [] : ["rel", "data-icon", "data-testid", "shape", "class"])} ${
            escape(wrapper?.getAttribute?.("class") ?? "")}">${text}</a>`.toWellFormed();
    }

    // --- Buttons that stand for records or places, as rows do. ---

    const hasWords = element => /\p{L}/u.test(textOf(element));
    const textsIn = element => [element, ...element.querySelectorAll("*")].filter(hasOwnText);

    // The first words of a table's rows are names, unless the rows repeat them.
    function columnOf(button) {
        const row = button.closest(TABLE_ROW);
        const leads = row && !row.closest("thead") && button.contains(textsIn(row).find(hasWords) ?? null);
        return leads ? `${[...row.children].findIndex(cell => cell.contains(button))} ${shapeOf(button)}` : undefined;
    }

    function findNames(buttons) {
        const names = [], columns = Map.groupBy(buttons, columnOf);
        columns.delete(undefined);
        for (const [column, members] of columns) {
            if (new Set(members.map(textOf)).size >= Math.max(MIN_ALIKE, members.length / 2))
                nameColumns.add(column);
            names.push(...nameColumns.has(column) ? members : []);
        }
        return new Set(names);
    }

    // A narrow column that runs down the window's side is the navigation, whatever its tags.
    function isInNavigation(element) {
        for (let each = element; each; each = each.parentElement) {
            const {left, right, height} = each.getBoundingClientRect();
            if (right > innerWidth / 4)
                break;
            if (left >= 0 && height > innerHeight * 3 / 4)
                return true;
        }
        return element.closest(NAVIGATION);
    }

    const itemOf = button => button.parentElement?.children.length === 1 ? button.parentElement : button;

    // Where half of a group's buttons are known as commands, so are the others likely to be.
    function findToolbars(buttons) {
        const isCommand = ({outline}) => [USES.ACTION, USES.ERASES, USES.VERB].includes(verdicts.get(outline));
        return new Set([...Map.groupBy(buttons, ({element}) => itemOf(element).parentElement)]
            .filter(([, group]) => 2 * group.filter(isCommand).length >= group.length).map(([parent]) => parent));
    }

    // One of a list of cards, which say more than a command would, or of the entries of the navigation.
    function isEntry(button, toolbars) {
        const item = itemOf(button), isTool = toolbars.has(item.parentElement) && !button.closest(NAVIGATION);
        return hasWords(button) && !button.ariaExpanded && !button.closest("form")
            && (!isTool && isInNavigation(button) || textsIn(button).filter(hasWords).length > 1)
            && [...item.parentElement?.children ?? []].filter(each => shapeOf(each) === shapeOf(item)
                && (each.matches(BUTTON) || each.firstElementChild?.matches(BUTTON))).length >= MIN_ALIKE;
    }

    // The row or card that a "View" button belongs to.
    function recordAround(button) {
        let around = button.closest(TABLE_ROW) ?? button.parentElement;
        while (around && !cellOf(around))
            around = around.parentElement;
        return around && isRepeated(around) && !around.closest("thead") ? around : undefined;
    }

    // A row's first words may be a state or a date, which others share.
    function titleOf(row) {
        const others = [row.previousElementSibling, row.nextElementSibling].map(each => each?.textContent ?? "");
        const isOwn = each => hasWords(each) && !each.closest(`a, ${BUTTON}, ${INERT}`)
            && !others.some(text => text.includes(each.textContent));
        return textsIn(row).find(isOwn) ?? cellOf(row);
    }

    // A row, and a button that serves as one, has the `target` to click and the `words` that are to be its link.
    function describe({element, kind, outline}, names, toolbars, hasTwins) {
        const use = verdicts.get(outline), isName = names.has(element);
        const control = {element, kind, use, isName, hasTwins, name: kind + (textOf(element) || outline)};
        const asRow = (target, label, record = element) => {
            const isPlace = element.closest(`${NAVIGATION}, aside`) || kind === "button" && isInNavigation(element);
            const readName = () => `${record === element ? kind : control.name} ${textOf(record)}`;
            return {...control, target, words: label.textContent.trim(), name: readName(), readName,
                kind: isPlace ? "place" : "row"};
        };
        if (kind === "row")
            return asRow(cellOf(element), titleOf(element));
        if (kind !== "button")
            return control;
        if (use === USES.UNKNOWN && (isName || isEntry(element, toolbars)))
            return asRow(element, textsIn(element).find(hasWords) ?? element);
        const record = (use === USES.READS || use === USES.ICON) && recordAround(element);
        return record && (hasTwins || record.matches(ROW)) ? asRow(element, titleOf(record), record) : control;
    }

    const addressOf = ({element, kind}, index) => kind === "fragment" ? escape(element.hash.slice(1))
        : `${kind === "button" ? "x?id=" : "item/"}${index + 1}`;

    const isUsable = ({use, kind, element, isName}) => use !== USES.ACTION && use !== USES.ERASES
        && (use !== USES.VERB || kind === "tab" || element.matches(TABLE_ROW))
        && (kind === "row" || !element.closest("[aria-haspopup=dialog]")) && !(isName && kind === "button");

    function noteMissed(controls) {
        const rowOf = ({element}) => element.closest(TABLE_ROW);
        const reached = new Set(controls.filter(({kind}) => kind === "row").filter(isUsable).map(rowOf));
        for (const control of controls.filter(({kind}) => kind === "button")) {
            const {element, use, isName, hasTwins} = control, row = rowOf(control);
            if (isName)
                missed.add(`"${textOf(element).slice(0, 40)}"`);
            else if (row && hasTwins && use !== USES.ERASES && !reached.has(row) && !row.closest("thead")
                && !row.querySelector(`a[href]:not(${BUTTON})`) && !element.ariaExpanded)
                missed.add("the buttons in the rows of a table");
        }
    }

    function* find(accepts) {
        const controls = findAll().map(element => ({element, kind: kindOf(element)}))
            .filter(({element, kind}) => kind && (kind === "fragment" || !element.closest(INERT))
                && element.checkVisibility() && accepts(element))
            .map(control => ({...control, outline: outlineOf(control.element, control.kind)}));
        if (controls.some(({outline}) => !verdicts.has(outline))) {
            const letters = yield controls.map((control, index) =>
                `<p><a href="/${addressOf(control, index)}" ${control.outline}`).join("");
            controls.forEach(({outline}, index) => verdicts.set(outline, letters[index] ?? USES.ACTION));
        }
        const buttons = controls.filter(({kind}) => kind === "button");
        const names = findNames(buttons.map(({element}) => element));
        const twins = Map.groupBy(buttons, ({outline}) => outline), toolbars = findToolbars(buttons);
        const described = controls.map(each => describe(each, names, toolbars, twins.get(each.outline)?.length > 1));
        noteMissed(described);
        return described.filter(isUsable);
    }

    return {USES, find, findAll, textOf, hearsDoubleClicks, missed};
}
