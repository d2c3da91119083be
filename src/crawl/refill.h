/* Keeps a few leased URLs at hand for each origin. The rest of the queue stays in the frontier. */
#pragma once

#include "cluster/cluster.h"
#include "crawl/budget.h"

struct refill {
    struct origins *origins;
    struct batcher *batcher;
    const struct budget *budget;
    const struct cluster *cluster; /* or NULL */

    struct list low;       /* origins that need more URLs */
    size_t active_origins; /* those that have URLs at hand, or expect some */
    VEC(url_id) repeats;
    struct map repeated_once; /* by id */
};

void refill_release(struct refill *refill);

/* The frontier may have new work of this priority for the origin, or of a later one. */
void refill_expect_work(struct refill *refill, struct origin *origin, enum priority priority);
/* Some of the origin's URLs at hand have been requested, or have brought their links. */
void refill_check(struct refill *refill, struct origin *origin);
/* Has a finished URL fetched again, once all other work is done. */
void refill_repeat(struct refill *refill, url_id id);
/* The same, but only the first time in a run that it is called for that URL. */
void refill_repeat_once(struct refill *refill, url_id id);

/* These two add to the next batch: requests for leases, or for the origins that still have work. */
void refill_request_leases(struct refill *refill);
void refill_request_origins(struct refill *refill);
/* Call it after the batch's leases have become tasks. */
void refill_batch_served(struct refill *refill, const struct batch *batch);
