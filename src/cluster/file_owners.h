/*
 * Which worker looks after each mirrored file at the end of a run. A stored version has one owner. When the
 * owner changes, the old file must go, or merging the mirrors could put it over the new one.
 */
#pragma once

#include "frontier/shared.h"

/* A zeroed one is right for a crawl that is not shared. */
struct file_owners {
    VEC(uint8_t) by_number; /* enum relation */
};

/* Leaves a marker file in a --mirror-dir, by which other workers know that they write to the same folder. */
bool file_owners_mark_mirror(struct frontier *frontier, const struct output_settings *settings,
                             struct error *error);

bool file_owners_load(struct file_owners *file_owners, struct frontier *frontier,
                      const struct output_settings *settings, struct error *error);
void file_owners_release(struct file_owners *file_owners);

/* Whether this worker fixes the links of the entry's file, and prunes it. */
bool file_owners_is_ours(const struct file_owners *file_owners, const struct entry *entry);
/* Whether a file for the entry in this worker's mirror would be a leftover. */
bool file_owners_have_replaced(const struct file_owners *file_owners, const struct entry *entry);
