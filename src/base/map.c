#include "base/map.h"

#include "base/codec.h"
#include "base/hash.h"

static struct map_slot *find(const struct map *map, str key)
{
    size_t mask = map->capacity - 1;
    size_t index = hash64(key, map->seed) & mask;
    while (map->slots[index].key.ptr && !str_eq(map->slots[index].key, key))
        index = (index + 1) & mask;
    return &map->slots[index];
}

static void grow(struct map *map)
{
    struct map old = *map;
    if (!old.capacity) /* servers choose many of the keys, and must not be able to make them collide */
        random_bytes(&map->seed, sizeof map->seed);
    map->capacity = MAX(2 * old.capacity, 16);
    map->slots = mem_zeroed(map->capacity, sizeof *map->slots);
    for (struct map_slot *slot = NULL; (slot = map_next(&old, slot));)
        *find(map, slot->key) = *slot;
    free(old.slots);
}

void *map_get(const struct map *map, str key)
{
    return map->count ? find(map, key)->value : NULL;
}

struct map_slot *map_put(struct map *map, str key)
{
    if (3 * map->count >= 2 * map->capacity)
        grow(map);
    struct map_slot *slot = find(map, key);
    if (!slot->key.ptr) {
        slot->key = arena_str(&map->keys, key);
        map->count++;
    }
    return slot;
}

struct map_slot *map_next(const struct map *map, const struct map_slot *slot)
{
    for (size_t i = slot ? (size_t)(slot - map->slots) + 1 : 0; i < map->capacity; i++)
        if (map->slots[i].key.ptr)
            return &map->slots[i];
    return NULL;
}

void map_release(struct map *map)
{
    free(map->slots);
    arena_release(&map->keys);
    *map = (struct map){0};
}
