/* One URL as both back ends keep it: its href, its links, and two packed values that change separately. */
#pragma once

#include "model/entry.h"

struct record {
    struct entry entry;
    bool has_links; /* whether or not `entry.links` was read */
};

struct packed_record {
    url_id id;
    str href; /* followed by a NUL */
    str discovery, outcome, links;
};

void record_pack_discovery(struct buf *out, const struct discovery *discovery);
void record_pack_outcome(struct buf *out, const struct record *record, uint32_t run);

/*
 * The record points into `packed`'s bytes. An outcome from before `run` reads as due for its recheck, so
 * beginning an update rewrites nothing. Reads every state format, and ignores trailing fields that it does
 * not know. False if the bytes are damaged.
 */
bool record_unpack(const struct packed_record *packed, uint32_t run, struct record *record);
struct packed_record packed_record_copy(struct arena *arena, const struct packed_record *packed);

static inline enum pending_work pending_in_new_run(enum state state)
{
    return state == STATE_MENTIONED ? PENDING_NONE : PENDING_FETCH;
}
