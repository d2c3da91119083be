/*
 * Spares most regular expressions their search. A pattern's clue is the runs of three characters that every
 * match must hold; a subject's runs are noted once, and then each clue is a look at a bit or two.
 */
#pragma once

#include "base/arena.h"

struct clue;

struct trigrams {
    uint64_t bits[32];
};

/* For a valid PCRE2 pattern. NULL, which fits every subject, if it has syntax that is not known here. */
const struct clue *clue_of_pattern(struct arena *arena, str pattern);
void trigrams_init(struct trigrams *trigrams, str subject);
/* False only if the pattern cannot match. */
bool clue_fits(const struct clue *clue, const struct trigrams *trigrams);
