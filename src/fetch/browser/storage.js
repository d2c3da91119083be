// Lists the texts in the page's web storage, each with the name that it is stored under, inside JSON too.
(() => {
    "use strict";
    const MAX_ITEMS = 1000, MAX_DEPTH = 8, MIN_LENGTH = 16;
    const items = [];

    // A member such as "value" or "data" says nothing, so it goes by the name of what holds it.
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

    for (const area of ["localStorage", "sessionStorage"]) {
        try {
            collect("", {...window[area]}, 0);
        } catch { /* a sandboxed page has no storage */ }
    }
    return items;
})();
