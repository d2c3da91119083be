/* Redirects: the loops that a cookie ends, and the start URLs that they move. */
#pragma once

#include "crawl/refill.h"
#include "crawl/roots.h"
#include "crawl/seen_cache.h"

/* Notes that the task redirects to `target`. A new loop is tried again before it counts as endless. */
bool redirects_are_endless(struct seen_cache *seen, struct refill *refill, const struct task *task,
                           const struct url *target);
/* For a resumed run: reads the redirects that it has met so far. */
bool redirects_load(struct seen_cache *seen, struct refill *refill, struct frontier *frontier,
                    struct error *error);

/* Lets a redirect leave the start URL's directory, if its target names the way back. */
void redirects_admit_detour(struct roots *roots, const struct task *task, const struct url *target);
/* If redirects have led to the task's page and it refreshes to where they began, that is asked once more. */
void redirects_return_by_refresh(struct seen_cache *seen, struct refill *refill, const struct task *task);

/* Lets a start URL go where it redirects. True if the target is a start URL in its place, on an alias origin.
 */
bool redirects_move_start(struct roots *roots, const struct task *task, const struct url *target);
/* A start URL's redirects have ended at the task's page, or at where that refreshes to. */
void redirects_settle_start(struct roots *roots, struct refill *refill, const struct task *task);
/* A sitemap's URL was refused by the directory rule. It is judged again if a start URL moves. */
void redirects_note_outsider(struct roots *roots, struct refill *refill, url_id id);
