/* The requests by which a login goes on after its password: hand-offs, token exchanges, second factors. Pure.
 */
#pragma once

#include "url/url.h"

/* Whether a request of `page` for `url` is one. `body` is a form, JSON or empty. */
bool handoff_is_step(const struct url *page, const struct url *url, str body);
