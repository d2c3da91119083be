/* Tells an endless loop of redirects from one that a cookie ends. */
#pragma once

#include "crawl/refill.h"
#include "crawl/seen_cache.h"

/* Notes that the task redirects to `target`. A new loop is tried once more before it counts as endless. */
bool redirects_are_endless(struct seen_cache *seen, struct refill *refill, const struct task *task,
                           const struct url *target);
/* For a resumed run: reads the redirects that it has met so far. */
bool redirects_load(struct seen_cache *seen, struct refill *refill, struct frontier *frontier,
                    struct error *error);
