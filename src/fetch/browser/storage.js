// Reads what a page keeps in localStorage, sessionStorage and IndexedDB. restore.js gives it to other pages.
() => {
    "use strict";
    const MAX_ITEMS = 1000, MAX_DEPTH = 8, MIN_LENGTH = 16;
    const MAX_RECORDS = 500; // of one object store; a larger one is a cache, which the application fills again
    const LOGIN_KEY = /token|auth|session|login|credential|jwt|oidc/i; // of what is taken from such a one all the same
    const MARK = "hallpass.login"; // restore.js's own
    const items = [];

    // Lists texts, each with the name that it is stored under, inside JSON too. A member such as "value" or "data"
    // says nothing, so it goes by the name of what holds it.
    function collect(name, value, depth) {
        if (items.length >= MAX_ITEMS || depth > MAX_DEPTH)
            return;
        if (typeof value === "string" && /^["{[]/.test(value)) {
            try {
                collect(name, JSON.parse(value), depth + 1);
            } catch { /* no JSON, and no token either */ }
        } else if (typeof value === "string" && value.length >= MIN_LENGTH) {
            items.push({name: name.toWellFormed(), value: value.replace(/^Bearer /i, "").toWellFormed()});
        } else if (value && typeof value === "object") {
            for (const [key, member] of Object.entries(value))
                collect(/^(value|data|access|refresh)$/.test(key) ? name : key, member, depth + 1);
        }
    }

    function readArea(name) {
        try {
            const entries = Object.entries(window[name]).filter(([key]) => key !== MARK).sort();
            collect("", Object.fromEntries(entries), 0);
            return entries;
        } catch {
            return []; // a sandboxed page has no storage
        }
    }

    const resultOf = request => new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
    });

    async function readStore(store) {
        const indexes = [...store.indexNames].map(name => store.index(name))
            .map(({name, keyPath, unique, multiEntry}) => ({name, keyPath, unique, multiEntry}));
        const {name, keyPath, autoIncrement} = store;
        const all = await resultOf(store.getAllKeys());
        const keys = all.length > MAX_RECORDS ? all.filter(key => LOGIN_KEY.test(key)).slice(0, MAX_RECORDS) : all;
        const records = await Promise.all(keys.map(async key => [key, await resultOf(store.get(key))]));
        for (const [key, value] of records)
            collect(`${name} ${key}`, value, 1);
        return {name, keyPath, autoIncrement, indexes, records};
    }

    async function readDatabase({name}) {
        const request = indexedDB.open(name);
        request.onupgradeneeded = () => request.transaction.abort(); // it has been deleted since it was listed
        const database = await resultOf(request);
        try {
            const stores = [...database.objectStoreNames].map(each => database.transaction(each).objectStore(each));
            return {name, version: database.version, stores: await Promise.all(stores.map(readStore))};
        } finally {
            database.close();
        }
    }

    // What IndexedDB holds and JSON does not becomes {"hallpass.type": its class, content}.
    function spellOut(key, plain) {
        const value = this[key];
        const content = value instanceof Date ? value.getTime()
            : value instanceof ArrayBuffer ? [...new Uint8Array(value)]
            : value instanceof Uint8Array || value instanceof Map || value instanceof Set ? [...value] : undefined;
        return content === undefined ? plain : {"hallpass.type": value[Symbol.toStringTag] ?? "Date", content};
    }

    const local = readArea("localStorage"), session = readArea("sessionStorage");
    return {
        list: () => ({items}),

        async read() {
            const databases = await Promise.all((await indexedDB.databases?.() ?? []).map(readDatabase));
            const isEmpty = !local.length && !session.length && !databases.length;
            const storage = {origin: location.origin, local, session, databases};
            return {items, storage: isEmpty ? "" : JSON.stringify(storage, spellOut), site: `${location.origin}/`};
        },
    };
}
