/*
 * Counts the tries of a password that answers challenges for the whole job. Until it has worked somewhere,
 * one request of one worker at a time bears it, and that worker tells the others how it went.
 */
#pragma once

#include "cluster/cipher.h"
#include "frontier/batcher.h"
#include "request/network.h"

struct attempt_limiter;

/* Takes charge of the network's client. */
struct attempt_limiter *attempt_limiter_new(struct network *network, struct batcher *batcher,
                                            struct cipher *cipher);
void attempt_limiter_free(struct attempt_limiter *attempt_limiter);

/* Notes a trial that has ended, and tells whether there is a bid that the job has not heard yet. */
bool attempt_limiter_are_urgent(struct attempt_limiter *attempt_limiter);
void attempt_limiter_slot_request(struct attempt_limiter *attempt_limiter, bool is_leaving, struct sync *sync,
                                  struct arena *arena);
void attempt_limiter_receive(struct attempt_limiter *attempt_limiter, const struct message *news);
void attempt_limiter_take_grant(struct attempt_limiter *attempt_limiter, const struct sync *sync);
