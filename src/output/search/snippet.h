/* The passage of a hit that shows why it was found. */
#pragma once

#include "output/search/database.h"

/* An auxiliary function for FTS5, whose own snippet() takes time quadratic in a page's matches. */
void snippet_function(const Fts5ExtensionApi *api, Fts5Context *row, sqlite3_context *result, int count,
                      sqlite3_value **arguments);
