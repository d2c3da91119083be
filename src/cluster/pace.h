/*
 * Makes --connections, --delay and Retry-After hold for a whole job. A lane sends only within the slots that
 * its worker was granted. Where there are too few for all, or there is a delay, the workers take turns.
 */
#pragma once

#include "frontier/shared.h"
#include "request/scheduler.h"

/* Set `scheduler`, and zero the rest. */
struct pace {
    struct scheduler *scheduler;
    struct list shares;          /* of the lanes that have or want slots */
    VEC(struct share *) urgent;  /* those with something to say that should not wait */
    VEC(struct share *) bidding; /* in the order of the bids that are under way */
    uint64_t slot_request_at;
    struct arena arena;
};

void pace_release(struct pace *pace);

/* For a lane that has something to send. If it may not, it is woken when that has changed. */
bool pace_allows(struct pace *pace, struct origin_queue *queue);
/* How many URLs the lane will need soon. More would be missed by other workers. */
size_t pace_prefetch_size(const struct pace *pace, const struct origin_queue *queue, unsigned workers);

enum requesters {
    REQUESTERS_URGENT,
    REQUESTERS_ALL,
    REQUESTERS_LEAVING, /* all, and they want nothing more */
};

/* Its bids must be the meeting's first. */
void pace_slot_request(struct pace *pace, enum requesters requesters, struct sync *sync, struct arena *arena);
void pace_take_grants(struct pace *pace, const struct sync *sync);
