/* Who gets which credential. */
#pragma once

#include "model/settings.h"

/* The identity whose origins cover `url`, or NULL. */
const struct identity *auth_identity_for(const struct auth_settings *settings, const struct url *url);

/* Appends a line for each credential that `url` would get, with where it was written; never a secret. */
void auth_explain(const struct auth_settings *settings, const struct url *url, bool origin_crawled,
                  struct buf *out);
