/* Resolves the plain links that most pages consist of, in one pass. Private to this module. */
#pragma once

#include "url/url.h"

/* As url_parse(), for a link on `base`'s origin that needs no normalising. Else false, with nothing done. */
bool shortcut_resolve(struct arena *arena, str link, const struct url *base, struct url *url,
                      struct url_extras *extras);
