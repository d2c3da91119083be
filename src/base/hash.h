/* Fast hashes for tables and for telling content apart. Digests that others check are in codec.h. */
#pragma once

#include "base/str.h"

struct hash128 {
    uint64_t low, high;
};

uint64_t hash64(str bytes, uint64_t seed);
struct hash128 hash128(str bytes, uint64_t seed);

/* One hash of two, in this order. */
static inline uint64_t hash_join(uint64_t first, uint64_t second)
{
    uint64_t mixed = (first * 0x9E3779B97F4A7C15U + second + 1) * 0xD6E8FEB86659FD93U;
    return mixed ^ mixed >> 32;
}

static inline bool hash128_eq(struct hash128 a, struct hash128 b)
{
    return a.low == b.low && a.high == b.high;
}
