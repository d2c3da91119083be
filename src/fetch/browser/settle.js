// Runs in every document of the rendering browser before the page's own scripts. It tells when the page has
// nothing left to do, and stands in for what a tab that is never drawn would not do. tab.c watches the network.
// It is given the functions of snapshot.js, controls.js and explore.js.
(takeSnapshot, readControls, startExploring) => {
    "use strict";
    const PATIENCE = 3000; // for timers and changes, after the last new request
    const STEP_PATIENCE = 600; // the same, after a click or a scroll
    const MAX_DELAY = 10000; // by which a busy machine can put that off
    const QUIET = 15; // after the last sign of work
    const LONG_QUIET = 500; // the same, where work may be going on out of sight
    const FRAME = 4;
    const LONG_TIMER = 100;
    const MAX_PICTURE_SIZE = 1 << 20;

    const now = performance.now.bind(performance);
    const startTimer = setTimeout.bind(window);
    const stopTimer = clearTimeout.bind(window);
    const NativePromise = Promise;
    const listen = EventTarget.prototype.addEventListener;
    const turns = new MessageChannel();
    const askForTurn = turns.port1.postMessage.bind(turns.port1, null);
    const timers = new Map(); // id -> when it is due; Infinity for an interval whose last run changed nothing
    const longTimers = new Map(); // id -> what it runs
    let skipped = 0; // the time by which the timer that is running is early
    let restedAt = 0;
    let lastWork = 0;
    let lastMessage = 0;
    let lastChange = 0;
    let deadline = 0;
    let delay = 0;
    let worksOutOfSight = false;
    let checkTimer;

    const noteWork = () => { lastWork = now(); };
    const noteMessage = () => { lastMessage = lastWork = now(); };
    const noteChange = () => { lastChange = lastWork = now(); };
    const changes = new MutationObserver(noteChange);
    changes.observe(document, {subtree: true, childList: true, characterData: true, attributes: true});
    addEventListener("load", noteWork);

    // Has `apply(original, self, args)` run in place of a method.
    function wrap(owner, name, apply) {
        if (owner?.[name])
            owner[name] = new Proxy(owner[name], {apply});
    }

    function notice(owner, names, note) {
        for (const name of names)
            wrap(owner, name, (original, self, args) => (note(), Reflect.apply(original, self, args)));
    }

    function watchTimers(name, repeats) {
        wrap(window, name, (original, self, [handler, delay, ...rest]) => {
            const due = () => now() + (Number(delay) || 0);
            const run = () => {
                longTimers.delete(id);
                if (!repeats)
                    timers.delete(id);
                try {
                    typeof handler === "function" ? handler.apply(window, rest) : (0, eval)(String(handler));
                } finally {
                    const changed = changes.takeRecords().length > 0;
                    if (changed)
                        noteChange();
                    else if (!repeats)
                        noteWork();
                    if (timers.has(id))
                        timers.set(id, changed ? due() : Infinity);
                }
            };
            const id = original(run, delay);
            timers.set(id, due() + skipped);
            if (!repeats && !skipped && delay >= LONG_TIMER)
                longTimers.set(id, run);
            return id;
        });
    }

    watchTimers("setTimeout", false);
    watchTimers("setInterval", true);
    for (const name of ["clearTimeout", "clearInterval"])
        wrap(window, name, (original, self, [id]) => {
            timers.delete(Number(id));
            longTimers.delete(Number(id));
            original(id);
        });
    notice(MessagePort.prototype, ["postMessage"], noteMessage);
    notice(window.Scheduler?.prototype, ["postTask", "yield"], noteMessage);

    const noteHiddenWork = () => { worksOutOfSight = true; };
    notice(IDBFactory.prototype, ["open"], noteHiddenWork);
    notice(window.CacheStorage?.prototype, ["open", "match"], noteHiddenWork);
    notice(window.SubtleCrypto?.prototype, ["decrypt", "deriveKey", "deriveBits"], noteHiddenWork);
    notice(WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"], noteHiddenWork);
    window.Worker = new Proxy(Worker, {construct: (...args) => (noteHiddenWork(), Reflect.construct(...args))});

    // No frame is drawn, so timers do what frames would, animations end at once, and everything is in view.
    const {setTimeout: later, clearTimeout: cancel} = window;
    window.requestAnimationFrame = callback => later(() => callback(now()), FRAME);
    window.requestIdleCallback = callback => later(callback, FRAME, {didTimeout: false, timeRemaining: () => 50});
    window.cancelAnimationFrame = window.cancelIdleCallback = cancel;
    delete Document.prototype.startViewTransition;

    // Tells whether there was any to end.
    function endAnimations() {
        const running = document.getAnimations().filter(animation => animation.playState === "running"
            && animation.playbackRate && animation.effect.getComputedTiming().endTime < Infinity);
        for (const animation of running) {
            const {animationName, transitionProperty: propertyName, effect: {target}} = animation;
            animation.finish();
            if (animationName)
                target.dispatchEvent(new AnimationEvent("animationend", {bubbles: true, animationName}));
            else if (propertyName)
                target.dispatchEvent(new TransitionEvent("transitionend", {bubbles: true, propertyName}));
            else
                animation.dispatchEvent(new AnimationPlaybackEvent("finish"));
        }
        return running.length > 0;
    }

    // An observer hears of each target once, and again when `report` is called.
    const reportingOnce = (Observer, describe, observers) => class extends Observer {
        #callback;
        #fresh = new Set();
        #targets = new Set();
        constructor(callback, options) {
            super(() => {}, options);
            this.#callback = callback;
        }
        #report(targets, state) {
            const entries = targets.filter(each => this.#targets.has(each))
                .map(each => describe(each, each.getBoundingClientRect(), state));
            if (entries.length)
                this.#callback(entries, this);
        }
        observe(target) {
            this.#fresh.add(target);
            this.#targets.add(target);
            observers?.set(this, {
                targets: this.#targets, report: state => later(() => this.#report([...this.#targets], state)),
            });
            later(() => {
                const fresh = [...this.#fresh];
                this.#fresh.clear();
                this.#report(fresh);
            }, FRAME);
        }
        unobserve(target) { this.#targets.delete(target); }
        disconnect() {
            this.#targets.clear();
            observers?.delete(this);
        }
    };
    const viewers = new Map();
    window.IntersectionObserver = reportingOnce(IntersectionObserver, (target, box, isInView = true) => {
        const isIntersecting = isInView && target.getClientRects().length > 0;
        return {
            target, time: now(), isIntersecting, intersectionRatio: Number(isIntersecting),
            boundingClientRect: box, intersectionRect: box, rootBounds: new DOMRect(0, 0, innerWidth, innerHeight),
        };
    }, viewers);
    window.ResizeObserver = reportingOnce(ResizeObserver, (target, {width, height}) => {
        const size = [{inlineSize: width, blockSize: height}];
        return {target, contentRect: new DOMRect(0, 0, width, height), contentBoxSize: size, borderBoxSize: size};
    });

    // These could not connect anyway. Without them, a page takes its way for older browsers and does not wait.
    delete Navigator.prototype.serviceWorker;
    for (const name of ["SharedWorker", "RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"])
        delete window[name];

    // The page stays where it is. Where it wanted to go becomes a link.
    const destinations = new Map(); // address -> the words that lead there
    let copy, exploration, arrival, isShell, isPatient, isExplored = false, isFinished = false;
    window.navigation?.addEventListener("navigate", event => {
        const {destination: {url, sameDocument}, navigationType} = event;
        // A row that changed the query in place would leave its list filtered.
        const isOtherPage = pageOf(url) !== pageOf(location.href)
            || ((navigationType === "push" || moves.words) && new URL(url).search !== location.search);
        if (window !== top || isFinished || (sameDocument && !(exploration && isOtherPage)))
            return;
        event.preventDefault();
        moves.count++;
        moves.usedHistory = !event.hashChange;
        if (!event.formData && !event.sourceElement?.closest("form") && navigationType !== "reload")
            destinations.set(url, destinations.get(url) ?? moves.words);
    });
    const replaceState = history.replaceState.bind(history);
    let firstAddress = location.href;

    // The path and the route in the fragment, if there is one.
    function pageOf(address) {
        const {pathname, hash} = new URL(address);
        return pathname + (/^#(!\/?|\/)[^/?]/.test(hash) ? hash.split("?")[0] : "");
    }

    wrap(window, "open", (original, self, [address]) => {
        const url = address && URL.parse(address, document.baseURI);
        if (exploration && /^https?:/.test(url?.protocol)) {
            moves.count++;
            destinations.set(url.href, destinations.get(url.href) ?? moves.words);
        }
        return null;
    });

    // A picture that a script has fetched, with its token, has no address beyond this page.
    const pictures = new Map();
    let unreadPictures = 0;
    wrap(URL, "createObjectURL", (original, self, [blob]) => {
        const address = original(blob);
        if (blob.type?.startsWith("image/") && blob.size <= MAX_PICTURE_SIZE) {
            const reader = new FileReader();
            reader.onload = () => pictures.set(address, reader.result);
            reader.onloadend = () => unreadPictures--;
            reader.readAsDataURL(blob);
            unreadPictures++;
        }
        return address;
    });

    // A page that opens a stream, and asks for nothing else, has its data from there.
    let hasOpenedStream = false, hasAsked = false;
    for (const name of ["WebSocket", "EventSource"])
        window[name] = new Proxy(window[name], {
            construct: (...args) => (hasOpenedStream = true, Reflect.construct(...args)),
        });
    notice(window, ["fetch"], () => { hasAsked = true; });
    notice(XMLHttpRequest.prototype, ["send"], () => { hasAsked = true; });

    // While a click's outcome is awaited, the page does not hear that a request has failed, as a refused write does.
    let failures; // what tells it of them; undefined while it hears at once
    wrap(window, "fetch", (...call) => Reflect.apply(...call).catch(error => new NativePromise((_, reject) =>
        failures && error instanceof TypeError ? failures.push(() => reject(error)) : reject(error))));
    function withholdFailure(event) {
        if (!failures || !event.isTrusted || this.readyState !== this.DONE || this.status)
            return;
        event.stopImmediatePropagation();
        failures.push(() => this.readyState === this.DONE && this.dispatchEvent(new ProgressEvent(event.type)));
    }
    window.XMLHttpRequest = new Proxy(XMLHttpRequest, {
        construct(...args) {
            const request = Reflect.construct(...args);
            for (const type of ["readystatechange", "error", "abort", "timeout", "loadend"])
                listen.call(request, type, withholdFailure);
            return request;
        },
    });

    let blocksOnRequests = false;
    wrap(XMLHttpRequest.prototype, "open", (original, self, args) => {
        blocksOnRequests ||= args.length > 2 && !args[2];
        return Reflect.apply(original, self, args);
    });

    let watchesScrolling = false;
    const listeners = Object.fromEntries(["click", "dblclick", "toggle", "hashchange", "popstate"]
        .map(type => [type, new WeakSet()]));
    wrap(EventTarget.prototype, "addEventListener", (original, self, args) => {
        watchesScrolling ||= args[0] === "scroll";
        if (Object.hasOwn(listeners, args[0]))
            listeners[args[0]].add(self ?? window);
        return Reflect.apply(original, self, args);
    });

    function announceAddress(oldURL) {
        dispatchEvent(new PopStateEvent("popstate", {state: history.state}));
        if (location.hash || oldURL.includes("#") || oldURL === location.href)
            dispatchEvent(new HashChangeEvent("hashchange", {oldURL, newURL: location.href}));
    }

    // What explore.js must know of the page's life.
    let changeSeenAt = 0;
    const moves = {
        count: 0, // of its tries to go elsewhere
        steps: 0, // after which the page was let come to rest
        words: undefined, // of the row that is being clicked
        usedHistory: false,
        listens: (target, type) => listeners[type].has(target) || Boolean(target[`on${type}`]),
        watchesScrolling: () => watchesScrolling || window.onscroll || document.onscroll
            || [...document.querySelectorAll("*")].some(element => element.onscroll),
        watchesView: () => [...viewers.values()].some(({targets}) => [...targets].some(each => each.isConnected)),
        reportView: isInView => viewers.forEach(({report}) => report(isInView)),
        withholdFailures() { failures ??= []; },
        hasFailures: () => failures?.length > 0,
        releaseFailures() {
            const withheld = failures ?? [];
            failures = undefined;
            withheld.forEach(tell => tell());
        },
        // Since this was last asked.
        hasChanged: () => [lastChange >= changeSeenAt, changeSeenAt = now()][0],
        // The same address tells a router to draw its page again.
        goTo(address) {
            const oldURL = location.href;
            if (address !== oldURL)
                replaceState(null, "", address);
            announceAddress(oldURL);
        },
    };

    function isBusy(since, lastCheck) {
        if (document.readyState !== "complete" || unreadPictures)
            return true;
        // Frameworks work in slices, by messages, and change the page at the end. That is no endless animation.
        if (now() > deadline + QUIET)
            return lastMessage >= lastCheck && lastChange < lastCheck;
        const isBlank = !destinations.size && !hasText();
        const quiet = worksOutOfSight && !exploration || isBlank ? LONG_QUIET : QUIET;
        return lastWork >= lastCheck || now() < Math.max(since, lastWork) + quiet
            || awaitedTimers().some(([id]) => !maySkip(id)) || endAnimations();
    }

    const awaitedTimers = () => [...timers].filter(([, due]) => due <= deadline && now() <= deadline + QUIET);
    const maySkip = id => isShell && !worksOutOfSight && longTimers.has(id);

    // An application with nothing else to do need not sit out a long timer. tab.c knows that no request is under way.
    function skipToTimer() {
        const [id, due] = awaitedTimers().sort((one, other) => one[1] - other[1])[0] ?? [];
        if (lastWork > restedAt || !maySkip(id))
            return;
        stopTimer(id);
        skipped = Math.max(due - now(), 1);
        try {
            longTimers.get(id)();
        } finally {
            skipped = 0;
        }
    }

    function hasText() {
        const texts = document.createTreeWalker(document.querySelector("body") ?? document, NodeFilter.SHOW_TEXT);
        while (texts.nextNode())
            if (/\S/.test(texts.currentNode.data) && !texts.currentNode.parentElement.closest("script,style,noscript"))
                return true;
        return [...document.querySelectorAll("body *")].some(element => element.shadowRoot);
    }

    // Resolves when the page is at rest. A later call takes over from an earlier one, which never resolves.
    function settle(orders) {
        const since = now(), {hasNewRequests, patience} = orders;
        isShell = orders.isShell;
        isPatient = patience > 0;
        if (hasNewRequests)
            deadline = since + Math.max(patience, exploration ? STEP_PATIENCE : PATIENCE);
        return new NativePromise(resolve => {
            let lastCheck;
            // A timer may overtake the page's own messages on a busy machine; a message does not.
            const checkLater = () => {
                lastCheck = now();
                stopTimer(checkTimer);
                checkTimer = startTimer(askForTurn, QUIET + 1);
            };
            turns.port2.onmessage = () => {
                // Only idle time counts: a check that comes late shows that the page or the machine was busy.
                const lateness = Math.min(Math.max(now() - lastCheck - 2 * QUIET, 0), MAX_DELAY - delay);
                delay += lateness;
                deadline += lateness;
                restedAt = now();
                isBusy(since, lastCheck) ? checkLater()
                    : resolve({hasTimers: awaitedTimers().length > 0, records: copy?.countRecords()});
            };
            checkLater();
        });
    }

    let hasThrown = false;
    for (const type of ["error", "unhandledrejection"])
        addEventListener(type, () => { hasThrown = true; });

    function showsWaiting() {
        const WAITING = `[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]),
            [class*=spinner i], [class*=skeleton i], [class*=loading i]`;
        return document.querySelector("main, [role=main]")?.innerText.trim() === ""
            || [...document.querySelectorAll(WAITING)].some(element => element.checkVisibility())
            || /^(.{1,30}(\.\.\.|…)|loading)$/im.test(document.body?.innerText);
    }

    function takeFirstCopy() {
        copy ??= takeSnapshot(pictures);
        arrival ??= {
            isBlank: !hasText(),
            awaitsStream: hasOpenedStream && (!hasAsked || showsWaiting()),
            redirect: hasText() ? undefined : [...destinations.keys()].at(-1),
            address: pageOf(location.href) !== pageOf(firstAddress) && isShell ? location.href : undefined,
            signs: isPatient
                && {looksUnfinished: hasThrown || showsWaiting(), textLength: document.body?.innerText.length},
        };
    }

    // Takes one step. Gives an outline to be judged, true after a click or a scroll, or false at the end. tab.c drops
    // the answer if a request begins meanwhile, so an outline is given again until its verdicts come.
    let outline;
    function explore(verdicts) {
        if (outline && !verdicts)
            return outline;
        takeFirstCopy();
        exploration ??= startExploring(copy, moves, readControls(moves));
        const step = exploration.steps.next(verdicts);
        outline = typeof step.value === "string" ? step.value : undefined;
        isExplored = step.done;
        if (step.value === true) {
            moves.steps++;
            deadline = now() + STEP_PATIENCE;
        }
        return step.value ?? false;
    }

    // Ends the page's life, so that it takes no time from the next one.
    function leave() {
        isFinished = true;
        changes.disconnect();
        for (const id of [...timers.keys()])
            cancel(id);
        // Else a next page that differs only in its fragment would not be loaded.
        replaceState(null, "", `${location.origin}/.hallpass`);
    }

    function snapshot({livesOn, landing}) {
        takeFirstCopy();
        moves.releaseFailures();
        if (arrival.address)
            destinations.set(arrival.address);
        // A start page may only greet the reader, and have no link to where its login leads.
        if (landing && !destinations.has(landing) && pageOf(landing) !== pageOf(location.href))
            destinations.set(landing);
        const html = copy.serialize({places: destinations, ...arrival});
        const unused = exploration?.describeUnused(isExplored) ?? "";
        if (!livesOn)
            leave();
        return {html, unused, isExtended: copy.isExtended(), ...arrival.signs,
            isBlank: arrival.isBlank && !arrival.redirect, awaitsStream: arrival.awaitsStream, blocksOnRequests,
            words: livesOn ? copy.words() : ""};
    }

    // Goes to another page of the application, as the browser's "forward" button would.
    function move(address) {
        const oldURL = location.href;
        copy = exploration = arrival = outline = undefined;
        destinations.clear();
        delay = 0;
        hasOpenedStream &&= !hasAsked;
        hasAsked = false;
        replaceState(null, "", firstAddress = address);
        scrollTo(0, 0);
        announceAddress(oldURL);
    }

    Object.defineProperty(window, "__hallpass", {value: {settle, skipToTimer, explore, snapshot, move, leave}});
}
