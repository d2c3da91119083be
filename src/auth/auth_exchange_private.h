/* What the files of an auth exchange share. */
#pragma once

#include "auth/auth_exchange.h"

/* Makes this the credential of the next round. `rule` may be NULL. */
void auth_exchange_adopt(struct auth_exchange *exchange, const struct password_rule *rule,
                         const struct challenge *challenge);

static inline bool auth_exchange_is_with_proxy(const struct auth_exchange *exchange)
{
    return exchange->auth->rules.is_proxy;
}
