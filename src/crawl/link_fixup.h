/*
 * Pages are rewritten while they are in memory, when the target_state of many of their links is still a
 * guess. This corrects the wrong guesses, and reads only the files that hold one. It can be stopped and
 * started again.
 */
#pragma once

#include "cluster/file_owners.h"
#include "crawl/seen_cache.h"
#include "output/output.h"
#include "scope/scope.h"

struct target_row {
    uint8_t target_state : 2, is_action : 1;
    uint8_t suffix;
};

struct redirect_row {
    url_id from, to;
};

/* Every URL's final target_state, at two bytes each. A zeroed one is ready. */
struct link_targets {
    VEC(struct target_row) by_id;
    VEC(struct redirect_row) redirects; /* by `from` */
};

/* Entries must come by id. One that comes again replaces what was known. */
void link_targets_add(struct link_targets *link_targets, const struct entry *entry,
                      const struct scope *scope);
void link_targets_release(struct link_targets *link_targets);

bool fix_mirror_links(struct frontier *frontier, struct output *output,
                      const struct link_targets *link_targets, const struct file_owners *file_owners,
                      struct error *error);
