/* What the files of a dialogue share. */
#pragma once

#include "auth/dialogue.h"

/* Makes this the credential of the next round. `rule` may be NULL. */
void dialogue_adopt(struct dialogue *dialogue, const struct password_rule *rule,
                    const struct challenge *challenge);

static inline bool dialogue_is_with_proxy(const struct dialogue *dialogue)
{
    return dialogue->guard->rules.is_proxy;
}
