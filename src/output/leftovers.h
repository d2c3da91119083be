/*
 * A new file is written into the mirror before its URL is committed, so a kill can leave one that the state
 * knows nothing of. Each name is therefore noted first, and a run that was resumed removes the unclaimed
 * ones.
 */
#pragma once

#include "base/map.h"
#include "output/output_dirs.h"

struct leftovers {
    const struct output_dirs *dirs;
    const char *path; /* of the notes; NULL while closed */
    int fd;
    bool may_exist;     /* an earlier process has left notes */
    struct map claimed; /* if so: the hash of each name that the state has */
    struct arena arena;
};

/* Release it even if this fails. */
bool leftovers_init(struct leftovers *leftovers, const struct output_dirs *dirs, struct error *error);
void leftovers_release(struct leftovers *leftovers);

/* Any thread. Call it before a file of this name is created in the mirror. */
bool leftovers_note(const struct leftovers *leftovers, struct buf *name, struct error *error);
/* At the finish: the first for each entry, and then the second. */
void leftovers_claim(struct leftovers *leftovers, const struct entry *entry);
bool leftovers_remove(struct leftovers *leftovers, struct error *error);
