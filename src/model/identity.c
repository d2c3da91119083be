#include "model/identity.h"

static bool is_subdomain(str host, str parent)
{
    return host.len > parent.len && str_ends(host, parent) && host.ptr[host.len - parent.len - 1] == '.';
}

bool origin_pattern_matches(const struct origin_pattern *pattern, const struct url *url)
{
    const struct url *origin = &pattern->origin;
    str host = url_host(url);
    if (pattern->subdomains ? !is_subdomain(host, url_host(origin)) : !str_eq(host, url_host(origin)))
        return false;
    return (url->scheme == origin->scheme && url->port == origin->port) || url_upgrades_scheme(origin, url);
}

bool identity_covers(const struct identity *identity, const struct url *url)
{
    VEC_EACH (pattern, &identity->origins)
        if (origin_pattern_matches(pattern, url))
            return true;
    return false;
}

bool identity_can_log_in(const struct identity *identity)
{
    const struct login_settings *login = &identity->login;
    bool has_password = identity->password && !identity->oauth2_token_url.href.len;
    return has_password || login->data || login->fields.count || login->in_browser;
}
