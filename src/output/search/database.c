#include "output/search/database.h"

#include "output/search/terms.h"

enum {
    BUSY_MILLISECONDS = 60 * 1000
};

typedef int token_callback(void *context, int flags, const char *token, int length, int start, int end);

struct tokenizing {
    token_callback *callback;
    void *context;
    int result;
};

static bool pass_term(void *context, str term, size_t start, size_t end)
{
    struct tokenizing *tokenizing = context;
    tokenizing->result =
        tokenizing->callback(tokenizing->context, 0, term.ptr, (int)term.len, (int)start, (int)end);
    return tokenizing->result == SQLITE_OK;
}

static int tokenize(Fts5Tokenizer *tokenizer, void *context, int flags, const char *text, int length,
                    token_callback *callback)
{
    (void)tokenizer, (void)flags;
    struct tokenizing tokenizing = {callback, context, SQLITE_OK};
    terms_split((str){text, (size_t)length}, pass_term, &tokenizing);
    return tokenizing.result;
}

/* The tokenizer has no state, but FTS5 wants a pointer. */
static int create_tokenizer(void *context, const char **arguments, int count, Fts5Tokenizer **tokenizer)
{
    (void)arguments, (void)count;
    *tokenizer = context;
    return SQLITE_OK;
}

static void delete_tokenizer(Fts5Tokenizer *tokenizer)
{
    (void)tokenizer;
}

static bool find_fts5(sqlite3 *db, fts5_api **fts5)
{
    sqlite3_stmt *statement = NULL;
    *fts5 = NULL;
    if (!search_database_prepare(db, "SELECT fts5(?)", &statement))
        return false;
    sqlite3_bind_pointer(statement, 1, (void *)fts5, "fts5_api_ptr", NULL);
    sqlite3_step(statement);
    return sqlite3_finalize(statement) == SQLITE_OK && *fts5;
}

const char *search_database_path(struct arena *arena, const char *dir)
{
    /* SQLite would take a relative path that starts with "file:" for a URI. */
    return arena_printf(arena, "%s%s/.hallpass/search.sqlite",
                        str_starts(str_of(dir), S("file:")) ? "./" : "", dir);
}

bool search_database_open(const char *path, bool may_create, sqlite3 **db, fts5_api **fts5)
{
    fts5_tokenizer tokenizer = {create_tokenizer, delete_tokenizer, tokenize};
    /* A reader asks to write too, so that it can roll back what a killed run left. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (may_create ? SQLITE_OPEN_CREATE : 0);
    return sqlite3_open_v2(path, db, flags, NULL) == SQLITE_OK &&
           sqlite3_busy_timeout(*db, BUSY_MILLISECONDS) == SQLITE_OK && find_fts5(*db, fts5) &&
           (*fts5)->xCreateTokenizer(*fts5, "terms", *db, &tokenizer, NULL) == SQLITE_OK;
}

bool search_database_prepare(sqlite3 *db, const char *sql, sqlite3_stmt **statement)
{
    return sqlite3_prepare_v2(db, sql, -1, statement, NULL) == SQLITE_OK;
}

void search_database_bind(sqlite3_stmt *statement, int index, str text)
{
    sqlite3_bind_text64(statement, index, text.len ? text.ptr : "", text.len, SQLITE_STATIC, SQLITE_UTF8);
}
