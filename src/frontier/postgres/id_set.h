/* A set of ids, on tsearch(). A zeroed set is empty and ready. */
#pragma once

#include "base/buf.h"

struct id_set {
    void *tree;
};

/* False if it was there already. */
bool id_set_add(struct id_set *set, uint64_t id);
void id_set_remove(struct id_set *set, uint64_t id);
/* Adds them all to an array of wire.h. */
void id_set_list(const struct id_set *set, struct buf *array);
void id_set_release(struct id_set *set);
