#include "output/surt.h"

#include "base/vec.h"
#include "url/url.h"

typedef VEC(str) str_list;

static str without_www(str host)
{
    str rest = host;
    if (!str_take(&rest, S("www")))
        return host;
    while (rest.len && ascii_is_digit(rest.ptr[0]))
        rest = str_skip(rest, 1);
    return str_take(&rest, S(".")) ? rest : host;
}

static void add_reversed_host(struct buf *out, str host)
{
    if (str_ends(host, S(".")))
        host.len--;
    for (size_t dot; (dot = str_find_last(host, '.')) != STR_NONE; host.len = dot) {
        buf_add(out, str_skip(host, dot + 1));
        buf_add_char(out, ',');
    }
    buf_add(out, host);
}

/* Escapes that unescaping brings about are undone too. */
static void unescape_fully(struct buf *out, str text)
{
    for (size_t i = 0; i < text.len; i++) {
        buf_add_char(out, text.ptr[i]);
        for (int byte;
             out->len >= 3 && (byte = str_escaped_byte(str_skip(buf_str(out), out->len - 3))) >= 0;) {
            out->len -= 3;
            buf_add_char(out, (char)byte);
        }
    }
}

/* In lower case, with only the escapes that a key needs. */
static str normalized(struct arena *arena, str text)
{
    struct buf bytes = {0}, escaped = {0};
    unescape_fully(&bytes, text);
    for (size_t i = 0; i < bytes.len; i++) {
        unsigned char byte = (unsigned char)bytes.data[i];
        if (byte <= ' ' || byte > '~' || byte == '#' || byte == '%')
            buf_printf(&escaped, "%%%02x", byte);
        else
            buf_add_char(&escaped, ascii_lower((char)byte));
    }
    text = arena_str(arena, buf_str(&escaped));
    buf_release(&bytes);
    buf_release(&escaped);
    return text;
}

/* The length of what `pattern` matches at the start of `text`, or 0. '#' is a letter or a digit, '@' a
 * letter, and '*' a parameter's value. */
static size_t match_length(const char *pattern, str text)
{
    size_t at = 0;
    for (; *pattern; pattern++, at++) {
        char c = at < text.len ? text.ptr[at] : '\0';
        if (*pattern == '*' && c && c != '&')
            at += str_head(str_skip(text, at), str_find_char(str_skip(text, at), '&')).len - 1;
        else if (*pattern == '#' ? !ascii_is_alnum(c) : *pattern == '@' ? !ascii_is_alpha(c) : *pattern != c)
            return 0;
    }
    return at;
}

/* ASP.NET without cookies: "(ID)", or a letter and "(ID)" for each kind of id, all in parentheses. */
static bool is_session_segment(str segment)
{
    if (match_length("(########################)", segment) == segment.len)
        return true;
    if (!str_take(&segment, S("(")) || str_eq(segment, S(")")))
        return false;
    for (size_t length; (length = match_length("@(########################)", segment));)
        segment = str_skip(segment, length);
    return str_eq(segment, S(")"));
}

/* Without empty and dot segments, and so without a final slash. */
static void add_path(struct buf *out, struct arena *arena, str rest)
{
    str_list segments = {0};
    while (rest.len) {
        str segment = str_next(&rest, '/');
        if (str_eq(segment, S("..")) && segments.count)
            segments.count--;
        else if (segment.len && !str_eq(segment, S(".")) &&
                 !(is_session_segment(segment) && str_find(rest, S(".aspx")) != STR_NONE))
            VEC_PUSH_IN(arena, &segments, segment);
    }
    buf_add_char(out, '/');
    VEC_EACH (segment, &segments) {
        buf_add(out, segment == segments.items ? S("") : S("/"));
        buf_add(out, *segment);
    }
}

/* Each kind goes once, even from the end of a longer name, and takes the next separator along. */
static str without_session_ids(struct arena *arena, str query)
{
    static const char *const patterns[] = {
        "jsessionid=################################",
        "phpsessid=################################",
        "sid=################################",
        "aspsessionid@@@@@@@@=@@@@@@@@@@@@@@@@@@@@@@@@",
        "cfid=*&cftoken=*",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        for (size_t start = query.len; start-- > 0;) {
            size_t end = start + match_length(patterns[i], str_skip(query, start));
            if (end == start || (end < query.len && query.ptr[end] != '&'))
                continue;
            query = str_of(arena_printf(arena, "%.*s%.*s", STR_ARG(str_head(query, start)),
                                        STR_ARG(str_skip(query, end + 1))));
            break;
        }
    }
    return query;
}

/* By name, then by value. */
static int compare_parameters(const void *a, const void *b)
{
    str left = *(const str *)a, right = *(const str *)b;
    int order =
        str_compare(str_head(left, str_find_char(left, '=')), str_head(right, str_find_char(right, '=')));
    return order ? order : str_compare(left, right);
}

/* Empty parameters count, and a session id at the end leaves one behind. */
static void add_query(struct buf *out, struct arena *arena, str rest)
{
    str_list parameters = {0};
    for (bool is_last = false; !is_last;) {
        is_last = str_find_char(rest, '&') == STR_NONE;
        str parameter = str_next(&rest, '&');
        VEC_PUSH_IN(arena, &parameters, parameter);
    }
    if (parameters.count == 1 && !parameters.items->len)
        return;
    qsort(parameters.items, parameters.count, sizeof(str), compare_parameters);
    VEC_EACH (parameter, &parameters) {
        buf_add_char(out, parameter == parameters.items ? '?' : '&');
        buf_add(out, *parameter);
    }
}

void surt_add(struct buf *out, str href)
{
    struct arena arena = {0};
    struct url url;
    if (url_from_href(arena_str(&arena, href), &url) && url_is_http(&url)) {
        add_reversed_host(out, without_www(url_host(&url)));
        buf_add(out, str_skip(url_origin(&url), url.host_end));
        buf_add_char(out, ')');
        add_path(out, &arena, normalized(&arena, url_path(&url)));
        add_query(out, &arena, without_session_ids(&arena, normalized(&arena, url_query(&url))));
    } else {
        buf_add(out, href);
    }
    arena_release(&arena);
}
