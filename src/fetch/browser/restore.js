// Runs before a page's own scripts, and gives it the storage that storage.js has read after a login. What the
// application has changed since stays, unless this login is newer; what it has removed comes back.
(storage, login) => {
    "use strict";
    const MARK = "hallpass.login";
    const {origin, local, session, databases} = storage;
    if (location.origin !== origin || Number(localStorage.getItem(MARK)) > login)
        return;

    // Tells whether this login is new to it.
    function restoreArea(area, entries) {
        const isNew = Number(area.getItem(MARK)) < login;
        for (const [name, value] of entries)
            if (isNew || area.getItem(name) === null)
                area.setItem(name, value);
        if (isNew)
            area.setItem(MARK, login);
        return isNew;
    }

    function revive(_, value) {
        const type = value?.["hallpass.type"];
        if (type === "ArrayBuffer")
            return new Uint8Array(value.content).buffer;
        return type ? new window[type](value.content) : value;
    }

    function createStores(database, stores) {
        for (const {name, keyPath, autoIncrement, indexes} of stores) {
            const store = database.createObjectStore(name, {keyPath, autoIncrement});
            for (const index of indexes)
                store.createIndex(index.name, index.keyPath, index);
        }
    }

    function fillStores(database, stores, replaces) {
        for (const {name, keyPath, records} of stores.filter(each => database.objectStoreNames.contains(each.name))) {
            const store = database.transaction(name, "readwrite").objectStore(name);
            for (const [key, value] of JSON.parse(JSON.stringify(records), revive)) {
                const request = store[replaces ? "put" : "add"](value, keyPath === null ? key : undefined);
                request.onerror = event => event.preventDefault(); // it is there already
            }
        }
    }

    const isNew = restoreArea(localStorage, local);
    restoreArea(sessionStorage, session);
    // Requests are served in order, so the application's own come after these.
    for (const {name, version, stores} of databases) {
        const request = indexedDB.open(name, version);
        request.onupgradeneeded = () => createStores(request.result, stores);
        request.onsuccess = () => {
            fillStores(request.result, stores, isNew);
            request.result.close();
        };
    }
}
