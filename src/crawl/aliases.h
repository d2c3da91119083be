/*
 * At the end of a run, makes one entry of each page that is stored under several addresses. The others become
 * redirects to it, and lose their files. See docs/internals/aliases.md.
 */
#pragma once

#include "cluster/file_owners.h"
#include "crawl/state.h"

/* Zeroed, it is empty and ready. */
struct aliases {
    VEC(struct alias) list; /* by the page that each stands for */
};

/* Commits what it changes, and brings the state's tally up to date. */
bool aliases_merge(struct aliases *aliases, struct crawl_state *state, const struct file_owners *file_owners,
                   struct error *error);
/* Appends the page's other addresses, with a space after each. */
bool aliases_list(const struct aliases *aliases, struct frontier *frontier, url_id page, struct buf *out,
                  struct error *error);
void aliases_release(struct aliases *aliases);
