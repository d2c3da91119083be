/* What the files of a dialogue share. */
#pragma once

#include "auth/dialogue.h"

/* Makes this the credential of the next round. `rule` may be NULL. */
void dialogue_adopt(struct dialogue *dialogue, const struct password_rule *rule,
                    const struct challenge *challenge);
bool dialogue_has_token(const struct dialogue *dialogue, enum handshake_result token);

static inline bool dialogue_is_with_proxy(const struct dialogue *dialogue)
{
    return dialogue->guard->rules.is_proxy;
}
