/* A record of each change to what `traps` knows, by which the workers of a job keep their copies alike. */
#pragma once

#include "base/codec.h"

enum journal_event {
    EVENT_REQUESTED,
    EVENT_READ,
    EVENT_CHARGE,
    EVENT_REFUND,
    EVENT_CUT,
    EVENT_TRAIL, /* as many bytes follow as its amount says */
};

struct journal {
    struct buf events;
    bool is_on;
};

/* `journal` may be NULL. False if nothing is being recorded. */
static inline bool journal_add(struct journal *journal, enum journal_event event, uint64_t key,
                               uint64_t amount)
{
    if (!journal || !journal->is_on)
        return false;
    varint_add(&journal->events, event);
    varint_add(&journal->events, key);
    varint_add(&journal->events, amount);
    return true;
}
