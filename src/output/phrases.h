/* Tells the text that a site repeats from each page's own, phrase by phrase: a line, a cell or a link's
 * label. */
#pragma once

#include "model/page_tree.h"

/* Takes the next phrase, which may be empty, and the markup that ends it. */
str phrase_take(str *markdown, bool *is_link);

/* Of the phrases in a stretch of Markdown. */
struct phrase_counts {
    uint32_t own_size; /* bytes that few other pages have; links count less */
    uint32_t size;     /* all bytes */
    uint32_t varying;  /* phrases outside links that are not the same, digits aside, on most pages */
    uint32_t numbers;  /* those that differ in their digits alone */
    uint32_t rare;     /* phrases, in links too, that most pages lack, digits and all */
    uint32_t constant_links;
    uint32_t links;
};

struct phrase_index;

/* The pages must outlast it. */
struct phrase_index *phrase_index_new(const struct page_tree *pages, size_t count);
void phrase_index_free(struct phrase_index *index);
/* Sets one of `counts` for each node of the page. `peers` has the number of pages with each node's path. */
void phrase_index_count(const struct phrase_index *index, size_t page, const uint32_t *peers,
                        struct phrase_counts *counts);
