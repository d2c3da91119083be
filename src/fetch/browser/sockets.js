// The browser cannot intercept WebSockets, so in the site's pages and workers new ones never connect.
host => {
    const bare = name => name.replace(/^www\./, "");
    const key = Symbol.for("hallpass.WebSocket");
    if (globalThis[key] || (location.hostname && bare(location.hostname) !== bare(host)))
        return;
    globalThis[key] = WebSocket;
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
