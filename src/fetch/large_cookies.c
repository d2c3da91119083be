/*
 * libcurl sends at most 8 KB of cookies, and some sessions are larger. Then the Cookie header is written here
 * (RFC 6265, section 5.4). libcurl gets an empty jar, so that it sends none and still judges those that come.
 * It also takes at most 50 cookies from one response. The rest are read here.
 */
#include <time.h>

#include "fetch/handle.h"

enum {
    CURL_COOKIES_PER_RESPONSE = 50
};

/* A line of a cookies.txt. */
struct cookie_line {
    str scope; /* its first four fields, with their last tab */
    str path, name, value;
    size_t place;
};

struct cookie_lines {
    struct buf text;
    VEC(struct cookie_line) all;
};

static bool is_for_path(str cookie_path, str path)
{
    return str_take(&path, cookie_path) && (!path.len || path.ptr[0] == '/' || str_ends(cookie_path, S("/")));
}

/* As libcurl and browsers do, this machine counts as secure. */
static bool is_secure(const struct url *url)
{
    return url->scheme == SCHEME_HTTPS || str_is_one_of(url_host(url), "localhost 127.0.0.1 [::1]");
}

static str cookie_host(const struct url *url)
{
    str host = url_host(url);
    if (str_take(&host, S("[")))
        host.len--;
    return host;
}

static void add_if_sent(struct cookie_lines *lines, str line, const struct url *url)
{
    str rest = line, host = cookie_host(url);
    str_next(&rest, '\t');
    str_next(&rest, '\t');
    struct cookie_line cookie = {.path = str_next(&rest, '\t'), .place = lines->all.count};
    bool needs_tls = str_eq(str_next(&rest, '\t'), S("TRUE"));
    cookie.scope = str_head(line, line.len - rest.len);
    uint64_t expires = 0;
    str_to_u64(str_next(&rest, '\t'), &expires);
    cookie.name = str_next(&rest, '\t');
    cookie.value = rest;
    if (cookie_is_for_host(line, host) && is_for_path(cookie.path, url_path(url)) &&
        (!needs_tls || is_secure(url)) && (!expires || expires > (uint64_t)time(NULL)))
        VEC_PUSH(&lines->all, cookie);
}

static int compare_cookies(const void *a, const void *b)
{
    const struct cookie_line *left = a, *right = b;
    return left->path.len != right->path.len ? COMPARE(right->path.len, left->path.len)
                                             : COMPARE(left->place, right->place);
}

static struct cookie_lines cookies_for(const struct transfer *transfer)
{
    struct cookie_lines lines = {0};
    jar_save(transfer->jar, &lines.text);
    for (str rest = buf_str(&lines.text), line; str_next_line(&rest, &line);)
        add_if_sent(&lines, line, &transfer->request->url);
    if (lines.all.count)
        qsort(lines.all.items, lines.all.count, sizeof *lines.all.items, compare_cookies);
    return lines;
}

static void release_lines(struct cookie_lines *lines)
{
    buf_release(&lines->text);
    VEC_RELEASE(&lines->all);
}

struct jar *large_cookies_prepare(struct handle *handle)
{
    const struct transfer *transfer = handle->transfer;
    jar_free(handle->empty_jar);
    handle->empty_jar = NULL;
    handle->cookie_header = S("");
    if (!jar_may_overflow(transfer->jar, &transfer->request->url))
        return transfer->jar;
    struct cookie_lines lines = cookies_for(transfer);
    struct buf header = {0};
    VEC_EACH (cookie, &lines.all)
        buf_printf(&header, "%s%.*s=%.*s", header.len ? "; " : "", STR_ARG(cookie->name),
                   STR_ARG(cookie->value));
    handle->cookie_header = arena_take_buf(&handle->scratch, &header);
    release_lines(&lines);
    return handle->empty_jar = jar_new();
}

struct set_cookie {
    str name, value, path, expires, max_age;
    bool is_secure, is_http_only;
};

static struct set_cookie parse_set_cookie(str header, const struct url *url)
{
    str pair = str_next(&header, ';'), name = str_next(&pair, '=');
    struct set_cookie cookie = {.name = str_trim(name), .value = str_trim(pair), .path = url_directory(url)};
    if (cookie.path.len > 1)
        cookie.path.len--;
    while (header.len) {
        str value = str_next(&header, ';'), attribute = str_trim(str_next(&value, '='));
        if (str_eq_nocase(attribute, S("path")))
            cookie.path = str_trim(value);
        else if (str_eq_nocase(attribute, S("expires")))
            cookie.expires = str_trim(value);
        else if (str_eq_nocase(attribute, S("max-age")))
            cookie.max_age = str_trim(value);
        cookie.is_secure |= str_eq_nocase(attribute, S("secure"));
        cookie.is_http_only |= str_eq_nocase(attribute, S("httponly"));
    }
    return cookie;
}

/* As in a cookies.txt: 0 for the end of the session, and 1 for the past. */
static int64_t expiry_of(struct arena *arena, const struct set_cookie *cookie)
{
    uint64_t seconds = 0;
    if (cookie->max_age.len)
        return str_to_u64(cookie->max_age, &seconds) && seconds
                   ? time(NULL) + (int64_t)MIN(seconds, INT32_MAX)
                   : 1;
    time_t date = curl_getdate(arena_cstr(arena, cookie->expires), NULL);
    return date == -1 ? 0 : MAX(date, 1);
}

/* For this host alone, whatever its Domain: that needs no list of public suffixes. */
static void add_surplus(struct handle *handle, str header)
{
    const struct url *url = &handle->transfer->request->url;
    struct set_cookie cookie = parse_set_cookie(header, url);
    if (!cookie.name.len || str_find_char(header, '\t') != STR_NONE || (cookie.is_secure && !is_secure(url)))
        return;
    const char *line =
        arena_printf(&handle->scratch, "%s%.*s\tFALSE\t%.*s\t%s\t%lld\t%.*s\t%.*s",
                     cookie.is_http_only ? "#HttpOnly_" : "", STR_ARG(cookie_host(url)), STR_ARG(cookie.path),
                     cookie.is_secure ? "TRUE" : "FALSE", (long long)expiry_of(&handle->scratch, &cookie),
                     STR_ARG(cookie.name), STR_ARG(cookie.value));
    jar_load(handle->empty_jar ? handle->empty_jar : handle->transfer->jar, str_of(line));
}

/* A cookie that the response deletes leaves no trace in the empty jar, so all that it names are deleted. */
static void expire_replaced(const struct transfer *transfer, str header)
{
    struct cookie_lines lines = cookies_for(transfer);
    struct set_cookie set = parse_set_cookie(header, &transfer->request->url);
    struct buf expired = {0};
    VEC_EACH (cookie, &lines.all)
        if (str_eq(set.name, cookie->name) && str_eq(set.path, cookie->path))
            buf_printf(&expired, "%.*s1\t%.*s\t\n", STR_ARG(cookie->scope), STR_ARG(cookie->name));
    jar_load(transfer->jar, buf_str(&expired));
    buf_release(&expired);
    release_lines(&lines);
}

void large_cookies_finish(struct handle *handle)
{
    const struct transfer *transfer = handle->transfer;
    size_t count = 0;
    VEC_EACH (header, &transfer->response->headers) {
        if (!str_eq_nocase(header->name, S("Set-Cookie")))
            continue;
        if (handle->empty_jar)
            expire_replaced(transfer, header->value);
        else
            jar_count_cookie(transfer->jar, header->value);
        if (++count > CURL_COOKIES_PER_RESPONSE)
            add_surplus(handle, header->value);
    }
    if (handle->empty_jar)
        jar_add_all(transfer->jar, handle->empty_jar, S(""));
}
