#include "frontier/postgres/id_set.h"

#include <search.h>

#include "frontier/postgres/wire.h"

static int compare(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    if (left == right)
        return 0;
    return left < right ? -1 : 1;
}

bool id_set_add(struct id_set *set, uint64_t id)
{
    if (tfind(&id, &set->tree, compare))
        return false;
    uint64_t *kept = mem_alloc(sizeof *kept);
    *kept = id;
    mem_checked(tsearch(kept, &set->tree, compare));
    return true;
}

void id_set_remove(struct id_set *set, uint64_t id)
{
    uint64_t **node = tfind(&id, &set->tree, compare);
    if (node) {
        uint64_t *kept = *node;
        tdelete(&id, &set->tree, compare);
        free(kept);
    }
}

static void list_node(const void *node, VISIT visit, void *array)
{
    if (visit == postorder || visit == leaf)
        array_add_number(array, **(uint64_t *const *)node);
}

void id_set_list(const struct id_set *set, struct buf *array)
{
    twalk_r(set->tree, list_node, array);
}

void id_set_release(struct id_set *set)
{
    tdestroy(set->tree, free);
    set->tree = NULL;
}
