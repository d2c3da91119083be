/* The markup that a script writes into its page, and the playlist that it hands to a player. */
#pragma once

#include "extract/links.h"
#include "extract/script/outline.h"

/* The outline is of a script element or file, which has given the references from `start` on already. */
void add_written_references(struct references *references, const struct outline *outline, size_t start);
