/* The words of a dialogue: why it ended badly and what would help, and its steps for `hallpass login`. */
#pragma once

#include "auth/dialogue.h"

/* Each sets the dialogue's `denial`. */
void deny_unanswerable(struct dialogue *dialogue);
void deny_refused(struct dialogue *dialogue);
void deny_account(struct dialogue *dialogue);

void narrate_offers(const struct dialogue *dialogue);
/* `event` is a phrase such as "accepts". */
void narrate_credential(const struct dialogue *dialogue, const char *event);
