#include "output/search/index.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "output/markdown.h"
#include "output/search/database.h"
#include "output/search/relevance.h"
#include "output/search/terms.h"

enum {
    INDEX_VERSION = 2, /* raise it with any change to the tables or the terms */
    MAX_BODY = 256 << 20,
};

static const char schema[] =
    "CREATE TABLE pages(id INTEGER PRIMARY KEY, hash INTEGER, title_hash INTEGER, url TEXT, path TEXT);"
    "CREATE INDEX pages_by_title ON pages(title_hash);"
    "CREATE VIRTUAL TABLE texts USING fts5(title, body, tokenize=terms, columnsize=0);";

enum statement {
    INSERT_PAGE,
    INSERT_TEXT,
    DELETE_PAGE,
    DELETE_TEXT,
    LIST_PAGES,
    STATEMENT_COUNT,
};

static const char *const sql[STATEMENT_COUNT] = {
    [INSERT_PAGE] = "INSERT INTO pages VALUES(?, ?, ?, ?, ?)",
    [INSERT_TEXT] = "INSERT INTO texts(rowid, title, body) VALUES(?, ?, ?)",
    [DELETE_PAGE] = "DELETE FROM pages WHERE id = ?",
    [DELETE_TEXT] = "DELETE FROM texts WHERE rowid = ?",
    [LIST_PAGES] = "SELECT id, hash FROM pages ORDER BY id",
};

struct indexed_page {
    int64_t row_id, hash;
};

struct search_index {
    const struct output_dirs *dirs;
    const char *path, *checksum_path;
    sqlite3 *db;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    VEC(struct indexed_page) old; /* by id */
    size_t next_old;
    bool has_changed;
    struct buf title, body, file;
    struct arena arena;
};

static bool fail_index(const struct search_index *index, struct error *error)
{
    return fail_with(error, FAULT_LOCAL, "cannot update the search index %s: %s", index->path,
                     sqlite3_errmsg(index->db));
}

static bool execute(const struct search_index *index, const char *statements)
{
    return sqlite3_exec(index->db, statements, NULL, NULL, NULL) == SQLITE_OK;
}

/* --- The checksum. SQLite's own check does not look into FTS5's data, and FTS5's costs a rebuild. --- */

static bool compute_checksum(struct search_index *index, str *checksum, struct error *error)
{
    struct infile file = {0};
    uint64_t hash = INDEX_VERSION;
    if (!infile_open(&file, index->path, error))
        return false;
    bool ok = true;
    for (str piece; ok && !infile_is_done(&file);)
        if ((ok = infile_take(&file, MIN(file.end - file.offset, MIB), &piece, error)))
            hash = hash64(piece, hash);
    infile_close(&file);
    *checksum = str_of(arena_printf(&index->arena, "%016" PRIx64 "\n", hash));
    return ok;
}

static bool is_intact(struct search_index *index)
{
    struct buf stated = {0};
    struct error ignored;
    str checksum = {0};
    /* The first read rolls back what a killed run left. */
    bool ok = execute(index, "SELECT 1 FROM pages LIMIT 1") &&
              file_read(index->checksum_path, KIB, &stated, &ignored) &&
              compute_checksum(index, &checksum, &ignored) && str_eq(checksum, buf_str(&stated));
    buf_release(&stated);
    return ok;
}

/* --- Opening. --- */

static bool open_or_create(struct search_index *index)
{
    fts5_api *fts5 = NULL;
    if (search_database_open(index->path, false, &index->db, &fts5) && is_intact(index))
        return execute(index, "BEGIN");
    sqlite3_close(index->db);
    unlink(arena_printf(&index->arena, "%s-journal", index->path));
    unlink(index->path);
    index->has_changed = true;
    return search_database_open(index->path, true, &index->db, &fts5) && execute(index, "BEGIN") &&
           execute(index, schema);
}

static bool load(struct search_index *index)
{
    for (size_t i = 0; i < STATEMENT_COUNT; i++)
        if (!search_database_prepare(index->db, sql[i], &index->statements[i]))
            return false;
    sqlite3_stmt *list = index->statements[LIST_PAGES];
    while (sqlite3_step(list) == SQLITE_ROW)
        VEC_PUSH(&index->old,
                 (struct indexed_page){sqlite3_column_int64(list, 0), sqlite3_column_int64(list, 1)});
    return sqlite3_reset(list) == SQLITE_OK;
}

struct search_index *search_index_begin(const struct output_dirs *dirs, struct error *error)
{
    struct search_index *index = mem_zeroed(1, sizeof *index);
    index->dirs = dirs;
    index->path = search_database_path(&index->arena, dirs->dir);
    index->checksum_path = arena_printf(&index->arena, "%s.checksum", index->path);
    if ((open_or_create(index) && load(index)) || fail_index(index, error))
        return index;
    search_index_free(index);
    return NULL;
}

void search_index_free(struct search_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(index->statements[i]);
    sqlite3_close(index->db);
    VEC_RELEASE(&index->old);
    buf_release(&index->title);
    buf_release(&index->body);
    buf_release(&index->file);
    arena_release(&index->arena);
    free(index);
}

/* --- Updating. --- */

static bool run(struct search_index *index, enum statement which, int64_t id)
{
    sqlite3_stmt *statement = index->statements[which];
    index->has_changed = true;
    sqlite3_bind_int64(statement, 1, id);
    sqlite3_step(statement);
    return sqlite3_reset(statement) == SQLITE_OK;
}

static bool remove_old_through(struct search_index *index, int64_t last_id)
{
    while (index->next_old < index->old.count &&
           relevance_page_id(index->old.items[index->next_old].row_id) <= last_id) {
        int64_t id = index->old.items[index->next_old++].row_id;
        if (!run(index, DELETE_PAGE, id) || !run(index, DELETE_TEXT, id))
            return false;
    }
    return true;
}

/* A file whose text cannot be read is still found by its name. */
static str title_of(struct search_index *index, const struct entry *entry, const struct page_line *line)
{
    if (line->has_text)
        return line->title;
    if (entry->version.name.len)
        return entry->version.name;
    index->title.len = 0;
    url_percent_decode(&index->title, str_skip(url_path(&entry->url), url_directory(&entry->url).len));
    return buf_str(&index->title);
}

static void add_to_body(struct search_index *index, str markdown)
{
    for (struct markdown_reader reader = {.rest = markdown}; markdown_next_line(&reader);)
        markdown_add_line(&index->body, &reader);
}

static bool insert(struct search_index *index, const struct entry *entry, const struct page_line *line,
                   str title, int64_t hash)
{
    sqlite3_stmt *page = index->statements[INSERT_PAGE], *text = index->statements[INSERT_TEXT];
    index->body.len = 0;
    add_to_body(index, line->markdown);
    add_to_body(index, line->comments);
    sqlite3_bind_int64(page, 2, hash);
    sqlite3_bind_int64(page, 3, (int64_t)terms_hash(title));
    search_database_bind(page, 4, entry->url.href);
    search_database_bind(page, 5, buf_str(&index->file));
    search_database_bind(text, 2, title);
    search_database_bind(text, 3, str_head(buf_str(&index->body), MAX_BODY));
    int64_t row_id = relevance_row_id((int64_t)entry->id, index->body.len);
    return run(index, INSERT_PAGE, row_id) && run(index, INSERT_TEXT, row_id);
}

bool search_index_add(struct search_index *index, const struct entry *entry, const struct page_line *line,
                      struct error *error)
{
    int64_t id = (int64_t)entry->id;
    index->file.len = 0;
    if (entry->version.formats & FORMAT_MIRROR)
        output_dirs_add_path(index->dirs, entry, &index->file);
    str title = title_of(index, entry, line);
    const str parts[] = {entry->url.href, buf_str(&index->file), title, line->markdown, line->comments};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash64(parts[i], hash);
    if (!remove_old_through(index, id - 1))
        return fail_index(index, error);
    const struct indexed_page *old =
        index->next_old < index->old.count ? &index->old.items[index->next_old] : NULL;
    if (old && relevance_page_id(old->row_id) == id && old->hash == (int64_t)hash) {
        index->next_old++;
        return true;
    }
    return (remove_old_through(index, id) && insert(index, entry, line, title, (int64_t)hash)) ||
           fail_index(index, error);
}

bool search_index_commit(struct search_index *index, struct error *error)
{
    str checksum = {0};
    if (!remove_old_through(index, INT64_MAX) || !execute(index, "COMMIT"))
        return fail_index(index, error);
    return !index->has_changed || (compute_checksum(index, &checksum, error) &&
                                   file_replace(index->checksum_path, checksum, 0666, error));
}
