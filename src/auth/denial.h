/* The words of a dialogue: why it ended badly and what would help, and its steps for `hallpass login`. */
#pragma once

#include "auth/auth_exchange.h"

/* Each sets the dialogue's `denial`. */
void deny_unanswerable(struct auth_exchange *exchange);
void deny_refused(struct auth_exchange *exchange);
void deny_account(struct auth_exchange *exchange);

void trace_challenges(const struct auth_exchange *exchange);
/* `event` is a phrase such as "accepts". */
void trace_credential(const struct auth_exchange *exchange, const char *event);
