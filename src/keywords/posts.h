/* What a script's POST does, as far as its body and its address tell. Pure. */
#pragma once

#include "url/url.h"

enum post_kind {
    POST_UNKNOWN,
    POST_QUERY,    /* GraphQL, with queries alone */
    POST_MUTATION, /* GraphQL with any other operation, be it one of a batch */
};

enum post_kind post_kind_of(const struct url *url, str content_type, str body);

/* Whether the address itself holds a GraphQL mutation, which a careless server runs for a GET. */
bool url_holds_mutation(const struct url *url);

/* Whether it trades one token for another, by OAuth 2's grant. */
bool post_has_refresh_grant(str body);
/* Whether the address is named like a place that renews a login's token: /auth/refresh, /oauth/token. */
bool url_names_token_renewal(const struct url *url);
