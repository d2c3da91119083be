/* Where a leased URL is on its way. pipeline.c has the transitions. */
#pragma once

#include "model/entry.h"

enum task_state {
    TASK_LEASED,
    TASK_ADMIT,
    TASK_WAIT_ORIGIN,
    TASK_WAIT_FILTER,
    TASK_WAIT_LIMIT,
    TASK_WAIT_VARIANT,
    TASK_QUEUED,
    TASK_RETRY_WAIT,
    TASK_FETCH,
    TASK_PARSE,
    TASK_WAIT_MEMORY,
    TASK_PARSE_ALONE,
    TASK_RENDER,
    TASK_CONFIRM,
    TASK_JUDGE,
    TASK_RELINK,
    TASK_LINKS,
    TASK_WAIT_IDS,
    TASK_WRITE,
    TASK_COMMIT,
    TASK_QUARANTINE,  /* out of order, since it is no work: it may wait for all other URLs */
    TASK_WAIT_NOTICE, /* likewise */
    TASK_STOPPED,     /* the run is ending, and leaves the URL to the next */
    TASK_STATE_COUNT,
};

/* How many tasks are in each state. */
struct task_counts {
    unsigned in[TASK_STATE_COUNT];
    /* Of an origin only: those that have yet to be requested, and those that may soon bring links. */
    unsigned prefetched[PRIORITY_COUNT], unfinished[PRIORITY_COUNT];
};

static inline size_t tasks_between(const struct task_counts *counts, enum task_state first,
                                   enum task_state last)
{
    size_t sum = 0;
    for (unsigned state = first; state <= last; state++)
        sum += counts->in[state];
    return sum;
}

/* Those that have yet to be requested. */
static inline size_t tasks_prefetched(const struct task_counts *counts)
{
    return tasks_between(counts, TASK_LEASED, TASK_QUEUED);
}
