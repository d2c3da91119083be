#include "auth/auth.h"

#include <fnmatch.h>

#include "url/ip.h"

const struct identity *auth_identity_for(const struct auth_settings *settings, const struct url *url)
{
    VEC_EACH (identity, &settings->identities)
        if (identity_covers(*identity, url))
            return *identity;
    return NULL;
}

bool auth_origin_is_named(const struct auth_settings *settings, const struct url *url)
{
    return origin_set_find(&settings->named, url);
}

static bool matches_wildcards(str pattern, str host)
{
    struct arena arena = {0};
    bool matches = fnmatch(arena_cstr(&arena, pattern), arena_cstr(&arena, host), FNM_CASEFOLD) == 0;
    arena_release(&arena);
    return matches;
}

/* Takes a ":port" off the exception. False if there is one, and it is not the URL's. */
static bool port_fits(str *exception, const struct url *url)
{
    size_t colon = str_find_last(*exception, ':');
    uint64_t port;
    if (colon == STR_NONE || !str_to_u64(str_skip(*exception, colon + 1), &port))
        return true;
    str host = str_head(*exception, colon);
    if (str_find_char(host, ':') != STR_NONE && !str_ends(host, S("]")))
        return true; /* the end of an IPv6 address */
    *exception = host;
    return port == url->port;
}

static bool is_excepted(str exception, const struct url *url)
{
    str host = url_host(url);
    struct ip_network network;
    struct ip ip;
    if (!port_fits(&exception, url))
        return false;
    if (str_find_char(exception, '*') != STR_NONE)
        return matches_wildcards(exception, host);
    if (ip_parse(host, &ip))
        return ip_network_parse(exception, &network) && ip_network_contains(&network, &ip);
    str_take(&exception, S("."));
    if (str_ends(exception, S(".")))
        exception.len--;
    if (str_ends(host, S(".")))
        host.len--;
    return str_ends_nocase(host, exception) &&
           (host.len == exception.len || host.ptr[host.len - exception.len - 1] == '.');
}

static bool proxy_serves(const struct proxy_rule *proxy, const struct url *url)
{
    if (!(proxy->schemes & 1U << url->scheme) ||
        (proxy->url_pattern && regex_search(proxy->url_pattern, url->href) != REGEX_MATCH))
        return false;
    VEC_EACH (exception, &proxy->exceptions)
        if (is_excepted(*exception, url))
            return false;
    return true;
}

const struct proxy_rule *auth_proxy_for(const struct auth_settings *settings, const struct url *url)
{
    VEC_EACH (proxy, &settings->proxies)
        if (proxy_serves(proxy, url))
            return proxy;
    return NULL;
}
