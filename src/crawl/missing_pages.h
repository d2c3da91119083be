/*
 * Many sites answer 200 for a page that no longer exists. When an update finds a short page reworded, its
 * route is asked once for a made-up id, and a page that says the same is gone. See docs/internals/text.md.
 */
#pragma once

#include "crawl/admission.h"

struct task;

/* Set the first block, and zero the rest. */
struct missing_pages {
    const struct admission *admission;
    void (*resume)(struct task *task);

    struct map routes; /* by their hash */
    size_t questions;
    struct list waiting;
};

/* For each confirmed answer. True if the task must go to missing_pages_wait() before it is judged. */
bool missing_pages_suspect(struct missing_pages *missing, struct task *task);
/* Sets the attempt's `is_missing`, and then calls `resume` from missing_pages_poll(). */
void missing_pages_wait(struct missing_pages *missing, struct task *task);
/* Call it in each turn of the loop. */
void missing_pages_poll(struct missing_pages *missing);
void missing_pages_release(struct missing_pages *missing);
