/*
 * Whose business each mirrored file is at the end of a run. A copy has one holder. When it passes to another
 * worker, the old file must go, or copying the mirrors together could put it over the new one.
 */
#pragma once

#include "frontier/shared.h"

/* A zeroed one is right for a crawl that is not shared. */
struct file_owners {
    VEC(uint8_t) by_number; /* enum kinship */
};

/* Leaves a sign in a --mirror-dir, by which other workers know that they write to the same folder. */
bool file_owners_sign_mirror(struct frontier *frontier, const struct output_settings *settings,
                             struct error *error);

bool file_owners_survey(struct file_owners *file_owners, struct frontier *frontier,
                        const struct output_settings *settings, struct error *error);
void file_owners_release(struct file_owners *file_owners);

/* Whether this worker mends and prunes the entry's file. */
bool file_owners_tend(const struct file_owners *file_owners, const struct entry *entry);
/* Whether a file for the entry in this worker's mirror would be a leftover. */
bool file_owners_have_replaced(const struct file_owners *file_owners, const struct entry *entry);
