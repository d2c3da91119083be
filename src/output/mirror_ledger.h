/*
 * A --mirror-dir may hold the user's own files, and those of other crawls. Each crawl lists there the names
 * that it creates, so a file that is on no list is the user's, and must stay.
 */
#pragma once

#include <pthread.h>

#include "base/map.h"
#include "output/output_dirs.h"

struct mirror_ledger {
    const struct output_dirs *dirs; /* NULL if there is no ledger */
    struct buf path;                /* of this crawl's list */
    int fd;

    pthread_mutex_t mutex; /* for the rest */
    struct map offsets;    /* by the path of each list: how much of it has been read */
    struct map names;      /* the hash of each one in them */
};

/* `owner` tells this crawl from the others. Release it even if this fails. */
bool mirror_ledger_init(struct mirror_ledger *ledger, const struct output_dirs *dirs, uint64_t owner,
                        struct error *error);
void mirror_ledger_release(struct mirror_ledger *ledger);
/* Any thread. Call it before a file of this name is written. It fails if that would replace the user's. */
bool mirror_ledger_claim(struct mirror_ledger *ledger, str name, struct error *error);
