/* Shared by confirmer.c and confirmer_send.c. */
#pragma once

#include <assert.h>

#include "model/watermarks.h"
#include "session/confirmer.h"

void confirmer_probe(struct confirmer *confirmer);
void confirmer_renew(struct confirmer *confirmer, enum session_command command);

/* A probe is due at factor 1, and the site pauses at 2. */
static inline bool holds_too_much(const struct confirmer *confirmer, size_t factor)
{
    return confirmer->held.count >= factor * MAX_HELD || confirmer->held_memory >= factor * MAX_HELD_MEMORY ||
           confirmer->bad_streak >= MAX_BAD_STREAK;
}

static inline bool plans_logins(const struct session_facts *facts)
{
    return facts->by_form && (facts->logs_in_every_request || facts->timeout > 0);
}
