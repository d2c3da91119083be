#include "output/search/query.h"

#include <errno.h>
#include <unictype.h>
#include <unistd.h>

#include "base/map.h"
#include "base/utf8.h"
#include "output/search/relevance.h"
#include "output/search/snippet.h"
#include "output/search/terms.h"

enum {
    MAX_QUERY = 4096 /* bytes */
};

/* --- The query as an FTS5 expression: nothing but strings, so that no word is an operator. --- */

static bool is_quote(uint32_t c)
{
    return c == '"' || c == 0x201C || c == 0x201D || c == 0x201E || c == 0xFF02;
}

static size_t count_quotes(str text)
{
    size_t count = 0;
    while (text.len)
        if (is_quote(utf8_next(&text)))
            count++;
    return count;
}

static void add_phrase(struct buf *out, str phrase)
{
    if (terms_hash(phrase))
        buf_printf(out, "\"%.*s\" ", STR_ARG(phrase));
}

static str expression_of(struct arena *arena, str query)
{
    struct buf out = {0};
    size_t quotes_left = count_quotes(query);
    bool is_quoted = false;
    const char *start = query.ptr;
    while (query.len) {
        const char *end = query.ptr;
        uint32_t c = utf8_next(&query);
        if (!is_quote(c) && (is_quoted || !uc_is_property_white_space(c)))
            continue;
        add_phrase(&out, str_between(start, end));
        start = query.ptr;
        if (is_quote(c))
            is_quoted = --quotes_left > 0 && !is_quoted;
    }
    add_phrase(&out, str_between(start, query.ptr));
    return arena_take_buf(arena, &out);
}

/* --- Running it. ?1 is the expression, ?2 the most hits, and ?3 the hash of the query's terms. --- */

/* The pages with that very title, then those with all of it in their title, then the others. */
static const char *const rankings[] = {
    "SELECT id FROM pages WHERE title_hash = ?3 ORDER BY length(url), id LIMIT ?2",
    "SELECT rowid FROM texts WHERE texts MATCH 'title: (' || ?1 || ')' ORDER BY " RELEVANCE_SQL
    " DESC, rowid LIMIT ?2",
    "SELECT rowid FROM texts WHERE texts MATCH ?1 ORDER BY " RELEVANCE_SQL " DESC, rowid LIMIT ?2",
};

static const char details_sql[] = "SELECT url, title, passage(texts), path FROM texts, pages "
                                  "WHERE texts MATCH ?1 AND texts.rowid = ?2 AND pages.id = ?2";

struct search {
    sqlite3 *db;
    sqlite3_stmt *details;
    str query, expression;
    size_t max_hits;
    struct map seen; /* a set of ids */
    struct arena *arena;
    search_hits *hits;
};

static str copy_column(struct search *search, int column)
{
    return arena_str(search->arena, str_of((const char *)sqlite3_column_text(search->details, column)));
}

static bool add_hit(struct search *search, int64_t id)
{
    struct map_slot *slot = map_put(&search->seen, BYTES_OF(id));
    if (slot->value)
        return true;
    slot->value = search;
    search_database_bind(search->details, 1, search->expression);
    sqlite3_bind_int64(search->details, 2, id);
    if (sqlite3_step(search->details) == SQLITE_ROW)
        VEC_PUSH_IN(search->arena, search->hits,
                    (struct search_hit){copy_column(search, 0), copy_column(search, 1),
                                        copy_column(search, 2), copy_column(search, 3)});
    return sqlite3_reset(search->details) == SQLITE_OK;
}

static bool add_ranking(struct search *search, const char *sql)
{
    sqlite3_stmt *ranking = NULL;
    if (!search_database_prepare(search->db, sql, &ranking))
        return false;
    search_database_bind(ranking, 1, search->expression);
    sqlite3_bind_int64(ranking, 2, (int64_t)search->max_hits);
    if (sqlite3_bind_parameter_count(ranking) == 3)
        sqlite3_bind_int64(ranking, 3, (int64_t)terms_hash(search->query));
    bool ok = true;
    while (ok && search->hits->count < search->max_hits && sqlite3_step(ranking) == SQLITE_ROW)
        ok = add_hit(search, sqlite3_column_int64(ranking, 0));
    return sqlite3_finalize(ranking) == SQLITE_OK && ok;
}

static bool run(struct search *search, const char *path)
{
    fts5_api *fts5 = NULL;
    bool ok = search_database_open(path, false, &search->db, &fts5) &&
              fts5->xCreateFunction(fts5, "passage", NULL, snippet_function, NULL) == SQLITE_OK &&
              fts5->xCreateFunction(fts5, "relevance", NULL, relevance_function, NULL) == SQLITE_OK &&
              sqlite3_exec(search->db, "BEGIN", NULL, NULL, NULL) == SQLITE_OK &&
              search_database_prepare(search->db, details_sql, &search->details);
    for (size_t i = 0; ok && search->expression.len && i < COUNT_OF(rankings); i++)
        ok = search->hits->count == search->max_hits || add_ranking(search, rankings[i]);
    return ok;
}

bool search_query(const char *dir, str query, size_t max_hits, struct arena *arena, search_hits *hits,
                  struct error *error)
{
    const char *path = search_database_path(arena, dir);
    if (query.len > MAX_QUERY)
        return fail_with(error, FAULT_USAGE, "the query has more than %d bytes; shorten it", MAX_QUERY);
    if (access(path, F_OK) != 0 && errno != EACCES)
        return fail_with(error, FAULT_USAGE, "%s has no search index; crawl into it with --format search",
                         dir);
    struct search search = {.query = query,
                            .expression = expression_of(arena, query),
                            .max_hits = max_hits,
                            .arena = arena,
                            .hits = hits};
    bool ok = run(&search, path) ||
              fail_with(error, FAULT_LOCAL,
                        "cannot read the search index %s: %s; the next crawl with --format search rebuilds a "
                        "damaged one",
                        path, sqlite3_errmsg(search.db));
    sqlite3_finalize(search.details);
    sqlite3_close(search.db);
    map_release(&search.seen);
    return ok;
}
