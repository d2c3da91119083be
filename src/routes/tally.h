/* Counts by hash, in fixed memory. When it is full it forgets the least recent, which then count from 0. */
#pragma once

#include <stdint.h>

enum {
    TALLY_WAYS = 4,
    TALLY_BUCKETS = 1 << 18,
    MAX_TALLY = 15,
};

/* Zeroed, it is empty. */
struct tally_table {
    uint32_t cells[TALLY_BUCKETS][TALLY_WAYS]; /* a mark and a count; the latest first */
};

static inline void tally_prefetch(const struct tally_table *table, uint64_t hash)
{
    __builtin_prefetch(table->cells[hash % TALLY_BUCKETS]);
}

unsigned tally_get(const struct tally_table *table, uint64_t hash);
/* Returns the count before this one. */
unsigned tally_add(struct tally_table *table, uint64_t hash);
