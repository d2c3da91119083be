#include "base/hash.h"

/* Most keys are short, and calling the shared library would cost as much as hashing them. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash64(str bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.ptr, bytes.len, seed);
}

struct hash128 hash128(str bytes, uint64_t seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.ptr, bytes.len, seed);
    return (struct hash128){hash.low64, hash.high64};
}
