/* What a script's POST does, as far as its body and its address tell. Pure. */
#pragma once

#include "url/url.h"

/* From the least to the most telling. */
enum post_kind {
    POST_UNKNOWN,
    POST_QUERY,    /* GraphQL, with queries alone */
    POST_STORED,   /* GraphQL that names an operation which the server has stored, without its text */
    POST_MUTATION, /* GraphQL with any other operation, be it one of a batch */
};

/* Given this, a client of automatic persisted queries sends the operation's text, which can be judged. */
#define UNKNOWN_OPERATION_ANSWER \
    "{\"errors\": [{\"message\": \"PersistedQueryNotFound\", " \
    "\"extensions\": {\"code\": \"PERSISTED_QUERY_NOT_FOUND\"}}]}"

enum post_kind post_kind_of(const struct url *url, str content_type, str body);

/*
 * The same for the address of a GET, since a careless server runs a mutation for that too. A stored operation
 * whose name says that it reads is a query. POST_UNKNOWN means that there is no GraphQL in it.
 */
enum post_kind get_kind_of(const struct url *url);

/* Whether it trades one token for another, by OAuth 2's grant. */
bool post_has_refresh_grant(str body);
/* Whether the address is named like a place that renews a login's token: /auth/refresh, /oauth/token. */
bool url_names_token_renewal(const struct url *url);
