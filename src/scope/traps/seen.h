/* A set of hashes in fixed memory. When it is full it forgets the oldest, which then look new again. */
#pragma once

#include "scope/traps/journal.h"

enum {
    SEEN_WAYS = 4,
    SEEN_BUCKETS = 1 << 18,
};

/* Zeroed, it is empty. */
struct seen {
    uint32_t marks[SEEN_BUCKETS][SEEN_WAYS]; /* the latest first */
    struct journal *journal;
    enum journal_event event;
};

/* One hash of two, in this order. */
static inline uint64_t seen_join(uint64_t first, uint64_t second)
{
    uint64_t mixed = (first * 0x9E3779B97F4A7C15U + second + 1) * 0xD6E8FEB86659FD93U;
    return mixed ^ mixed >> 32;
}

static inline void seen_prefetch(const struct seen *seen, uint64_t hash)
{
    __builtin_prefetch(seen->marks[hash % SEEN_BUCKETS]);
}

bool seen_has(const struct seen *seen, uint64_t hash);
/* True if it is new. */
bool seen_add(struct seen *seen, uint64_t hash);
