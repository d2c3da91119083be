/*
 * Counts the tries of a password that answers challenges for the whole job. Until it has worked somewhere,
 * one request of one worker at a time bears it, and that worker tells the others how it went.
 */
#pragma once

#include "crawl/cluster/seal.h"
#include "crawl/store.h"

struct trials;

/* Takes charge of the network's client. */
struct trials *trials_new(struct store *store, struct seal *seal);
void trials_free(struct trials *trials);

/* Notes a trial that has ended, and tells whether there is a bid that the job has not heard yet. */
bool trials_are_urgent(struct trials *trials);
void trials_bid(struct trials *trials, bool is_leaving, struct meeting *meeting, struct arena *arena);
void trials_hear(struct trials *trials, const struct news *news);
void trials_take_grant(struct trials *trials, const struct meeting *meeting);
