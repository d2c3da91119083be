// The browser cannot intercept WebSockets, so in the site's pages and workers new ones never connect.
(host, content) => {
    const bare = name => name.replace(/^www\./, "");
    const key = Symbol.for("hallpass.WebSocket");
    if (globalThis[key] || (location.hostname && bare(location.hostname) !== bare(host)))
        return;
    globalThis[key] = WebSocket;
    // A worker from a blob inherits this policy.
    if (globalThis.document) {
        const head = document.createElement("head");
        const policy = {httpEquiv: "Content-Security-Policy", content};
        head.append(Object.assign(document.createElement("meta"), policy));
        (document.documentElement ?? document).append(head);
        head.remove();
    }
    globalThis.WebSocketStream = undefined;
    globalThis.WebSocket = class extends EventTarget {
        static CONNECTING = 0;
        static OPEN = 1;
        static CLOSING = 2;
        static CLOSED = 3;
        readyState = 0;
        send() {}
        close() {}
    };
}
