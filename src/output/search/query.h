/* Searches the index of a crawl's folder. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct search_hit {
    str url, title, snippet;
    str path; /* empty without a mirror */
};

typedef VEC(struct search_hit) search_hits;

/* Any text is a query: words and quoted phrases, all of which a hit has. The hits, best first, are in
 * `arena`. */
bool search_query(const char *dir, str query, size_t max_hits, struct arena *arena, search_hits *hits,
                  struct error *error);
