/*
 * BM25. FTS5's own bm25() looks each match's length up in a table, which is most of the time that a common
 * word takes. Here a row's id ends in the logarithm of its length.
 */
#pragma once

#include "output/search/database.h"

/* Rows are in the order of their pages' ids. */
int64_t relevance_row_id(int64_t page_id, size_t length);
int64_t relevance_page_id(int64_t row_id);

/* The SQL for a match's relevance. The typical length is that of a sample, in the order of a hash. */
#define RELEVANCE_SQL \
    "relevance(texts, (SELECT avg(id % 256) FROM (SELECT id FROM pages ORDER BY title_hash LIMIT 1000)))"

void relevance_function(const Fts5ExtensionApi *api, Fts5Context *row, sqlite3_context *result, int count,
                        sqlite3_value **arguments);
