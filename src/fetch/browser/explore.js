// Uses a page as a reader does: scrolls it, and works its pagers, tabs, "more" buttons and rows. The generator yields
// what controls.js does; or it yields true, and goes on when the page is at rest again.
(copy, moves, finder) => {
    "use strict";
    const {USES, find, findAll, textOf, hearsDoubleClicks, missed} = finder;
    const MAX_STEPS = 200; // that show more of one page: an endless feed ends here
    const MAX_MONTHS = 12; // a calendar has no last page
    const MAX_ROWS = 2000, MAX_BUTTONS = 20, MAX_NAMED = 5, MAX_IDLE_SCROLLS = 2;
    const {NEXT, ARROW, MORE, READS, BACK, COMPOUND, UNKNOWN} = USES;
    const FRAME = "header, footer, form, thead, [role=banner], [role=toolbar], [class*=menu i], [class*=dropdown i]";
    const PAGER = "nav, [class*=pagin i], [class*=pager i], [aria-label*=pagin i]";
    const CALENDAR = "[class*=calendar i], [class*=datepicker i], [class*=date-picker i]";

    const closed = new Set(); // popups whose controls are choices and commands
    const unfolded = [];
    const unfoldedDetails = new WeakSet();
    const used = new Set(); // the names of controls
    const unused = new Set(); // in words
    const lost = new Set(); // the names of rows that went away before their turn
    const fragments = new Set();
    let steps = 0, rowCount = 0, buttonCount = 0;

    let found, foundAt; // the controls stay the same until the next click or scroll

    function* findControls() {
        if (foundAt === moves.steps)
            return found;
        const controls = yield* find(element => ![...closed].some(popup => popup.contains(element)));
        for (const {element} of controls.filter(({kind}) => kind === "fragment"))
            fragments.add(element.href);
        foundAt = moves.steps;
        return found = controls.filter(({kind}) => kind !== "fragment");
    }

    // Some widgets go by the pointer's place, and not by the event's target.
    function point(element, types, detail) {
        const {x, y, width, height} = element.getBoundingClientRect();
        for (const type of types)
            element.dispatchEvent(new PointerEvent(type, {bubbles: true, composed: true, cancelable: true, view: window,
                detail, clientX: x + width / 2, clientY: y + height / 2}));
    }
    const press = element => point(element, ["pointerdown", "mousedown", "pointerup", "mouseup", "click"], 1);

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
            // The browser closes it for a real key only, and tells of that with its next frame.
            if (popup instanceof HTMLDialogElement && popup.open) {
                popup.close();
                popup.dispatchEvent(new Event("close"));
            }
        }
        if (popups.length)
            yield true;
    }

    // Tells whether the page showed more. If it tried to go elsewhere, that is a link, and it is told to come back.
    // A popup that it opens is copied and closed, unless the control says that it reads.
    function* use(element, {words, reads} = {}) {
        const before = moves.count, earlier = copy.findLayers().map(textOf);
        const findPopups = () => copy.findLayers().filter(layer => !earlier.includes(textOf(layer))
            && !layer.contains(element)
            && (element.isConnected || textOf(layer).length < document.body.innerText.length / 2));
        moves.words = words;
        if (element.ariaExpanded === "false")
            unfolded.push(element);
        moves.withholdFailures();
        press(element);
        if (words && moves.count === before && hearsDoubleClicks(element))
            point(element, ["dblclick"], 2);
        // A router may draw the next page although its address was refused. A refused fragment tells it nothing.
        if (moves.count === before || moves.usedHistory || !element.isConnected)
            yield true;
        // A page may take a record away again when it hears that it could not note the visit.
        const hasFailures = moves.hasFailures();
        const showedEarly = hasFailures && moves.count === before && copy.extend(findPopups(), words !== undefined);
        moves.releaseFailures();
        if (hasFailures)
            yield true;
        const hasMoved = moves.count !== before;
        if (hasMoved && !element.isConnected) {
            moves.goTo(location.href);
            yield true;
        }
        moves.words = undefined;
        if (hasMoved)
            return false;
        const popups = findPopups();
        if (unfolded.at(-1) === element)
            copy.hideDropdown(element);
        const showedMore = copy.extend(popups, words !== undefined) || showedEarly;
        const isModal = layer => closed.has(layer) && layer.matches("dialog, [role=dialog]");
        if (words && !showedMore && copy.findLayers().some(isModal))
            unused.add("the rows under a dialog that stays open");
        yield* close(reads ? [] : popups);
        return showedMore;
    }

    function mayOpenRow() {
        if (rowCount >= MAX_ROWS)
            unused.add(`the rows after ${MAX_ROWS}`);
        return rowCount++ < MAX_ROWS;
    }

    // Brings back the list that has any of these rows, and gives its controls. A record may have taken its place, and
    // an application that was taken back to its list starts at the first page.
    function* returnToList(names, isReplaced) {
        let controls = yield* findControls();
        const isBack = () => controls.some(({name}) => names.has(name));
        if (isReplaced && !isBack()) {
            const back = controls.find(({kind, use}) => kind === "button" && use === BACK);
            back ? press(back.element) : moves.goTo(location.href);
            yield true;
            controls = yield* findControls();
        }
        for (let number = 1, pager; number < pageNumber && !isBack() && (pager = findPager(controls, number++));) {
            press(pager.element);
            yield true;
            controls = yield* findControls();
        }
        return controls;
    }

    // The rows that a row shows come before the next one of its own list, which `outer` names.
    function* openRows(outer = new Set()) {
        const isDue = ({kind, name}) => kind === "row" && !used.has(name) && !outer.has(name);
        for (let controls; (controls = yield* findControls()).some(isDue);) {
            const names = new Set(controls.filter(isDue).map(({name}) => name));
            for (const name of names) {
                const named = () => controls.find(each => each.name === name && each.element.isConnected);
                if (!named())
                    controls = yield* findControls();
                const row = named();
                if (!row) {
                    lost.add(name);
                    continue;
                }
                if (!mayOpenRow())
                    return;
                used.add(name);
                const showedMore = yield* use(row.target, {words: row.words});
                used.add(row.readName()); // it may have unfolded
                if (showedMore)
                    yield* openRows(new Set([...outer, ...names]));
                if (!row.element.isConnected)
                    controls = yield* returnToList(names, showedMore);
            }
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
            scrollTo(idle < MAX_IDLE_SCROLLS ? from + box.clientHeight * 0.9 : box.scrollHeight);
            yield true;
            idle = moves.hasChanged() && copy.extend() ? 0 : idle + 1;
            if (!idle)
                yield* openRows();
            else if (idle <= MAX_IDLE_SCROLLS + 1)
                steps--; // else the tabs of a tall page would use up the steps
        }
    }

    // A feed loads more each time that its end comes into view.
    function* showEnds() {
        while (moves.watchesView() && mayStep("a feed")) {
            moves.hasChanged();
            for (const isInView of [false, true]) {
                moves.reportView(isInView);
                yield true;
            }
            if (!moves.hasChanged() || !copy.extend())
                return;
            yield* openRows();
        }
    }

    const findFolded = () => [...document.querySelectorAll("details:not([open])")]
        .filter(each => moves.listens(each, "toggle") && !unfoldedDetails.has(each));

    // Only a script that hears of it can add to them.
    function* openDetails() {
        for (const details of findFolded()) {
            if (!mayOpenRow())
                return;
            unfoldedDetails.add(details);
            details.open = true;
            yield true;
            copy.extend();
            details.open = false;
        }
    }

    function* readAll() {
        yield* openRows();
        yield* openDetails();
        yield* showEnds();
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

    function mayPressButton() {
        if (buttonCount >= MAX_BUTTONS)
            unused.add(`the buttons after ${MAX_BUTTONS}`);
        return buttonCount++ < MAX_BUTTONS;
    }

    // Two quick clicks on a bar of tabs may count as a double click, and then the second tab stays as it was.
    function* openTab(tab) {
        const readState = () => `${tab.className} ${tab.ariaSelected} ${tab.parentElement?.className}`;
        const before = readState(), showedMore = yield* use(tab, {reads: true});
        const wasIgnored = showedMore && tab.isConnected && readState() === before;
        return wasIgnored && (yield* use(tab, {reads: true})) || showedMore;
    }

    function* openParts() {
        for (let control; control = (yield* findControls()).find(opensMore);) {
            used.add(control.name);
            if (!(control.kind === "tab" ? mayStep("the tabs") : mayPressButton()))
                return;
            const {element, kind} = control;
            if (yield* kind === "tab" ? openTab(element) : use(element, {reads: control.use === READS}))
                yield* turnPages();
        }
    }

    // An entry of the navigation may put another list in the place of this one, so it comes last.
    function* openPlaces() {
        const isDue = ({kind, name}) => kind === "place" && !used.has(name);
        for (let places = [], place; ;) {
            if (!places[0]?.element.isConnected)
                places = (yield* findControls()).filter(isDue);
            if (!(place = places.shift()) || !mayOpenRow())
                return;
            used.add(place.name);
            if (yield* use(place.target, {words: place.words}))
                yield* turnPages();
        }
    }

    // They are set and not clicked, so only the router answers.
    function* openFragments() {
        const start = location.href;
        for (const address of fragments) {
            if (!mayOpenRow())
                break;
            moves.goTo(address);
            yield true;
            if (copy.extend([], true))
                yield* turnPages();
        }
        if (location.href !== start) {
            moves.goTo(start);
            yield true;
        }
    }

    // The next page that the tab moves to must find the application's menus as a new load would.
    function* foldParts() {
        const open = unfolded.filter(element => element.isConnected && element.ariaExpanded === "true");
        open.reverse().forEach(press);
        if (open.length)
            yield true;
    }

    // A fault ends the exploring, and not the page.
    function* exploreOrTell() {
        try {
            yield* explore();
        } catch (error) {
            unused.add(`whatever came after "${error}"`);
        }
    }

    function* explore() {
        const first = yield* findControls();
        if (!first.length && !fragments.size && !findFolded().length && !moves.watchesView()
            && !moves.watchesScrolling())
            return;
        for (const {element, kind, use, name} of first) {
            if (kind === "tab" && element.ariaSelected === "true")
                used.add(name);
            else if (kind === "button" && (use === COMPOUND || use === UNKNOWN && mayShowMore(element)))
                unused.add(`"${(textOf(element) || element.ariaLabel || element.title).slice(0, 40)}"`);
        }
        yield* turnPages();
        yield* openParts();
        yield* openPlaces();
        yield* openFragments();
        yield* foldParts();
        const lostCount = [...lost].filter(name => !used.has(name)).length;
        if (lostCount)
            unused.add(`${lostCount} of the rows, which a click took away`);
    }

    return {
        steps: exploreOrTell(),
        describeUnused: isDone => [...isDone ? [] : ["whatever the time did not allow"], ...unused, ...missed]
            .slice(0, MAX_NAMED).join(", ").toWellFormed(),
    };
}
