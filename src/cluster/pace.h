/*
 * Makes --connections, --delay and Retry-After hold for a whole job. A queue sends only within the slots that
 * its worker was granted. Where there are too few for all, or there is a delay, each gets a time slice.
 */
#pragma once

#include "frontier/shared.h"
#include "request/scheduler.h"

struct pace {
    struct scheduler *scheduler;
    struct list shares;             /* of the queues that have or want slots */
    VEC(struct share *) urgent;     /* those whose request should not wait for the next regular sync */
    VEC(struct share *) requesting; /* in the order of their requests in the sync that is under way */
    size_t first_request;           /* where those begin in it */
    uint64_t requested_at;
    struct arena arena;
};

/* Installs itself as the scheduler's send gate. */
void pace_init(struct pace *pace, struct scheduler *scheduler);
void pace_release(struct pace *pace);

/* How many URLs the queue will need soon. More would be missed by other workers. */
size_t pace_prefetch_size(const struct pace *pace, const struct origin_queue *queue, unsigned workers);

enum requesters {
    REQUESTERS_URGENT,
    REQUESTERS_ALL,
    REQUESTERS_LEAVING, /* all, and they want nothing more */
};

void pace_request_slots(struct pace *pace, enum requesters requesters, struct sync *sync,
                        struct arena *arena);
void pace_take_grants(struct pace *pace, const struct sync *sync);
