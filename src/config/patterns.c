#include "config/patterns.h"

/* Takes `text` over. */
static const struct regex *compile(struct loader *loader, struct buf *text)
{
    struct regex *regex = regex_new(buf_str(text), loader->error);
    buf_release(text);
    if (regex)
        VEC_PUSH_IN(loader->arena, &loader->memory->regexes, regex);
    return regex;
}

static size_t length_through(str text, str end)
{
    size_t at = str_find(text, end);
    return at == STR_NONE ? text.len : at + end.len;
}

/* One character, or one escape or POSIX class. */
static str take_atom(str *rest, bool in_class)
{
    size_t length = rest->ptr[0] == '\\' ? 2 : 1;
    if (str_starts(*rest, S("\\Q")))
        length = length_through(*rest, S("\\E"));
    else if (str_starts_nocase(*rest, S("\\p{")))
        length = length_through(*rest, S("}"));
    else if (in_class && str_starts(*rest, S("[:")) && str_find(str_head(*rest, 12), S(":]")) != STR_NONE)
        length = length_through(*rest, S(":]"));
    str atom = str_head(*rest, length);
    *rest = str_skip(*rest, length);
    return atom;
}

static bool starts_with_set(str text)
{
    return str_starts(text, S("[:")) || (text.len >= 2 && text.ptr[0] == '\\' &&
                                         str_find_char(S("wdshvp"), ascii_lower(text.ptr[1])) != STR_NONE);
}

static void add_atom(struct buf *out, str atom, bool in_class)
{
    str name = str_skip(str_head(atom, atom.len - 1), 3);
    if (!str_starts_nocase(atom, S("\\p{")) ||
        !str_is_one_of(name,
                       "alpha digit alnum punct graph print blank cntrl xdigit space lower upper ascii")) {
        buf_add(out, atom);
        return;
    }
    buf_printf(out, "%s[:%s", in_class ? "" : "[", atom.ptr[1] == 'P' ? "^" : "");
    for (size_t i = 0; i < name.len; i++)
        buf_add_char(out, ascii_lower(name.ptr[i]));
    buf_add(out, in_class ? S(":]") : S(":]]"));
}

/* From after its '[' to after its ']'. A hyphen beside a set such as \w is itself, and no range. */
static void add_class(struct buf *out, str *rest)
{
    if (str_take(rest, S("^")))
        buf_add_char(out, '^');
    for (str previous = {0}; rest->len;) {
        str atom = take_atom(rest, true);
        if (str_eq(atom, S("-")) && (starts_with_set(previous) || starts_with_set(*rest)))
            buf_add_char(out, '\\');
        add_atom(out, atom, true);
        if (previous.len && str_eq(atom, S("]")))
            return;
        previous = atom;
    }
}

static void add_perl(struct buf *out, str rest)
{
    while (rest.len) {
        str atom = take_atom(&rest, false);
        add_atom(out, atom, false);
        if (str_eq(atom, S("[")))
            add_class(out, &rest);
    }
}

const struct regex *pattern_from_perl(struct loader *loader, str text)
{
    struct buf out = {0};
    add_perl(&out, text);
    return compile(loader, &out);
}

const struct regex *pattern_from_perl_for_auth(struct loader *loader, str text)
{
    if (!pattern_from_perl(loader, text)) /* for a message about what the user wrote */
        return NULL;
    struct buf out = {0};
    /* What is left after the match may be no longer than the URL's path and query. */
    buf_add(&out, S("^(?=[^/]*//[^/]*+(?<target>.*))(?:"));
    add_perl(&out, text);
    buf_add(&out, S(")(?!.+\\k<target>$)"));
    return compile(loader, &out);
}

static void add_literal(struct buf *out, str text, bool in_url)
{
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (ascii_is_alnum(c))
            buf_add_char(out, (char)c);
        else if (c > ' ' && c < 0x7F)
            buf_printf(out, "\\%c", c);
        else
            buf_printf(out, in_url ? "%%%02X" : "\\x%02X", c);
    }
}

/* With an open end, the first position where each piece fits is as good as any, so nothing backtracks. */
static void add_open_glob(struct buf *out, str rest, bool in_url)
{
    add_literal(out, str_next(&rest, '*'), in_url);
    while (rest.len) {
        buf_add(out, S("(?>.*?"));
        add_literal(out, str_next(&rest, '*'), in_url);
        buf_add_char(out, ')');
    }
}

static void add_host_glob(struct buf *out, str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '*')
            buf_add(out, S("[^/]*"));
        else
            add_literal(out, (str){text.ptr + i, 1}, true);
    }
}

/* Spells the origin as a normalised URL does: in lower case, and without the default port. */
static str tidy_origin(struct loader *loader, str scheme, str host)
{
    if ((str_eq_nocase(scheme, S("http://")) && str_ends(host, S(":80"))) ||
        (str_eq_nocase(scheme, S("https://")) && str_ends(host, S(":443"))))
        host = str_head(host, str_find_last(host, ':'));
    char *origin = arena_printf(loader->arena, "%.*s%.*s", STR_ARG(scheme), STR_ARG(host));
    /* A star may stand for the start of the path, whose letter case counts. */
    bool is_surely_host = true;
    for (char *c = origin; *c && is_surely_host; c++) {
        *c = ascii_lower(*c);
        is_surely_host = *c != '*';
    }
    return str_of(origin);
}

static void add_url_glob(struct loader *loader, struct buf *out, str text, enum glob_use use)
{
    str scheme = scheme_prefix(text);
    str rest = str_skip(text, scheme.len);
    str host = str_head(rest, str_find_char(rest, '/'));
    str path = str_skip(rest, host.len);
    if (!scheme.len && str_starts(host, S("*")))
        buf_add(out, S("https?://")); /* "*.pdf" is meant for the whole site, which today has https */
    else if (!scheme.len)
        scheme = S("http://");
    str origin = tidy_origin(loader, scheme, host);
    if (use == GLOB_SCOPE || str_eq(host, S("*"))) {
        bool lost_port = origin.len < scheme.len + host.len;
        path = lost_port && !path.len ? S("/") : path;
        add_open_glob(out, str_of(arena_printf(loader->arena, "%s%.*s", origin.ptr, STR_ARG(path))), true);
        return;
    }
    buf_add(out, S("(?i:"));
    add_host_glob(out, origin);
    buf_add(out, S(")(?=/)"));
    add_open_glob(out, path, true);
}

const struct regex *pattern_from_glob(struct loader *loader, str text, enum glob_use use)
{
    struct buf out = {0};
    buf_add_char(&out, '^');
    if (use == GLOB_REALM)
        add_open_glob(&out, text, false);
    else
        add_url_glob(loader, &out, text, use);
    return compile(loader, &out);
}
