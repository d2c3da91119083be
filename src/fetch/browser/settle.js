// Runs in every document of the rendering browser before the page's own scripts. It tells when the page has
// nothing left to do, and stands in for what a tab that is never drawn would not do. tab.c watches the network.
(() => {
    "use strict";
    const PATIENCE = 3000; // for timers and changes, after the last new request
    const QUIET = 15; // after the last sign of work
    const LONG_QUIET = 500; // the same, where work may be going on out of sight
    const FRAME = 4;

    const now = performance.now.bind(performance);
    const startTimer = setTimeout.bind(window);
    const NativePromise = Promise;
    const timers = new Map(); // id -> when it is due; Infinity for an interval whose last run changed nothing
    let lastWork = 0;
    let deadline = 0;
    let worksOutOfSight = false;
    let currentAsk;

    const noteWork = () => { lastWork = now(); };
    const changes = new MutationObserver(noteWork);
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
            const id = original(() => {
                if (!repeats)
                    timers.delete(id);
                try {
                    typeof handler === "function" ? handler.apply(window, rest) : (0, eval)(String(handler));
                } finally {
                    const changed = changes.takeRecords().length > 0;
                    if (changed || !repeats)
                        noteWork();
                    if (timers.has(id))
                        timers.set(id, changed ? due() : Infinity);
                }
            }, delay);
            timers.set(id, due());
            return id;
        });
    }

    watchTimers("setTimeout", false);
    watchTimers("setInterval", true);
    for (const name of ["clearTimeout", "clearInterval"])
        wrap(window, name, (original, self, [id]) => (timers.delete(Number(id)), original(id)));
    notice(MessagePort.prototype, ["postMessage"], noteWork);
    notice(window.Scheduler?.prototype, ["postTask", "yield"], noteWork);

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
    wrap(Element.prototype, "animate", (original, self, args) => {
        const animation = Reflect.apply(original, self, args);
        later(() => animation.effect?.getComputedTiming().endTime < Infinity && animation.finish(), FRAME);
        return animation;
    });
    delete Document.prototype.startViewTransition;

    const reportingOnce = (Observer, describe) => class extends Observer {
        #callback;
        #targets = new Set();
        constructor(callback, options) {
            super(() => {}, options);
            this.#callback = callback;
        }
        observe(target) {
            this.#targets.add(target);
            later(() => {
                const entries = [...this.#targets].map(each => describe(each, each.getBoundingClientRect()));
                this.#targets.clear();
                if (entries.length)
                    this.#callback(entries, this);
            }, FRAME);
        }
        unobserve(target) { this.#targets.delete(target); }
        disconnect() { this.#targets.clear(); }
    };
    window.IntersectionObserver = reportingOnce(IntersectionObserver, (target, box) => {
        const isIntersecting = target.getClientRects().length > 0;
        return {
            target, time: now(), isIntersecting, intersectionRatio: Number(isIntersecting),
            boundingClientRect: box, intersectionRect: box, rootBounds: new DOMRect(0, 0, innerWidth, innerHeight),
        };
    });
    window.ResizeObserver = reportingOnce(ResizeObserver, (target, {width, height}) => {
        const size = [{inlineSize: width, blockSize: height}];
        return {target, contentRect: new DOMRect(0, 0, width, height), contentBoxSize: size, borderBoxSize: size};
    });

    // These could not connect anyway. Without them, a page takes its way for older browsers and does not wait.
    delete Navigator.prototype.serviceWorker;
    for (const name of ["SharedWorker", "RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"])
        delete window[name];

    // The page stays where it is. Where it wanted to go becomes a link.
    const destinations = new Set();
    window.navigation?.addEventListener("navigate", event => {
        if (window !== top || event.destination.sameDocument)
            return;
        event.preventDefault();
        if (!event.formData && !event.sourceElement?.closest("form") && event.navigationType !== "reload")
            destinations.add(event.destination.url);
    });

    function isBusy(since) {
        if (document.readyState !== "complete" || now() < since + QUIET)
            return true;
        if (now() > deadline + QUIET)
            return false;
        const isBlank = !destinations.size && !document.body?.firstElementChild?.shadowRoot && !hasText();
        const quiet = worksOutOfSight || isBlank ? LONG_QUIET : QUIET;
        return now() < Math.max(since, lastWork) + quiet || [...timers.values()].some(due => due <= deadline);
    }

    function hasText() {
        const texts = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
        while (texts.nextNode())
            if (/\S/.test(texts.currentNode.data) && !texts.currentNode.parentElement.closest("script,style,noscript"))
                return true;
        return false;
    }

    // Resolves when the page is at rest. A later call takes over from an earlier one.
    function settle(hasNewRequests) {
        const since = now();
        if (hasNewRequests)
            deadline = since + PATIENCE;
        return new NativePromise(resolve => {
            const check = () => currentAsk === check && isBusy(since) ? startTimer(check, QUIET) : resolve(true);
            currentAsk = check;
            startTimer(check, QUIET + 1);
        });
    }

    // Ends the page's life, so that it takes no time from the next one, and tells what snapshot.js must know.
    function finish() {
        changes.disconnect();
        for (const id of [...timers.keys()])
            cancel(id);
        return {destinations: [...destinations], hasText: hasText()};
    }

    Object.defineProperty(window, "__hallpass", {value: {settle, finish}});
})();
