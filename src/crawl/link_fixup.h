/*
 * Pages are rewritten while they are in memory, when the fate of many of their links is still a guess. This
 * corrects the wrong guesses, and reads only the files that hold one. It can be stopped and started again.
 */
#pragma once

#include "cluster/file_owners.h"
#include "crawl/seen_cache.h"
#include "output/output.h"
#include "scope/scope.h"

struct fate_row {
    uint8_t fate : 2, is_action : 1;
    uint8_t suffix;
};

struct redirect_row {
    url_id from, to;
};

/* Every URL's final fate, at two bytes each. A zeroed one is ready. */
struct fates {
    VEC(struct fate_row) by_id;
    VEC(struct redirect_row) redirects; /* by `from` */
};

/* Entries must come by id. One that comes again replaces what was known. */
void fates_note(struct fates *fates, const struct entry *entry, struct scope *scope);
void fates_release(struct fates *fates);

bool fix_mirror_links(struct frontier *frontier, struct output *output, const struct fates *fates,
                      const struct file_owners *file_owners, struct error *error);
