/* What the mirror's two files share. */
#pragma once

#include <stdatomic.h>

#include "output/leftovers.h"
#include "output/mirror.h"
#include "output/mirror_ledger.h"
#include "output/notice.h"

struct mirror {
    const struct output_dirs *dirs;
    int folder;
    struct buf drafts; /* the folder's path */
    struct leftovers leftovers;
    struct mirror_ledger ledger;
    atomic_ulong draft_count;
    atomic_bool has_notice[NOTICE_COUNT]; /* written in this run */
};

/* The members of the same names in `struct sink_type`. */
bool mirror_prepare(void *self, const struct capture *capture, struct sink_write **write,
                    struct error *error);
bool mirror_settle(void *self, struct sink_write *write, struct error *error);
void mirror_discard(struct sink_write *write);
