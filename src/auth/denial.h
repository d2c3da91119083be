/* The messages of an auth exchange: why it failed and what would help, and its trace. */
#pragma once

#include "auth/auth_exchange.h"

/* Each sets the exchange's `denial`. */
void deny_unanswerable(struct auth_exchange *exchange);
void deny_refused(struct auth_exchange *exchange);
void deny_account(struct auth_exchange *exchange);

void trace_challenges(struct auth_exchange *exchange);
/* `event` is a phrase such as "accepts". */
void trace_credential(struct auth_exchange *exchange, const char *event);
