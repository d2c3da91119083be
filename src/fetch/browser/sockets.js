// The browser cannot intercept WebSockets, so on the site's pages new ones never connect.
host => {
    const bare = name => name.replace(/^www\./, "");
    const key = Symbol.for("hallpass.WebSocket");
    if (window[key] || (location.hostname && bare(location.hostname) !== bare(host)))
        return;
    window[key] = WebSocket;
    window.WebSocketStream = undefined;
    window.WebSocket = class extends EventTarget {
        static CONNECTING = 0;
        static OPEN = 1;
        static CLOSING = 2;
        static CLOSED = 3;
        readyState = 0;
        send() {}
        close() {}
    };
}
