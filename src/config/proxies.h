/* Which proxy a URL goes through. */
#pragma once

#include "config/loader.h"

#define ALL_SCHEMES ((1U << SCHEME_COUNT) - 1)
#define FTP_SCHEMES (1U << SCHEME_FTP | 1U << SCHEME_FTPS)
#define WEB_SCHEMES (1U << SCHEME_HTTP | 1U << SCHEME_HTTPS)

/*
 * Adds a rule for the proxy at `written`, which gets `usual_port` if it is an http one that names none. The
 * caller may add to the rule until the next call.
 */
struct proxy_rule *proxies_add(struct loader *loader, const struct written *written, unsigned schemes,
                               unsigned usual_port);
/* `list` has commas or spaces between its hosts. */
void proxy_add_exceptions(struct loader *loader, struct proxy_rule *rule, str list);

/* --proxy replaces the rules from files, and the environment stands in where there are none. */
bool proxies_complete(struct loader *loader);
