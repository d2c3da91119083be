/* Who gets which credential. */
#pragma once

#include "model/settings.h"

/* The identity whose origins cover `url`, or NULL. */
const struct identity *auth_identity_for(const struct auth_settings *settings, const struct url *url);
/* Whether the user named the URL's origin: as a start URL's, with --host, with --trust and so on. */
bool auth_origin_is_named(const struct auth_settings *settings, const struct url *url);
/* The proxy that `url` is fetched through, or NULL. */
const struct proxy_rule *auth_proxy_for(const struct auth_settings *settings, const struct url *url);

/* Appends a line for each credential that `url` would get, with where it was written; never a secret. */
void auth_explain(const struct settings *settings, const struct url *url, bool origin_crawled,
                  struct buf *out);
