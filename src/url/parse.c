/* The basic URL parser of the URL Standard (section 4.4), part by part, for special schemes. */
#include "url/url.h"

#include "url/host.h"
#include "url/percent.h"
#include "url/shortcut.h"

struct parser {
    struct arena *arena;
    const struct url *base; /* NULL if the input is not relative to it */
    str rest;
    struct buf href;
    size_t host_end, path_start, query_start;
    enum scheme scheme;
    uint16_t port;
    struct url_extras extras;
};

static bool is_slash(char c)
{
    return c == '/' || c == '\\';
}

static bool is_tab_or_newline(char c)
{
    return c == '\t' || c == '\n' || c == '\r';
}

static size_t count_slashes(str text)
{
    size_t count = 0;
    while (count < text.len && is_slash(text.ptr[count]))
        count++;
    return count;
}

static str take_segment(str *rest)
{
    size_t length = 0;
    while (length < rest->len && !is_slash(rest->ptr[length]))
        length++;
    str segment = str_head(*rest, length);
    *rest = str_skip(*rest, length);
    return segment;
}

/* Cuts `*text` off at the first `mark`, and gives what began there. */
static str take_tail(str *text, char mark)
{
    size_t at = str_find_char(*text, mark);
    str tail = str_skip(*text, at);
    *text = str_head(*text, at);
    return tail;
}

/* Without the controls and spaces around it, and the tabs and newlines in it. */
static str clean(str input, struct buf *storage)
{
    while (input.len && (unsigned char)input.ptr[0] <= ' ')
        input = str_skip(input, 1);
    while (input.len && (unsigned char)input.ptr[input.len - 1] <= ' ')
        input.len--;
    if (str_find_char(input, '\n') == STR_NONE && str_find_char(input, '\t') == STR_NONE &&
        str_find_char(input, '\r') == STR_NONE)
        return input;
    for (size_t i = 0; i < input.len; i++)
        if (!is_tab_or_newline(input.ptr[i]))
            buf_add_char(storage, input.ptr[i]);
    return buf_str(storage);
}

static bool take_scheme(str *rest, str *name)
{
    if (!rest->len || !ascii_is_alpha(rest->ptr[0]))
        return false;
    for (size_t i = 1; i < rest->len; i++) {
        char c = rest->ptr[i];
        if (c == ':') {
            *name = str_next(rest, ':');
            return true;
        }
        if (!ascii_is_alnum(c) && c != '+' && c != '-' && c != '.')
            break;
    }
    return false;
}

static enum url_result parse_scheme(struct parser *parser)
{
    str name;
    if (take_scheme(&parser->rest, &name)) {
        if (!scheme_from_name(name, &parser->scheme))
            return URL_OTHER_SCHEME;
    } else if (parser->base) {
        parser->scheme = parser->base->scheme;
    } else {
        return URL_INVALID;
    }
    if (parser->base && (parser->base->scheme != parser->scheme || count_slashes(parser->rest) >= 2))
        parser->base = NULL;
    return URL_OK;
}

static str encode_extra(struct arena *arena, str text, enum percent_set set)
{
    if (!text.len)
        return S("");
    struct buf encoded = {0};
    percent_add(&encoded, text, set);
    str copy = arena_str(arena, buf_str(&encoded));
    buf_release(&encoded);
    return copy;
}

static bool parse_port(struct parser *parser, str digits)
{
    uint64_t port = scheme_default_port(parser->scheme);
    if (digits.len && (!str_to_u64(digits, &port) || port > UINT16_MAX))
        return false;
    parser->port = (uint16_t)port;
    if (port != scheme_default_port(parser->scheme)) {
        buf_add_char(&parser->href, ':');
        buf_add_u64(&parser->href, port);
    }
    return true;
}

static bool parse_authority(struct parser *parser)
{
    parser->rest = str_skip(parser->rest, count_slashes(parser->rest));
    str authority = take_segment(&parser->rest);
    size_t at = str_find_last(authority, '@');
    if (at != STR_NONE) {
        str userinfo = str_head(authority, at);
        parser->extras.user = encode_extra(parser->arena, str_next(&userinfo, ':'), PERCENT_USERINFO);
        parser->extras.password = encode_extra(parser->arena, userinfo, PERCENT_USERINFO);
        authority = str_skip(authority, at + 1);
    }
    str port = str_skip(authority, str_starts(authority, S("[")) ? str_find_char(authority, ']') : 0);
    port = take_tail(&port, ':');

    buf_add(&parser->href, str_of(scheme_name(parser->scheme)));
    buf_add(&parser->href, S("://"));
    if (!host_add(&parser->href, str_head(authority, authority.len - port.len)))
        return false;
    parser->host_end = parser->href.len;
    bool valid = parse_port(parser, str_skip(port, 1));
    parser->path_start = parser->href.len;
    return valid;
}

static void inherit_origin(struct parser *parser)
{
    buf_add(&parser->href, url_origin(parser->base));
    parser->host_end = parser->base->host_end;
    parser->path_start = parser->base->path_start;
    parser->port = parser->base->port;
}

/* 1 for ".", 2 for "..", however they are spelled; otherwise 0. */
static int count_dots(str segment)
{
    int dots = 0;
    while (dots < 2 &&
           (str_take(&segment, S(".")) || str_take(&segment, S("%2e")) || str_take(&segment, S("%2E"))))
        dots++;
    return segment.len ? 0 : dots;
}

/* The href ends in a '/' before each segment. */
static void add_segments(struct parser *parser, str path)
{
    struct buf *href = &parser->href;
    for (bool is_last = false; !is_last; path = str_skip(path, 1)) {
        str segment = take_segment(&path);
        is_last = !path.len;
        int dots = count_dots(segment);
        if (dots == 2 && href->len > parser->path_start + 1)
            href->len = str_find_last(str_head(buf_str(href), href->len - 1), '/') + 1;
        if (dots == 0)
            percent_add(href, segment, PERCENT_PATH);
        if (dots == 0 && !is_last)
            buf_add_char(href, '/');
    }
}

static void parse_path_and_query(struct parser *parser, str query)
{
    const struct url *base = parser->base;
    if (!base || count_slashes(parser->rest)) {
        buf_add_char(&parser->href, '/');
        add_segments(parser, str_skip(parser->rest, 1));
    } else if (parser->rest.len) {
        buf_add(&parser->href, url_directory(base));
        add_segments(parser, parser->rest);
    } else {
        buf_add(&parser->href, url_path(base));
        query = query.len ? query : str_skip(base->href, base->query_start);
    }
    parser->query_start = parser->href.len;
    percent_add(&parser->href, query, PERCENT_QUERY);
}

static enum url_result parse(struct parser *parser)
{
    enum url_result result = parse_scheme(parser);
    if (result != URL_OK)
        return result;
    parser->extras.fragment = encode_extra(parser->arena, take_tail(&parser->rest, '#'), PERCENT_FRAGMENT);
    str query = take_tail(&parser->rest, '?');
    if (parser->base)
        inherit_origin(parser);
    else if (!parse_authority(parser))
        return URL_INVALID;
    parse_path_and_query(parser, query);
    return parser->href.len > URL_LENGTH_LIMIT ? URL_TOO_LONG : URL_OK;
}

enum url_result url_parse(struct arena *arena, str input, const struct url *base, struct url *url,
                          struct url_extras *extras)
{
    base = base && base->href.len ? base : NULL;
    struct url page;
    if (base && (!input.len || input.ptr[0] == '#')) { /* only these keep the base's query */
        page = url_without_route(arena, base);
        base = &page;
    }
    if (base && input.len && shortcut_resolve(arena, input, base, url, extras))
        return URL_OK;
    struct buf cleaned = {0};
    struct parser parser = {.arena = arena, .base = base, .rest = clean(input, &cleaned)};
    enum url_result result = parse(&parser);
    if (result == URL_OK) {
        *url = (struct url){
            .href = arena_str(arena, buf_str(&parser.href)),
            .host_end = (uint16_t)parser.host_end,
            .path_start = (uint16_t)parser.path_start,
            .query_start = (uint16_t)parser.query_start,
            .port = parser.port,
            .scheme = (uint8_t)parser.scheme,
        };
        if (extras)
            *extras = parser.extras;
    }
    buf_release(&parser.href);
    buf_release(&cleaned);
    return result;
}
