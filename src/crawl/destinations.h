/*
 * Where most pages redirect, each to an address of its own, the site may have moved, or every one of those
 * addresses may show the same notice. A few of them are asked to tell which.
 */
#pragma once

#include "crawl/witness.h"

enum {
    DESTINATION_SAMPLES = 3
};

struct destinations {
    size_t count;
    struct witness asked[DESTINATION_SAMPLES];
    uint64_t sources[DESTINATION_SAMPLES]; /* the hash of the address that redirects to each */
    uint64_t
        unasked[DESTINATION_SAMPLES]; /* for one that may not be asked: what tells it from others, or 0 */
};

/* For a task whose revision is a redirect, while there are fewer than DESTINATION_SAMPLES. */
void destinations_add(struct destinations *destinations, const struct task *task);
bool destinations_are_known(const struct destinations *destinations);
/* Whether all show or lead to one page, lead back, fail, or lead out of the crawl to one place. */
bool destinations_are_alike(const struct destinations *destinations);
void destinations_release(struct destinations *destinations);
