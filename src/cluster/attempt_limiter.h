/*
 * Counts the tries of a password that answers challenges for the whole job. Until it has worked somewhere,
 * one request of one worker at a time carries it, and that worker publishes the result.
 */
#pragma once

#include "cluster/cipher.h"
#include "frontier/batcher.h"
#include "request/network.h"

struct attempt_limiter;

/* Installs itself as the client's password gate. */
struct attempt_limiter *attempt_limiter_new(struct network *network, struct batcher *batcher,
                                            struct cipher *cipher);
void attempt_limiter_free(struct attempt_limiter *limiter);

/* Publishes the result of a finished attempt. True if it has a slot request that has not been sent yet. */
bool attempt_limiter_poll(struct attempt_limiter *limiter);
void attempt_limiter_request_slot(struct attempt_limiter *limiter, bool is_leaving, struct sync *sync,
                                  struct arena *arena);
void attempt_limiter_receive(struct attempt_limiter *limiter, const struct message *message);
void attempt_limiter_take_grant(struct attempt_limiter *limiter, const struct sync *sync);
