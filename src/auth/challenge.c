#include "auth/challenge.h"

#include "base/header_value.h"

enum {
    MAX_SHOWN = 80
};

const char *auth_scheme_name(unsigned scheme)
{
    static const char *const names[AUTH_ANY + 1] = {[AUTH_NEGOTIATE] = "Negotiate",
                                                    [AUTH_NTLM] = "NTLM",
                                                    [AUTH_DIGEST] = "Digest",
                                                    [AUTH_BASIC] = "Basic"};
    return names[scheme];
}

static unsigned scheme_named(str name)
{
    for (unsigned scheme = 1; scheme & AUTH_ANY; scheme <<= 1)
        if (str_eq_nocase(name, str_of(auth_scheme_name(scheme))))
            return scheme;
    return 0;
}

static void skip_any(str *rest, const char *characters)
{
    while (rest->len && ascii_is_among(rest->ptr[0], characters))
        *rest = str_skip(*rest, 1);
}

static str take_until(str *rest, const char *stops)
{
    size_t length = 0;
    while (length < rest->len && !strchr(stops, rest->ptr[length]))
        length++;
    str taken = str_head(*rest, length);
    *rest = str_skip(*rest, length);
    return taken;
}

static str take_name(str *rest)
{
    str name = take_until(rest, " \t,=\"");
    skip_any(rest, " \t");
    return name;
}

static bool take_quoted(struct arena *arena, str *rest, str *value)
{
    struct buf text = {0};
    bool is_closed = header_take_quoted(rest, BACKSLASHES_ESCAPE, &text);
    *value = arena_take_buf(arena, &text);
    return is_closed;
}

/* Takes a name=value. If something else comes next, it takes nothing. */
static bool take_parameter(struct arena *arena, str *text, str *name, str *value)
{
    str rest = *text;
    skip_any(&rest, " \t,");
    *name = take_name(&rest);
    if (!name->len || !str_take(&rest, S("=")))
        return false;
    skip_any(&rest, " \t");
    if (!str_starts(rest, S("\"")))
        *value = take_until(&rest, " \t,");
    else if (!take_quoted(arena, &rest, value))
        return false;
    *text = rest;
    return true;
}

static str take_token68(str *text)
{
    str rest = *text;
    bool has_text = take_until(&rest, " \t,=\"").len;
    skip_any(&rest, "=");
    str token = str_head(*text, text->len - rest.len);
    skip_any(&rest, " \t");
    if (!has_text || (rest.len && rest.ptr[0] != ','))
        return (str){0};
    *text = rest;
    return token;
}

static void set_parameter(struct challenge *challenge, str name, str value)
{
    if (str_eq_nocase(name, S("realm")))
        challenge->realm = value;
    else if (str_eq_nocase(name, S("nonce")))
        challenge->nonce = value;
    else if (str_eq_nocase(name, S("opaque")))
        challenge->opaque = value;
    else if (str_eq_nocase(name, S("algorithm")))
        challenge->algorithm = value;
    else if (str_eq_nocase(name, S("qop")))
        challenge->qop = value;
    else if (str_eq_nocase(name, S("stale")))
        challenge->stale = str_eq_nocase(value, S("true"));
    else if (str_eq_nocase(name, S("userhash")))
        challenge->userhash = str_eq_nocase(value, S("true"));
}

void challenges_parse(struct arena *arena, str value, challenge_list *challenges)
{
    for (size_t earlier = challenges->count; challenges->count < MAX_CHALLENGES;) {
        skip_any(&value, " \t,");
        struct challenge challenge = {.name = take_name(&value)};
        if (!challenge.name.len)
            return;
        if (str_starts(value, S("="))) {
            if (challenges->count > earlier) /* a malformed parameter invalidates its challenge */
                challenges->count--;
            return;
        }
        challenge.scheme = scheme_named(challenge.name);
        challenge.token = take_token68(&value);
        for (str name, text; take_parameter(arena, &value, &name, &text);)
            set_parameter(&challenge, name, text);
        VEC_PUSH_IN(arena, challenges, challenge);
    }
}

str auth_parameter(struct arena *arena, str header_value, str name)
{
    for (str found, value; take_parameter(arena, &header_value, &found, &value);)
        if (str_eq_nocase(found, name))
            return value;
    return (str){0};
}

struct challenge challenge_copy(struct arena *arena, const struct challenge *challenge)
{
    struct challenge copy = *challenge;
    str *texts[] = {&copy.name,   &copy.token,     &copy.realm, &copy.nonce,
                    &copy.opaque, &copy.algorithm, &copy.qop};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i]->ptr)
            *texts[i] = arena_str(arena, *texts[i]);
    return copy;
}

void challenges_describe(struct buf *out, const challenge_list *challenges)
{
    VEC_EACH (challenge, challenges) {
        buf_printf(out, "%s%.*s", challenge == challenges->items ? "" : " or ",
                   STR_ARG(str_head(challenge->name, MAX_SHOWN)));
        if (challenge->realm.len)
            buf_printf(out, " (realm \"%.*s\")", STR_ARG(str_head(challenge->realm, MAX_SHOWN)));
    }
}
