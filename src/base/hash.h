/* Fast hashes for tables and for telling content apart. Digests that others check are in codec.h. */
#pragma once

#include "base/str.h"

struct hash128 {
    uint64_t low, high;
};

uint64_t hash64(str bytes, uint64_t seed);
struct hash128 hash128(str bytes, uint64_t seed);

static inline bool hash128_eq(struct hash128 a, struct hash128 b)
{
    return a.low == b.low && a.high == b.high;
}
