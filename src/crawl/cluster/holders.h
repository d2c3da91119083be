/*
 * Whose business each mirrored file is at the end of a run. A copy has one holder. When it passes to another
 * worker, the old file must go, or copying the mirrors together could put it over the new one.
 */
#pragma once

#include "frontier/crew.h"

/* A zeroed one is right for a crawl that is not shared. */
struct holders {
    VEC(uint8_t) by_number; /* enum kinship */
};

/* Leaves a sign in a --mirror-dir, by which other workers know that they write to the same folder. */
bool holders_sign_mirror(struct frontier *frontier, const struct output_settings *settings,
                         struct error *error);

bool holders_survey(struct holders *holders, struct frontier *frontier,
                    const struct output_settings *settings, struct error *error);
void holders_release(struct holders *holders);

/* Whether this worker mends and prunes the entry's file. */
bool holders_tend(const struct holders *holders, const struct entry *entry);
/* Whether a file for the entry in this worker's mirror would be a leftover. */
bool holders_have_replaced(const struct holders *holders, const struct entry *entry);
