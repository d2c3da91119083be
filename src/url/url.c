#include "url/url.h"

#include <libpsl.h>

#include "url/host.h"

enum {
    DOMAIN_LENGTH_LIMIT = 255
};

static const struct {
    str name;
    uint16_t port;
} schemes[SCHEME_COUNT] = {
    [SCHEME_HTTP] = {S_INIT("http"), 80},     [SCHEME_HTTPS] = {S_INIT("https"), 443},
    [SCHEME_FTP] = {S_INIT("ftp"), 21},       [SCHEME_FTPS] = {S_INIT("ftps"), 990},
    [SCHEME_GOPHER] = {S_INIT("gopher"), 70},
};

const char *scheme_name(enum scheme scheme)
{
    return schemes[scheme].name.ptr;
}

uint16_t scheme_default_port(enum scheme scheme)
{
    return schemes[scheme].port;
}

bool scheme_from_name(str name, enum scheme *scheme)
{
    for (enum scheme known = 0; known < SCHEME_COUNT; known++) {
        if (str_eq_nocase(name, schemes[known].name)) {
            *scheme = known;
            return true;
        }
    }
    return false;
}

bool url_from_href(str href, struct url *url)
{
    str rest = href;
    enum scheme scheme;
    if (href.len > URL_LENGTH_LIMIT || !scheme_from_name(str_next(&rest, ':'), &scheme) ||
        !str_take(&rest, S("//")))
        return false;
    size_t host_start = href.len - rest.len;
    size_t authority_length = str_find_char(rest, '/');
    size_t query_start = MIN(str_find_char(href, '?'), href.len);
    query_start = MIN(str_find_char(href, '#'), query_start);
    if (authority_length == STR_NONE || query_start < host_start + authority_length)
        return false;

    str authority = str_head(rest, authority_length);
    size_t colon = str_ends(authority, S("]")) ? STR_NONE : str_find_last(authority, ':');
    size_t host_length = MIN(colon, authority.len);
    uint64_t port = schemes[scheme].port;
    if (!host_length || (colon != STR_NONE && !str_to_u64(str_skip(authority, colon + 1), &port)) ||
        port > UINT16_MAX)
        return false;
    *url = (struct url){
        .href = href,
        .host_end = (uint16_t)(host_start + host_length),
        .path_start = (uint16_t)(host_start + authority.len),
        .query_start = (uint16_t)query_start,
        .port = (uint16_t)port,
        .scheme = (uint8_t)scheme,
    };
    return true;
}

struct url url_copy(struct arena *arena, const struct url *url)
{
    struct url copy = *url;
    copy.href = arena_str(arena, url->href);
    return copy;
}

str url_host(const struct url *url)
{
    return str_skip(str_head(url->href, url->host_end), schemes[url->scheme].name.len + S("://").len);
}

str url_directory(const struct url *url)
{
    str path = url_path(url);
    return str_head(path, str_find_last(path, '/') + 1);
}

str url_extension(const struct url *url)
{
    str path = url_path(url);
    for (size_t i = path.len; i > 0 && path.ptr[i - 1] != '/'; i--)
        if (path.ptr[i - 1] == '.')
            return str_skip(path, i);
    return S("");
}

bool url_upgrades_scheme(const struct url *from, const struct url *to)
{
    return from->scheme == SCHEME_HTTP && to->scheme == SCHEME_HTTPS &&
           (from->port == to->port ||
            (from->port == schemes[SCHEME_HTTP].port && to->port == schemes[SCHEME_HTTPS].port));
}

bool url_is_upgrade(const struct url *from, const struct url *to)
{
    return url_upgrades_scheme(from, to) && str_eq(url_host(from), url_host(to));
}

struct url url_moved_to(struct arena *arena, const struct url *url, const struct url *other)
{
    struct url moved = {0};
    url_from_href(
        str_of(arena_printf(arena, "%.*s%.*s", STR_ARG(url_origin(other)), STR_ARG(url_target(url)))),
        &moved);
    return moved;
}

static bool adds_www(str host, str longer)
{
    return str_take(&longer, S("www.")) && str_eq(host, longer);
}

bool url_is_www_alias(const struct url *from, const struct url *to)
{
    return ((from->scheme == to->scheme && from->port == to->port) || url_upgrades_scheme(from, to)) &&
           (adds_www(url_host(from), url_host(to)) || adds_www(url_host(to), url_host(from)));
}

str url_registrable_domain(const struct url *url)
{
    str host = url_host(url);
    char name[DOMAIN_LENGTH_LIMIT + 1] = {0};
    if (host.len > DOMAIN_LENGTH_LIMIT || host_is_address(host))
        return host;
    /* With its final dot, "example.co.uk." would pass for a name under "uk.". */
    memcpy(name, host.ptr, str_ends(host, S(".")) ? host.len - 1 : host.len);
    const char *domain = psl_registrable_domain(psl_builtin(), name);
    return domain ? str_skip(host, (size_t)(domain - name)) : host;
}

bool url_query_next(str *rest, str *name, str *value)
{
    while (rest->len) {
        size_t end = 0;
        while (end < rest->len && rest->ptr[end] != '&' && rest->ptr[end] != ';' && rest->ptr[end] != '?')
            end++;
        str pair = str_head(*rest, end);
        *rest = str_skip(*rest, end + 1);
        if (pair.len) {
            *name = str_next(&pair, '=');
            *value = pair;
            return true;
        }
    }
    return false;
}
