/* The search index's SQLite file, with our terms as its tokenizer. */
#pragma once

#include <sqlite3.h>

#include "base/arena.h"
#include "base/error.h"

enum {
    COLUMN_TITLE,
    COLUMN_BODY,
};

const char *search_database_path(struct arena *arena, const char *dir);
/* Close `*db` even if this fails. `*fts5` lasts as long. */
bool search_database_open(const char *path, bool may_create, sqlite3 **db, fts5_api **fts5);
bool search_database_prepare(sqlite3 *db, const char *sql, sqlite3_stmt **statement);
/* `text` must last until the statement is reset. */
void search_database_bind(sqlite3_stmt *statement, int index, str text);
