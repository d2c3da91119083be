#include "model/identity.h"

bool identity_covers(const struct identity *identity, const struct url *url)
{
    return origin_set_find(&identity->origins, url);
}

bool identity_can_log_in(const struct identity *identity)
{
    const struct login_settings *login = &identity->login;
    bool has_password = identity->password && !identity->oauth2_token_url.href.len;
    return has_password || login->data || login->fields.count || login->in_browser;
}
