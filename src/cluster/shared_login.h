/*
 * One login for the whole job, since on many sites a second would end the first. One worker at a time may
 * sign in, and publishes its cookies, encrypted. It publishes a refusal too, so no other tries that password.
 */
#pragma once

#include "cluster/cipher.h"
#include "cluster/job_lock.h"
#include "frontier/batcher.h"
#include "session/session.h"

struct shared_login {
    struct network *network;
    struct batcher *batcher;
    struct cipher *cipher;
    struct job_lock lock;
    struct map logins; /* by topic: a `struct buf *` with the latest that was received and not yet used */
    VEC(struct session *) waiting;
    size_t signing_in;
    bool was_refused_elsewhere;
};

struct login_method shared_login_init(struct shared_login *shared, struct network *network,
                                      struct batcher *batcher, struct cipher *cipher);
void shared_login_release(struct shared_login *shared);

/* Publishes why this worker stops, if its credentials are the cause. */
void shared_login_publish_refusal(struct shared_login *shared);

/* Whether it has a slot request that has not been sent yet. */
bool shared_login_is_urgent(const struct shared_login *shared);
void shared_login_request_slot(struct shared_login *shared, bool is_leaving, struct sync *sync,
                               struct arena *arena);
void shared_login_receive(struct shared_login *shared, const struct message *message);
void shared_login_take_grant(struct shared_login *shared, const struct sync *sync);
