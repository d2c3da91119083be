/*
 * One login for the whole job, since on many sites a second would end the first. One worker at a time may
 * sign in, and tells the others its cookies, sealed. A refusal is told too, so that no other tries that
 * password.
 */
#pragma once

#include "crawl/cluster/seal.h"
#include "crawl/cluster/turn.h"
#include "crawl/session/session.h"
#include "crawl/store.h"

/* Set the fields up to the turn's name, and zero the rest. */
struct relay {
    struct store *store;
    struct seal *seal;
    struct turn turn;
    struct map logins; /* by topic: a `struct buf *` with the latest that was heard and not yet used */
    VEC(struct session *) waiting;
    size_t signing_in;
    bool was_refused_elsewhere;
};

void relay_release(struct relay *relay);

/* Has the session take over another worker's login, or else starts its sign-in in this worker's turn. */
void relay_sign_in(struct relay *relay, struct session *session);
/* With `is_news`, it has logged in through a form. */
void relay_signed_in(struct relay *relay, struct session *session, bool is_news);
/* Tells the others why this worker stops, if its credentials are the cause. */
void relay_tell_refusal(struct relay *relay);

/* Whether it has a bid that the job has not heard yet. */
bool relay_is_urgent(const struct relay *relay);
void relay_bid(struct relay *relay, bool is_leaving, struct meeting *meeting, struct arena *arena);
void relay_hear(struct relay *relay, const struct news *news);
void relay_take_grant(struct relay *relay, const struct meeting *meeting);
