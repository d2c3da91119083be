/*
 * One login for the whole job, since on many sites a second would end the first. One worker at a time may
 * sign in, and tells the others its cookies, sealed. A refusal is told too, so that no other tries that
 * password.
 */
#pragma once

#include "cluster/cipher.h"
#include "cluster/job_lock.h"
#include "frontier/batcher.h"
#include "session/session.h"

/* Set the fields up to the turn's name, and zero the rest. */
struct shared_login {
    struct network *network;
    struct batcher *batcher;
    struct cipher *cipher;
    struct job_lock turn;
    struct map logins; /* by topic: a `struct buf *` with the latest that was heard and not yet used */
    VEC(struct session *) waiting;
    size_t signing_in;
    bool was_refused_elsewhere;
};

void shared_login_release(struct shared_login *shared_login);

/* Has the session take over another worker's login, or else starts its sign-in in this worker's turn. */
void shared_login_sign_in(struct shared_login *shared_login, struct session *session);
/* With `is_news`, it has logged in through a form. */
void shared_login_signed_in(struct shared_login *shared_login, struct session *session, bool is_news);
/* Tells the others why this worker stops, if its credentials are the cause. */
void shared_login_tell_refusal(struct shared_login *shared_login);

/* Whether it has a bid that the job has not heard yet. */
bool shared_login_is_urgent(const struct shared_login *shared_login);
void shared_login_slot_request(struct shared_login *shared_login, bool is_leaving, struct sync *sync,
                               struct arena *arena);
void shared_login_receive(struct shared_login *shared_login, const struct message *news);
void shared_login_take_grant(struct shared_login *shared_login, const struct sync *sync);
