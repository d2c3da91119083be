#include "frontier/sqlite/tables.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

enum {
    APPLICATION_ID = 0x48504153, /* "HPAS" */
    BUSY_TIMEOUT_MS = 10000,
};

/* Links have their own table, so that rechecking a page does not rewrite them. */
static const char schema[] =
    "CREATE TABLE urls (id INTEGER PRIMARY KEY, href TEXT, claim BLOB, outcome BLOB);"
    "CREATE TABLE links (id INTEGER PRIMARY KEY, list BLOB);"
    "CREATE TABLE shelves (shelf INTEGER, name BLOB, value BLOB, PRIMARY KEY (shelf, name)) WITHOUT ROWID;";

enum statement {
    BEGIN,
    COMMIT,
    READ_URL,
    READ_URLS,
    READ_URLS_AND_LINKS,
    INSERT_URL,
    UPDATE_OUTCOME,
    UPDATE_OUTCOME_AND_DISCOVERY,
    WRITE_LINKS,
    READ_VALUE,
    WRITE_VALUE,
    STATEMENT_COUNT,
};

static const char *const statement_texts[STATEMENT_COUNT] = {
    [BEGIN] = "BEGIN IMMEDIATE",
    [COMMIT] = "COMMIT",
    [READ_URL] = "SELECT id, href, claim, outcome FROM urls WHERE id = ?1",
    [READ_URLS] = "SELECT id, href, claim, outcome FROM urls WHERE id BETWEEN ?1 AND ?2 ORDER BY id",
    [READ_URLS_AND_LINKS] = ("SELECT id, href, claim, outcome, list FROM urls LEFT JOIN links USING (id) "
                             "WHERE id BETWEEN ?1 AND ?2 ORDER BY id"),
    [INSERT_URL] = "INSERT INTO urls VALUES (?1, ?4, ?3, ?2)",
    [UPDATE_OUTCOME] = "UPDATE urls SET outcome = ?2 WHERE id = ?1",
    [UPDATE_OUTCOME_AND_DISCOVERY] = "UPDATE urls SET outcome = ?2, claim = ?3 WHERE id = ?1",
    /* SQLite leaves a page clean when a row is replaced by the same bytes. */
    [WRITE_LINKS] = "REPLACE INTO links VALUES (?1, ?2)",
    [READ_VALUE] = "SELECT value FROM shelves WHERE shelf = ?1 AND name = ?2",
    [WRITE_VALUE] = ("INSERT INTO shelves VALUES (?1, ?2, ?3) "
                     "ON CONFLICT (shelf, name) DO UPDATE SET value = ?3 WHERE value <> ?3"),
};

struct tables {
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    struct arena arena;
    const char *folder, *path;
    bool writes;
    bool needs_upgrade;   /* the next commit raises the format, along with the first records that have it */
    struct error failure; /* the first */
};

static bool remember_failure(struct tables *tables, const struct error *error)
{
    if (!tables->failure.fault)
        tables->failure = *error;
    return false;
}

bool tables_fail_damaged(struct tables *tables, struct error *error)
{
    error_format(error, FAULT_LOCAL,
                 "the crawl's state in %s is damaged; restore it from a backup, or remove the folder %s to "
                 "fetch everything again",
                 tables->path, tables->folder);
    return remember_failure(tables, error);
}

static int errno_for(const struct tables *tables, int code)
{
    if (code == SQLITE_FULL)
        return ENOSPC;
    if (code == SQLITE_READONLY || code == SQLITE_PERM)
        return EACCES;
    if (code != SQLITE_IOERR && code != SQLITE_CANTOPEN)
        return 0;
    /* SQLite does not record the cause of a failed commit. */
    int saved_errno = sqlite3_system_errno(tables->database);
    return saved_errno ? saved_errno : errno;
}

static bool fail(struct tables *tables, struct error *error)
{
    int code = sqlite3_errcode(tables->database);
    /* Our SQL is fixed, so a plain error means that the tables are not ours. */
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR || code == SQLITE_CONSTRAINT)
        return tables_fail_damaged(tables, error);
    errno = errno_for(tables, code);
    if (errno)
        error_format_errno(error, "cannot use the crawl's state in %s", tables->path);
    else
        error_format(error, FAULT_LOCAL, "cannot use the crawl's state in %s: %s%s", tables->path,
                     sqlite3_errmsg(tables->database),
                     code == SQLITE_BUSY ? "; close the other program that has it open" : "");
    return remember_failure(tables, error);
}

static bool execute(struct tables *tables, const char *sql, struct error *error)
{
    return sqlite3_exec(tables->database, sql, NULL, NULL, NULL) == SQLITE_OK || fail(tables, error);
}

static bool read_pragma(struct tables *tables, const char *sql, int *value, struct error *error)
{
    sqlite3_stmt *query = NULL;
    bool ok = (sqlite3_prepare_v2(tables->database, sql, -1, &query, NULL) == SQLITE_OK &&
               sqlite3_step(query) == SQLITE_ROW) ||
              fail(tables, error);
    *value = ok ? sqlite3_column_int(query, 0) : 0;
    sqlite3_finalize(query);
    return ok;
}

static bool fail_absent(const struct tables *tables, struct error *error)
{
    return fail_with(error, FAULT_USAGE,
                     "there is no crawl here (%s is missing); name the folder that a crawl was written to",
                     tables->path);
}

/* A reader in WAL mode must create files. Where it cannot, and there is no log, nobody is writing. */
static bool is_immutable(struct tables *tables)
{
    return (eaccess(tables->folder, W_OK) != 0 || eaccess(tables->path, W_OK) != 0) &&
           eaccess(arena_printf(&tables->arena, "%s-wal", tables->path), F_OK) != 0;
}

static bool connect_to(struct tables *tables, const char *path, int flags, struct error *error)
{
    struct buf uri = {0};
    buf_add(&uri, S("file:"));
    url_percent_encode(&uri, str_of(path), "");
    if (flags == SQLITE_OPEN_READONLY && is_immutable(tables))
        buf_add(&uri, S("?immutable=1"));
    int code = sqlite3_open_v2(buf_cstr(&uri), &tables->database,
                               flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    buf_release(&uri);
    sqlite3_busy_timeout(mem_checked(tables->database), BUSY_TIMEOUT_MS);
    return code == SQLITE_OK || fail(tables, error);
}

/* The file is renamed into place when complete, so an empty one can only be damaged. */
static bool create(struct tables *tables, struct error *error)
{
    const char *draft = arena_printf(&tables->arena, "%s.new", tables->path);
    const char *sql = arena_printf(
        &tables->arena,
        "PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; BEGIN; %s PRAGMA application_id = %d;"
        "PRAGMA user_version = %d; COMMIT; PRAGMA journal_mode = WAL",
        schema, APPLICATION_ID, STATE_FORMAT);
    unlink(draft);
    unlink(arena_printf(&tables->arena, "%s-wal", tables->path));
    bool ok = connect_to(tables, draft, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error) &&
              execute(tables, sql, error);
    sqlite3_close(tables->database);
    tables->database = NULL;
    return ok && (rename(draft, tables->path) == 0 || fail_errno(error, "cannot create %s", tables->path));
}

static bool open_file(struct tables *tables, bool writes, struct error *error)
{
    if (eaccess(arena_printf(&tables->arena, "%s/" WORKER_ID_FILE, tables->folder), F_OK) == 0)
        return fail_with(
            error, FAULT_USAGE,
            "%s belongs to a worker of a shared job; give its --state and --job, or use another folder",
            tables->folder);
    /* SQLite would open a file that cannot be written for reading, and leave a log that cannot be either. */
    if (eaccess(tables->path, writes ? R_OK | W_OK : R_OK) != 0) {
        if (errno != ENOENT && errno != ENOTDIR)
            return fail_errno(error, "cannot use the crawl's state in %s", tables->path);
        if (!(writes ? create(tables, error) : fail_absent(tables, error)))
            return false;
    }
    return connect_to(tables, tables->path, writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY, error);
}

static bool lacks_shared_memory(struct tables *tables)
{
    if (sqlite3_exec(tables->database, "PRAGMA user_version", NULL, NULL, NULL) == SQLITE_OK)
        return false;
    int code = sqlite3_extended_errcode(tables->database);
    return code == SQLITE_IOERR_SHMOPEN || code == SQLITE_IOERR_SHMMAP || code == SQLITE_IOERR_SHMSIZE ||
           code == SQLITE_IOERR_SHMLOCK;
}

/*
 * A write-ahead log needs memory that is mapped from a file, which some shared folders cannot give. An
 * exclusive connection does without, and leaves the file with a rollback journal, beside which readers can
 * work again.
 */
static bool suit_file_system(struct tables *tables, struct error *error)
{
    if (!lacks_shared_memory(tables))
        return true;
    sqlite3_close(tables->database);
    return connect_to(tables, tables->path, SQLITE_OPEN_READWRITE, error) &&
           execute(
               tables,
               "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE; PRAGMA locking_mode = NORMAL; "
               "PRAGMA user_version",
               error);
}

static bool check_format(struct tables *tables, struct error *error)
{
    int application = 0;
    int format = 0;
    if (!read_pragma(tables, "PRAGMA application_id", &application, error) ||
        !read_pragma(tables, "PRAGMA user_version", &format, error))
        return false;
    if (application == APPLICATION_ID && format > STATE_FORMAT)
        return fail_with(error, FAULT_LOCAL,
                         "%s was written by a newer release of hallpass (state format %d, and this one reads "
                         "%d); upgrade hallpass, or choose another folder with -o",
                         tables->path, format, STATE_FORMAT);
    tables->needs_upgrade = format < STATE_FORMAT;
    return (application == APPLICATION_ID && format > 0) || tables_fail_damaged(tables, error);
}

static bool prepare_statements(struct tables *tables, struct error *error)
{
    for (size_t i = 0; i < STATEMENT_COUNT; i++)
        if (sqlite3_prepare_v3(tables->database, statement_texts[i], -1, SQLITE_PREPARE_PERSISTENT,
                               &tables->statements[i], NULL) != SQLITE_OK)
            return fail(tables, error);
    return true;
}

/* A write-ahead log stays sound without a sync at each commit, and a rollback journal does not. */
static bool tune(struct tables *tables, struct error *error)
{
    int has_log = 0;
    return execute(tables,
                   "PRAGMA cache_size = -2000; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = OFF",
                   error) &&
           read_pragma(tables, "SELECT journal_mode = 'wal' FROM pragma_journal_mode", &has_log, error) &&
           execute(tables, has_log ? "PRAGMA synchronous = NORMAL" : "PRAGMA synchronous = FULL", error);
}

struct tables *tables_open(const char *folder, enum frontier_access access, struct error *error)
{
    struct tables *tables = mem_zeroed(1, sizeof *tables);
    tables->folder = arena_cstr(&tables->arena, str_of(folder));
    tables->path = arena_printf(&tables->arena, "%s/" STATE_FILE, folder);
    bool writes = tables->writes = access == FRONTIER_WRITE;
    if (open_file(tables, writes, error) && suit_file_system(tables, error) && check_format(tables, error) &&
        tune(tables, error) && prepare_statements(tables, error))
        return tables;
    tables_close(tables);
    return NULL;
}

void tables_close(struct tables *tables)
{
    for (size_t i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(tables->statements[i]);
    sqlite3_close(tables->database);
    arena_release(&tables->arena);
    free(tables);
}

static bool run(struct tables *tables, sqlite3_stmt *statement, struct error *error)
{
    bool ok = sqlite3_step(statement) == SQLITE_DONE || fail(tables, error);
    sqlite3_reset(statement);
    return ok;
}

static bool check_no_failure(const struct tables *tables, struct error *error)
{
    if (tables->failure.fault)
        *error = tables->failure;
    return !tables->failure.fault;
}

static bool begin(struct tables *tables, struct error *error)
{
    return check_no_failure(tables, error) &&
           (!sqlite3_get_autocommit(tables->database) || run(tables, tables->statements[BEGIN], error));
}

static bool run_in_transaction(struct tables *tables, sqlite3_stmt *statement, struct error *error)
{
    return begin(tables, error) && run(tables, statement, error);
}

bool tables_commit(struct tables *tables, struct error *error)
{
    if (tables->needs_upgrade &&
        !(begin(tables, error) &&
          execute(tables, arena_printf(&tables->arena, "PRAGMA user_version = %d", STATE_FORMAT), error)))
        return false;
    tables->needs_upgrade = false;
    return check_no_failure(tables, error) &&
           (sqlite3_get_autocommit(tables->database) || run(tables, tables->statements[COMMIT], error));
}

/* Without a write-ahead log the journal is closed by now, and the commit itself has synced. */
bool tables_sync(struct tables *tables, struct error *error)
{
    sqlite3_file *log = NULL;
    sqlite3_file_control(tables->database, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    if (!log || !log->pMethods || log->pMethods->xSync(log, SQLITE_SYNC_NORMAL) == SQLITE_OK)
        return true;
    error_format_errno(error, "cannot write the crawl's state in %s", tables->path);
    return remember_failure(tables, error);
}

static sqlite3_stmt *statement_for(struct tables *tables, enum statement which, uint64_t first_parameter)
{
    sqlite3_bind_int64(tables->statements[which], 1, (sqlite3_int64)first_parameter);
    return tables->statements[which];
}

static void bind_bytes(sqlite3_stmt *statement, int index, str bytes)
{
    sqlite3_bind_blob64(statement, index, bytes.ptr ? bytes.ptr : "", bytes.len, SQLITE_STATIC);
}

static str column_bytes(sqlite3_stmt *query, int index)
{
    const char *bytes = sqlite3_column_blob(query, index);
    return (str){bytes, (size_t)sqlite3_column_bytes(query, index)};
}

static struct packed_record current_row(sqlite3_stmt *query, bool with_links)
{
    const char *href = (const char *)sqlite3_column_text(query, 1);
    return (struct packed_record){
        .id = (url_id)sqlite3_column_int64(query, 0),
        .href = {href, (size_t)sqlite3_column_bytes(query, 1)},
        .discovery = column_bytes(query, 2),
        .outcome = column_bytes(query, 3),
        .links = with_links ? column_bytes(query, 4) : (str){0},
    };
}

bool tables_read_urls(struct tables *tables, url_id first, url_id last, bool with_links, row_visitor *visit,
                      void *context, struct error *error)
{
    enum statement which = with_links ? READ_URLS_AND_LINKS : first == last ? READ_URL : READ_URLS;
    sqlite3_stmt *query = statement_for(tables, which, first);
    if (which != READ_URL)
        sqlite3_bind_int64(query, 2, (sqlite3_int64)last);
    bool ok = !tables->writes || begin(tables, error); /* outside a transaction, each read takes locks */
    int code = SQLITE_DONE;
    while (ok && (code = sqlite3_step(query)) == SQLITE_ROW) {
        struct packed_record row = current_row(query, with_links);
        ok = visit(context, &row, error);
    }
    ok = ok && (code == SQLITE_DONE || fail(tables, error));
    sqlite3_reset(query);
    return ok;
}

bool tables_insert_url(struct tables *tables, const struct packed_record *row, struct error *error)
{
    sqlite3_stmt *insert = statement_for(tables, INSERT_URL, row->id);
    bind_bytes(insert, 2, row->outcome);
    bind_bytes(insert, 3, row->discovery);
    sqlite3_bind_text(insert, 4, row->href.ptr, (int)row->href.len, SQLITE_STATIC);
    return run_in_transaction(tables, insert, error);
}

static bool write_links(struct tables *tables, const struct packed_record *row, struct error *error)
{
    sqlite3_stmt *replace = statement_for(tables, WRITE_LINKS, row->id);
    bind_bytes(replace, 2, row->links);
    return run_in_transaction(tables, replace, error);
}

bool tables_update_url(struct tables *tables, const struct packed_record *row, struct error *error)
{
    sqlite3_stmt *update =
        statement_for(tables, row->discovery.ptr ? UPDATE_OUTCOME_AND_DISCOVERY : UPDATE_OUTCOME, row->id);
    bind_bytes(update, 2, row->outcome);
    if (row->discovery.ptr)
        bind_bytes(update, 3, row->discovery);
    return run_in_transaction(tables, update, error) && (!row->links.ptr || write_links(tables, row, error));
}

bool tables_read_value(struct tables *tables, enum kv_table kv_table, str name, struct buf *value,
                       struct error *error)
{
    sqlite3_stmt *query = statement_for(tables, READ_VALUE, kv_table);
    bind_bytes(query, 2, name);
    int code = sqlite3_step(query);
    if (code == SQLITE_ROW)
        buf_add(value, column_bytes(query, 0));
    bool ok = code == SQLITE_ROW || code == SQLITE_DONE || fail(tables, error);
    sqlite3_reset(query);
    return ok;
}

bool tables_write_value(struct tables *tables, enum kv_table kv_table, str name, str value,
                        struct error *error)
{
    sqlite3_stmt *upsert = statement_for(tables, WRITE_VALUE, kv_table);
    bind_bytes(upsert, 2, name);
    bind_bytes(upsert, 3, value);
    return run_in_transaction(tables, upsert, error);
}
