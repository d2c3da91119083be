/*
 * Learns which parameters of each route are volatile, so that further variants of a stored page are not
 * requested. It belongs to the network thread, and its memory is bounded. See docs/internals/aliases.md.
 */
#pragma once

#include "crawl/refill.h"
#include "crawl/task.h"

/* Zeroed but for `refill`, it is ready. */
struct variants {
    struct refill *refill;
    struct map parameters; /* by route and name */
    struct map families;   /* by the address without the parameters that may be volatile */
    VEC(struct scout) scouts;
    size_t spared_count;

    struct buf verdicts; /* a line for each, only ever appended to */
};

enum variant_step {
    VARIANT_REQUEST,
    VARIANT_WAIT,  /* for another variant's answer; variants_conclude() hands the task back */
    VARIANT_ALIAS, /* of `*page`, which lasts until the next call */
};

/* Just before the task's request. */
enum variant_step variants_judge(struct variants *variants, struct task *task, const struct url **page);
/* For a task that has its outcome. Returns the tasks that waited for it. */
struct list variants_conclude(struct variants *variants, struct task *task);
/* For a task whose outcome may come only after all others. Returns the tasks that waited for it. */
struct list variants_stop_waiting_for(struct variants *variants, struct task *task);

/* Takes the `verdicts` of an earlier run or of another worker. */
void variants_merge(struct variants *variants, str verdicts);
void variants_release(struct variants *variants);
