/* A hash table from strings to pointers. It copies keys and forgets none. A zeroed map is empty and ready. */
#pragma once

#include "base/arena.h"

struct map_slot {
    str key; /* no `ptr` in an unused slot */
    void *value;
};

struct map {
    struct map_slot *slots;
    size_t count, capacity;
    uint64_t seed;
    struct arena keys;
};

/* NULL for an unknown key. */
void *map_get(const struct map *map, str key);
/* The key's slot, with a NULL value if it is new. It moves when another key is added. */
NEVER_NULL struct map_slot *map_put(struct map *map, str key);
/* The used slot after `slot`, or the first for NULL; in no particular order. NULL after the last. */
struct map_slot *map_next(const struct map *map, const struct map_slot *slot);
void map_release(struct map *map);
