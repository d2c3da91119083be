#include "crawl/summary.h"

enum {
    MAX_GROUPS = 10000
};

void grouping_count(struct grouping *grouping, str name, str example)
{
    struct map *map = &grouping->by_name;
    struct group *group = map_get(map, name);
    if (!group && map->count < MAX_GROUPS) {
        group = map_put(map, name)->value = ARENA_NEW(&map->keys, struct group);
        group->example = arena_str(&map->keys, example);
    }
    if (group)
        group->count++;
}

static int larger_first(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : str_compare(a->name, b->name);
}

void grouping_finish(struct grouping *grouping, struct arena *arena, group_list *groups)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&grouping->by_name, slot));) {
        const struct group *group = slot->value;
        VEC_PUSH_IN(
            arena, groups,
            (struct group){arena_str(arena, slot->key), arena_str(arena, group->example), group->count});
    }
    if (groups->count)
        qsort(groups->items, groups->count, sizeof *groups->items, larger_first);
    map_release(&grouping->by_name);
}

void summary_release(struct summary *summary)
{
    arena_release(&summary->arena);
}
