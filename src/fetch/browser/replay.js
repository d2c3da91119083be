// Gives a page's web storage as ReplayWeb.page takes it. An application shows its login form unless it finds a token
// there, and no replay checks one. So the shape stays, and whatever may be a secret gives way to a stand-in.
() => {
    "use strict";
    const MAX_VALUE = 8192, MAX_ALL = 16384, MIN_KEY_BYTES = 16;
    const STAND_IN = "masked";
    const JWT = /^(Bearer )?eyJ[\w-]+\.(eyJ[\w-]+)\.[\w-]*$/;
    const RUN = /[\w+/=%-]{12,}/g; // of what tokens are made of
    const isSecretName = name => /pass|pwd|secret|key$/i.test(name);
    const isRecordId = name => /(^|[_-])(uu)?id$|[a-z](Id|ID|Uuid)$/.test(name) && !/sess|token|auth|^sid$/i.test(name);
    const mayBeRandom = run => run.length >= 24 || /[\d+=%]/.test(run) || run.match(/[A-Z]/g)?.length > 3;

    // An application reads the claims, and cannot check the signature.
    function withoutSignature(claims) {
        const encode = value => btoa(JSON.stringify(value)).replaceAll("+", "-").replaceAll("/", "_").replace(/=+/, "");
        try {
            const plain = clean("", JSON.parse(atob(claims.replaceAll("-", "+").replaceAll("_", "/"))));
            return `${encode({alg: "none"})}.${encode({[STAND_IN]: true, ...plain})}.${STAND_IN}`;
        } catch {
            return STAND_IN;
        }
    }

    function cleanText(name, text) {
        try {
            const value = JSON.parse(text);
            return JSON.stringify(clean(name, value));
        } catch { /* plain text */ }
        const [, scheme = "", claims] = text.match(JWT) ?? [];
        if (claims)
            return scheme + withoutSignature(claims);
        // A text goes or stays whole: a part of a password would not be masked, nor one that is escaped twice over.
        const mayBeSecret = isSecretName(name) || /token$|sess\w*id$/i.test(name) || /["\\]/.test(text)
            || !isRecordId(name) && text.match(RUN)?.some(mayBeRandom);
        return mayBeSecret ? STAND_IN : text;
    }

    function clean(name, value) {
        if (typeof value === "string")
            return cleanText(name, value);
        if (typeof value === "number")
            return isSecretName(name) || Math.abs(value) > 1e13 ? 0 : value;
        if (!value || typeof value !== "object")
            return value;
        if (Object.values(value).filter(Number.isInteger).length >= MIN_KEY_BYTES)
            return [];
        const inner = key => isSecretName(name) ? name : key;
        return Array.isArray(value) ? value.map(each => clean(name, each))
            : Object.fromEntries(Object.entries(value).map(([key, each]) => [key, clean(inner(key), each)]));
    }

    // A login is small, and what is large is a cache.
    function readArea(area) {
        let room = MAX_ALL;
        return Object.entries(area).filter(([key, value]) => key !== "hallpass.login" && value.length <= MAX_VALUE)
            .map(([key, value]) => [key, cleanText(key, value)]).sort((one, other) => one[1].length - other[1].length)
            .filter(entry => (room -= JSON.stringify(entry).length) >= 0);
    }

    const local = readArea(localStorage), session = readArea(sessionStorage);
    return local.length || session.length ? JSON.stringify({local, session}) : "";
}
