/*
 * Makes --connections, --delay and Retry-After hold for a whole job. A lane sends only within the slots that
 * its worker was granted. Where there are too few for all, or there is a delay, the workers take turns.
 */
#pragma once

#include "crawl/network/scheduler.h"
#include "frontier/crew.h"

/* Set `scheduler`, and zero the rest. */
struct pace {
    struct scheduler *scheduler;
    struct list shares;          /* of the lanes that have or want slots */
    VEC(struct share *) urgent;  /* those with something to say that should not wait */
    VEC(struct share *) bidding; /* in the order of the bids that are under way */
    uint64_t bid_at;
    struct arena arena;
};

void pace_release(struct pace *pace);

/* For a lane that has something to send. If it may not, it is woken when that has changed. */
bool pace_allows(struct pace *pace, struct lane *lane);
/* How many URLs the lane will need soon. More would be missed by other workers. */
size_t pace_appetite(const struct pace *pace, const struct lane *lane, unsigned workers);

enum bidders {
    BIDDERS_URGENT,
    BIDDERS_ALL,
    BIDDERS_LEAVING, /* all, and they want nothing more */
};

/* Its bids must be the meeting's first. */
void pace_bid(struct pace *pace, enum bidders bidders, struct meeting *meeting, struct arena *arena);
void pace_take_grants(struct pace *pace, const struct meeting *meeting);
