#include "base/vec.h"

void *vec_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t old_size = *capacity * item_size;
    *capacity = MAX(2 * *capacity, 8);
    if (!arena)
        return mem_resize(items, *capacity, item_size);
    void *larger = arena_alloc(arena, *capacity * item_size);
    return old_size ? memcpy(larger, items, old_size) : larger;
}
