#include "auth/digest.h"

#include <openssl/evp.h>

#include "base/codec.h"
#include "base/hash.h"

enum {
    MAX_NONCES = 256
};

static const struct algorithm {
    const char *name;
    const EVP_MD *(*hash)(void);
} algorithms[] = {{"MD5", EVP_md5}, {"SHA-256", EVP_sha256}, {"SHA-512-256", EVP_sha512_256}};

static bool is_session(const struct challenge *challenge)
{
    return str_ends_nocase(challenge->algorithm, S("-sess"));
}

static const struct algorithm *algorithm_of(const struct challenge *challenge)
{
    str name = challenge->algorithm.len ? challenge->algorithm : S("MD5");
    name.len -= is_session(challenge) ? strlen("-sess") : 0;
    for (size_t i = 0; i < COUNT_OF(algorithms); i++)
        if (str_eq_nocase(name, str_of(algorithms[i].name)))
            return &algorithms[i];
    return NULL;
}

/* The protection to answer with: "auth" where there is a choice. Empty if none that is offered is known. */
static str qop_for(const struct challenge *challenge)
{
    str chosen = S("");
    for (str rest = challenge->qop; rest.len;) {
        str option = str_trim(str_next(&rest, ','));
        if (str_eq_nocase(option, S("auth")))
            return S("auth");
        if (str_eq_nocase(option, S("auth-int")))
            chosen = S("auth-int");
    }
    return chosen;
}

unsigned digest_strength(const struct challenge *challenge)
{
    const struct algorithm *algorithm = algorithm_of(challenge);
    if (!algorithm || !challenge->nonce.len || (challenge->qop.len && !qop_for(challenge).len))
        return 0;
    return 1 + (unsigned)(algorithm - algorithms);
}

static struct nonce_use first_use(uint64_t nonce_hash)
{
    struct nonce_use use = {.nonce_hash = nonce_hash};
    unsigned long long random[2];
    random_bytes(random, sizeof random);
    snprintf(use.cnonce, sizeof use.cnonce, "%016llx%016llx", random[0], random[1]);
    return use;
}

/* The most recently used nonce comes first; the last is evicted. */
const struct nonce_use *nonce_counts_use(nonce_counts *counts, str nonce)
{
    uint64_t hash = hash64(nonce, 0);
    size_t at = 0;
    while (at < counts->count && counts->items[at].nonce_hash != hash)
        at++;
    if (at == counts->count) {
        counts->count = at = MIN(at, MAX_NONCES - 1);
        VEC_PUSH(counts, first_use(hash));
    }
    struct nonce_use use = counts->items[at];
    use.count++;
    memmove(counts->items + 1, counts->items, at * sizeof use);
    counts->items[0] = use;
    return counts->items;
}

struct hasher {
    const EVP_MD *algorithm;
    struct arena arena;
    struct buf text;
};

/* Of the parts joined by colons, in hex. */
static str hash_parts(struct hasher *hasher, const str *parts, size_t count)
{
    struct buf hex = {0};
    hasher->text.len = 0;
    for (size_t i = 0; i < count; i++) {
        buf_add(&hasher->text, i ? S(":") : S(""));
        buf_add(&hasher->text, parts[i]);
    }
    digest_hex(&hex, hasher->algorithm, buf_str(&hasher->text));
    return arena_take_buf(&hasher->arena, &hex);
}

#define HASH(hasher, ...) hash_parts(hasher, (str[]){__VA_ARGS__}, COUNT_OF(((str[]){__VA_ARGS__})))

static str hash_request(struct hasher *hasher, const struct digest_request *request, str qop)
{
    return str_eq(qop, S("auth-int"))
               ? HASH(hasher, request->method, request->target, HASH(hasher, request->body))
               : HASH(hasher, request->method, request->target);
}

static void add_quoted(struct buf *out, const char *before, str value)
{
    buf_add(out, str_of(before));
    buf_add_char(out, '"');
    for (size_t i = 0; i < value.len; i++) {
        if (value.ptr[i] == '"' || value.ptr[i] == '\\')
            buf_add_char(out, '\\');
        buf_add_char(out, value.ptr[i]);
    }
    buf_add_char(out, '"');
}

void digest_answer(struct buf *out, const struct challenge *challenge, const struct password_rule *login,
                   const struct digest_request *request, const struct nonce_use *use)
{
    struct hasher hasher = {.algorithm = algorithm_of(challenge)->hash()};
    str cnonce = str_of(use->cnonce);
    str count = str_of(arena_printf(&hasher.arena, "%08x", use->count));
    str key = HASH(&hasher, login->user, challenge->realm, secret_reveal(login->password));
    if (is_session(challenge))
        key = HASH(&hasher, key, challenge->nonce, cnonce);
    str qop = qop_for(challenge);
    str request_hash = hash_request(&hasher, request, qop);

    add_quoted(out, "Digest username=",
               challenge->userhash ? HASH(&hasher, login->user, challenge->realm) : login->user);
    add_quoted(out, ", realm=", challenge->realm);
    add_quoted(out, ", nonce=", challenge->nonce);
    add_quoted(out, ", uri=", request->target);
    add_quoted(out, ", response=",
               qop.len ? HASH(&hasher, key, challenge->nonce, count, cnonce, qop, request_hash)
                       : HASH(&hasher, key, challenge->nonce, request_hash));
    if (challenge->algorithm.len)
        buf_printf(out, ", algorithm=%.*s", STR_ARG(challenge->algorithm));
    if (qop.len)
        buf_printf(out, ", qop=%s, nc=%s", qop.ptr, count.ptr);
    if (qop.len || is_session(challenge))
        add_quoted(out, ", cnonce=", cnonce);
    if (challenge->opaque.ptr)
        add_quoted(out, ", opaque=", challenge->opaque);
    if (challenge->userhash)
        buf_add(out, S(", userhash=true"));
    arena_release(&hasher.arena);
    buf_release(&hasher.text);
}

void basic_answer(struct buf *out, const struct password_rule *login)
{
    struct buf pair = {0};
    if (login->style != RULE_WEBMIRROR) {
        buf_add(&pair, login->user);
        buf_add_char(&pair, ':');
    }
    buf_add(&pair, secret_reveal(login->password));
    buf_add(out, S("Basic "));
    base64_encode(out, buf_str(&pair));
    buf_release(&pair);
}
