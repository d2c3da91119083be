/*
 * Brings the search index up to date, in one transaction. It is given every page, and touches those that
 * differ from what it holds, so it needs no record of changes and makes up for runs that it missed.
 */
#pragma once

#include "output/page_lines.h"

struct search_index;

/* Starts afresh if the file is missing, or is not what the last update left. */
struct search_index *search_index_begin(const struct output_dirs *dirs, struct error *error);
/* For each published page, by id. */
bool search_index_add(struct search_index *index, const struct entry *entry, const struct page_line *line,
                      struct error *error);
/* Removes the pages that were not given. */
bool search_index_commit(struct search_index *index, struct error *error);
void search_index_free(struct search_index *index);
