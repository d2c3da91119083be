/* Sorts byte strings in bounded memory: sorted runs go to a file, and are merged as they are read. */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct sorter;

/* The file at `path` is made if the items outgrow `memory` bytes, and removed with the sorter. */
struct sorter *sorter_new(const char *path, size_t memory);
void sorter_free(struct sorter *sorter);
bool sorter_add(struct sorter *sorter, str item, struct error *error);
/* Ends the adding. `*item` lasts until the next call, and has a NULL `ptr` after the last. */
bool sorter_next(struct sorter *sorter, str *item, struct error *error);
