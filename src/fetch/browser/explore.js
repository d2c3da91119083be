// Uses a page as a reader does: scrolls it, and works its pagers, tabs, "more" buttons and rows. What a control's
// words mean is for render/controls.c to say. The generator yields an outline of controls, and is given a letter for
// each; or it yields true, and goes on when the page is at rest again.
(copy, moves) => {
    "use strict";
    const MAX_STEPS = 200; // that show more of one page: an endless feed ends here
    const MAX_MONTHS = 12; // a calendar has no last page
    const MAX_ROWS = 2000, MAX_BUTTONS = 20, MAX_NAMED = 5;
    const [ACTION, NEXT, ARROW, MORE, READS, VERB, COMPOUND, UNKNOWN] = "an>mrvc?";
    const BUTTON = `button, [role=button], [role=tab], [role=link], input[type=button], a:not([href]), a[href=""],
        a[href="#"], a[href^="javascript:" i]`;
    const ROW = "tr, li, article, [role=row], [role=listitem], [onclick]";
    const INERT = `:disabled, [aria-disabled=true], .disabled, [inert], [aria-haspopup]:not([aria-haspopup=false]),
        [role=switch], [role*=checkbox], [role*=radio], [aria-checked], [aria-pressed],
        [contenteditable=true], label, select, a[href]:not(${BUTTON})`;
    const FRAME = "header, footer, form, [role=banner], [role=toolbar], [class*=menu i], [class*=dropdown i]";
    const PAGER = "nav, [class*=pagin i], [class*=pager i], [aria-label*=pagin i]";

    // "Page 1 of 2" or "1-25 of 30"
    const COUNTER = /^((p[aá]g|seite|стр)\D{0,8}\d+|\D{0,12}\d+ ?[-–] ?\d+)(\D{0,6}\p{L}\D{0,6}| ?\/ ?)\d+\D{0,12}$/iu;
    const CALENDAR = "[class*=calendar i], [class*=datepicker i], [class*=date-picker i]";

    const closed = new Set(); // popups whose controls are choices and commands
    const unfolded = [];
    const verdicts = new Map(); // by a control's outline
    const used = new Set(); // the names of controls
    const unused = new Set(); // in words
    let steps = 0, rowCount = 0, buttonCount = 0;

    // --- Finding controls. ---

    const findAll = (root = document) => [...root.querySelectorAll("*")]
        .flatMap(each => each.shadowRoot instanceof ShadowRoot ? [each, ...findAll(each.shadowRoot)] : each);
    const textOf = element => (element.textContent || element.value || "").replace(/\s+/g, " ").trim();
    const escape = text => text.slice(0, 200).replace(/[&<"]/g, character => `&#${character.charCodeAt(0)};`);
    const showsHand = element => element instanceof Element && getComputedStyle(element).cursor === "pointer";
    const shapeOf = element => element && `${element.localName} ${element.classList[0]}`;

    // One of several alike that invite a click, and lead nowhere by a link of their own.
    function isRow(element) {
        const isRepeated = element.matches(ROW)
            || [element.previousElementSibling, element.nextElementSibling].map(shapeOf).includes(shapeOf(element));
        return isRepeated && (element.onclick || showsHand(element) && !showsHand(element.parentElement))
            && !element.closest(`${BUTTON}, thead`) && cellOf(element);
    }

    // Where a reader would click a row: on its first words that are no control of their own.
    const cellOf = row => [row, ...row.querySelectorAll("*")].find(each => !each.closest(`a, ${BUTTON}, ${INERT}`)
        && [...each.childNodes].some(node => node instanceof Text && node.data.trim()));

    function kindOf(element) {
        if (!(element instanceof HTMLElement) || element instanceof HTMLFormElement)
            return;
        if (element.matches(BUTTON))
            return element.form && element.type !== "button" ? undefined : element.role === "tab" ? "tab" : "button";
        if (isRow(element))
            return "row";
        const isWords = !element.children.length && element.textContent.length < 40 && element.textContent.trim();
        return isWords && (element.onclick || showsHand(element) && !showsHand(element.parentElement))
            && !element.closest(BUTTON) ? "button" : undefined;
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
        return `title="${attribute(["title"])}" aria-label="${caption}" class="${
            attribute(kind === "row" ? [] : ["rel", "data-icon", "data-testid", "shape", "class"])} ${
            escape(wrapper?.getAttribute?.("class") ?? "")}">${text}</a>`.toWellFormed();
    }

    const nameOf = ({element, kind, outline}) => kind + (textOf(element) || outline);

    function* findControls() {
        const controls = findAll().map(element => ({element, kind: kindOf(element)}))
            .filter(({element, kind}) => kind && !element.closest(INERT) && element.checkVisibility())
            .filter(({element}) => ![...closed].some(popup => popup.contains(element)))
            .map(control => ({...control, outline: outlineOf(control.element, control.kind)}));
        if (controls.some(({outline}) => !verdicts.has(outline))) {
            const letters = yield controls.map(({kind, outline}, index) =>
                `<p><a href="/${kind === "button" ? "x?id=" : "item/"}${index + 1}" ${outline}`).join("");
            controls.forEach(({outline}, index) => verdicts.set(outline, letters[index] ?? ACTION));
        }
        return controls.map(control => ({...control, use: verdicts.get(control.outline), name: nameOf(control)}))
            .filter(({use, kind, element}) => use !== ACTION
                && (use !== VERB || kind === "tab" || element.matches("tr, [role=row]")));
    }

    // --- Using them. ---

    function press(element) {
        for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"])
            element.dispatchEvent(new PointerEvent(type, {bubbles: true, composed: true, cancelable: true}));
        element.click();
    }

    function mayStep(what) {
        if (steps >= MAX_STEPS)
            unused.add(`${what} after ${MAX_STEPS} steps`);
        return steps++ < MAX_STEPS;
    }

    function* close(popups) {
        for (const popup of closed)
            if (!popup.isConnected)
                closed.delete(popup);
        for (const popup of popups) {
            closed.add(popup);
            const target = popup.contains(document.activeElement) ? document.activeElement : popup;
            for (const type of ["keydown", "keyup"])
                target.dispatchEvent(new KeyboardEvent(type, {key: "Escape", keyCode: 27, bubbles: true}));
        }
        if (popups.length)
            yield true;
    }

    // Tells whether the page showed more. If it tried to go elsewhere, that is a link, and it is told to come back.
    // A popup that it opens is copied and closed, unless the control says that it reads.
    function* use(element, {words, reads} = {}) {
        const before = moves.count, earlier = copy.findLayers().map(textOf);
        moves.words = words;
        if (element.ariaExpanded === "false")
            unfolded.push(element);
        press(element);
        // A router may draw the next page although its address was refused. A refused fragment tells it nothing.
        if (moves.count === before || moves.usedHistory || !element.isConnected)
            yield true;
        const hasMoved = moves.count !== before;
        if (hasMoved && !element.isConnected) {
            moves.announceReturn();
            yield true;
        }
        moves.words = undefined;
        if (hasMoved)
            return false;
        const popups = copy.findLayers().filter(layer => !earlier.includes(textOf(layer)) && !layer.contains(element)
            && (element.isConnected || textOf(layer).length < document.body.innerText.length / 2));
        if (unfolded.at(-1) === element)
            copy.hideDropdown(element);
        const showedMore = copy.extend(popups);
        yield* close(reads ? [] : popups);
        return showedMore;
    }

    const isUnusedRow = control => control.kind === "row" && !used.has(control.name);

    function* openRows() {
        for (let rows = [], row; ;) {
            if (!rows[0]?.element.isConnected)
                rows = (yield* findControls()).filter(isUnusedRow);
            if (!(row = rows.shift()))
                return;
            if (rowCount++ >= MAX_ROWS)
                return void unused.add(`the rows after ${MAX_ROWS}`);
            used.add(row.name);
            const cell = cellOf(row.element) ?? row.element;
            yield* use(cell, {words: cell.textContent.trim()});
            if (!row.element.isConnected)
                yield* returnToPage();
        }
    }

    // No frame is drawn, so no scroll is reported unless it is done here.
    function* scrollThrough(box) {
        const isPage = box === document.scrollingElement;
        const scrollTo = top => {
            box.scrollTo({top, behavior: "instant"});
            (isPage ? document : box).dispatchEvent(new Event("scroll", {bubbles: isPage}));
        };
        const hasReachedEnd = () => box.scrollTop + box.clientHeight >= box.scrollHeight - 1;
        // A screen at a time while that shows more; a page that is all there takes one leap.
        for (let idle = 0, from = -1; box.isConnected && !hasReachedEnd() && box.scrollTop > from;) {
            if (!mayStep("scrolling"))
                break;
            from = box.scrollTop;
            moves.hasChanged();
            scrollTo(idle < 2 ? from + box.clientHeight * 0.9 : box.scrollHeight);
            yield true;
            idle = moves.hasChanged() && copy.extend() ? 0 : idle + 1;
            if (!idle)
                yield* openRows();
        }
    }

    function* readAll() {
        yield* openRows();
        const scrolls = box => box.scrollHeight > box.clientHeight + 1 && box.clientHeight > 50
            && (box === document.scrollingElement || /auto|scroll/.test(getComputedStyle(box).overflowY));
        for (const box of moves.watchesScrolling() ? findAll().filter(scrolls) : []) {
            box.scrollTop = 0;
            yield* scrollThrough(box);
        }
    }

    function findPager(controls, number) {
        const buttons = controls.filter(({kind, element}) => kind === "button" || element.closest(PAGER));
        const numbered = text => buttons.find(({element}) => textOf(element) === String(text));
        const inPager = ({element}) => element.closest(PAGER) || textOf(element);
        const isNumbered = number > 1 || numbered(1) || numbered(3) || numbered(2)?.element.closest(PAGER);
        const pager = buttons.find(({use}) => use === NEXT)
            ?? (isNumbered ? numbered(number + 1) : undefined)
            ?? buttons.find(each => each.use === ARROW && inPager(each));
        return pager ?? buttons.find(({use, name}) => use === MORE && !used.has(name));
    }

    let pageNumber = 1;

    // An application that was taken back to its list starts at the first page.
    function* returnToPage() {
        for (let number = 1; number < pageNumber; number++) {
            const controls = yield* findControls();
            const pager = controls.some(isUnusedRow) ? undefined : findPager(controls, number);
            if (!pager)
                return;
            press(pager.element);
            yield true;
        }
    }

    function* turnPages() {
        pageNumber = 1;
        yield* readAll();
        for (let pager; (pager = findPager(yield* findControls(), pageNumber)) && mayStep("a pager");) {
            if (pageNumber > MAX_MONTHS && pager.element.closest(CALENDAR))
                return void unused.add(`a calendar after ${MAX_MONTHS} steps`);
            if (yield* use(pager.element, {reads: pager.use !== MORE})) {
                pageNumber++;
                yield* readAll();
            } else if (pager.use === MORE) {
                used.add(pager.name);
            } else {
                return;
            }
        }
    }

    const opensMore = ({element, kind, use, name}) => !used.has(name)
        && (kind === "tab" ? element.ariaSelected !== "true"
            : kind === "button" && use !== COMPOUND
                && (use === READS || element.ariaExpanded === "false" && textOf(element)));

    const mayShowMore = button =>
        /^\D*\p{L}\D*$/u.test(textOf(button)) && !button.ariaExpanded && !button.closest(FRAME);

    function* openParts() {
        for (let control; control = (yield* findControls()).find(opensMore);) {
            if (buttonCount++ >= MAX_BUTTONS)
                return void unused.add(`the tabs and buttons after ${MAX_BUTTONS}`);
            used.add(control.name);
            if (yield* use(control.element, {reads: control.use === READS || control.kind === "tab"}))
                yield* turnPages();
        }
    }

    // The next page that the tab moves to must find the application's menus as a new load would.
    function* foldParts() {
        const open = unfolded.filter(element => element.isConnected && element.ariaExpanded === "true");
        open.reverse().forEach(press);
        if (open.length)
            yield true;
    }

    function* explore() {
        const first = yield* findControls();
        if (!first.length && !moves.watchesScrolling())
            return;
        for (const {element, kind, use, name} of first) {
            if (kind === "tab" && element.ariaSelected === "true")
                used.add(name);
            else if (kind === "button" && (use === COMPOUND || use === UNKNOWN && mayShowMore(element)))
                unused.add(`"${textOf(element).slice(0, 40)}"`);
        }
        yield* turnPages();
        yield* openParts();
        yield* foldParts();
    }

    return {
        steps: explore(),
        describeUnused: isDone => [...isDone ? [] : ["whatever the time did not allow"], ...unused]
            .slice(0, MAX_NAMED).join(", ").toWellFormed(),
    };
}
