/* Records to and from the table "urls". */
#include "frontier/postgres/worker.h"

enum {
    PAGE_ROWS = 1000
};

bool rows_read(struct worker *worker, int index, uint32_t run, struct arena *arena, struct row *row,
               struct error *error)
{
    const PGresult *rows = worker->connection.rows;
    struct packed_record packed = {
        .id = cell_number(rows, index, 0),
        .href = cell_bytes(rows, index, 2),
        .discovery = cell_bytes(rows, index, 3),
        .outcome = cell_bytes(rows, index, 4),
        .links = cell_bytes(rows, index, ROW_LINKS_COLUMN),
    };
    if (arena)
        packed = packed_record_copy(arena, &packed);
    *row = (struct row){.file_owner = (uint32_t)cell_number(rows, index, 1)};
    if (!record_unpack(&packed, run, &row->record))
        return job_fail_damaged(worker, error);
    row->record.entry.version.file_owner = row->file_owner == worker->id ? 0 : row->file_owner;
    row->stored_state = row->record.entry.state;
    row->stored_priority = entry_priority(&row->record.entry);
    row->stored_pending = row->record.entry.pending;
    return true;
}

static bool write_urls(struct worker *worker, const row_list *rows, struct error *error)
{
    static const char sql[] =
        "INSERT INTO urls SELECT * FROM unnest($1::int8[], $2::int8[], $3::int8[], $4::int8[], $5::text[],"
        "  $6::bytea[], $7::bytea[], $8::bytea[], $9::int8[]) "
        "ON CONFLICT (id) DO UPDATE SET holder = excluded.holder, state = excluded.state,"
        "  formats = excluded.formats, claim = excluded.claim, outcome = excluded.outcome,"
        "  links = coalesce(excluded.links, urls.links), priority = excluded.priority";
    struct parameters parameters = {0};
    struct buf *ids = parameters_add_array(&parameters, OF_INT8);
    struct buf *owners = parameters_add_array(&parameters, OF_INT8);
    struct buf *states = parameters_add_array(&parameters, OF_INT8);
    struct buf *formats = parameters_add_array(&parameters, OF_INT8);
    struct buf *hrefs = parameters_add_array(&parameters, OF_TEXT);
    struct buf *discoveries = parameters_add_array(&parameters, OF_BYTEA);
    struct buf *outcomes = parameters_add_array(&parameters, OF_BYTEA);
    struct buf *links = parameters_add_array(&parameters, OF_BYTEA);
    struct buf *priorities = parameters_add_array(&parameters, OF_INT8);
    struct buf packed = {0};
    VEC_EACH (each, rows) {
        const struct row *row = *each;
        const struct entry *entry = &row->record.entry;
        if (!row->is_changed)
            continue;
        array_add_number(ids, entry->id);
        array_add_number(owners, row->file_owner);
        array_add_number(states, entry->state);
        array_add_number(formats, entry->version.formats);
        packed.len = 0;
        record_pack_discovery(&packed, &entry->discovery);
        array_add_bytes(discoveries, buf_str(&packed));
        packed.len = 0;
        record_pack_outcome(&packed, &row->record, worker->tally.run.number);
        array_add_bytes(outcomes, buf_str(&packed));
        array_add_bytes(hrefs, row->is_new ? entry->url.href : S(""));
        array_add_bytes(links, entry->links);
        array_add_number(priorities, entry_priority(entry));
    }
    bool ok = !array_count(ids) || connection_query(&worker->connection, sql, &parameters, error);
    buf_release(&packed);
    parameters_release(&parameters);
    return ok;
}

static bool write_queue(struct worker *worker, const row_list *rows, struct error *error)
{
    struct parameters parameters = {0};
    struct buf *due = parameters_add_array(&parameters, OF_INT8);
    struct buf *origins = parameters_add_array(&parameters, OF_TEXT);
    struct buf *done = parameters_add_array(&parameters, OF_INT8);
    struct buf *due_again = parameters_add_array(&parameters, OF_INT8);
    struct buf *priorities = parameters_add_array(&parameters, OF_INT8);
    VEC_EACH (each, rows) {
        const struct row *row = *each;
        const struct entry *entry = &row->record.entry;
        bool is_due =
            entry->pending && (!row->stored_pending || entry_priority(entry) != row->stored_priority);
        if (!row->is_new && (is_due || (entry->pending && row->ends_lease)))
            leases_rewind(worker);
        if (row->ends_lease) {
            array_add_number(entry->pending ? due_again : done, entry->id);
        } else if (is_due) {
            array_add_number(due, entry->id);
            array_add_bytes(origins, url_origin(&entry->url));
            array_add_number(priorities, entry_priority(entry));
        }
    }
    bool ok =
        !(array_count(due) + array_count(done) + array_count(due_again)) ||
        connection_query(&worker->connection,
                         "WITH done AS (DELETE FROM queue WHERE id = ANY ($3::int8[])),"
                         "  again AS (UPDATE queue SET worker = 0, holder = 0 WHERE id = ANY ($4::int8[])) "
                         "INSERT INTO queue (id, origin, priority, holder)"
                         "  SELECT *, 0 FROM unnest($1::int8[], $2::text[], $5::int8[])"
                         "  ON CONFLICT (id) DO UPDATE SET priority = excluded.priority",
                         &parameters, error);
    parameters_release(&parameters);
    return ok;
}

bool rows_write(struct worker *worker, const row_list *rows, struct error *error)
{
    VEC_EACH (each, rows) {
        const struct row *row = *each;
        if (!row->is_new)
            tally_count(&worker->tally, row->stored_state, row->stored_pending, -1);
        tally_count(&worker->tally, row->record.entry.state, row->record.entry.pending, 1);
    }
    return write_urls(worker, rows, error) && write_queue(worker, rows, error) &&
           job_save_tally(worker, error);
}

bool rows_get(struct frontier *frontier, const url_id *ids, size_t count, struct arena *arena,
              struct entry *entries, struct error *error)
{
    struct worker *worker = worker_of(frontier);
    if (!job_refresh_run(worker, error))
        return false;
    struct parameters parameters = {0};
    struct buf *wanted = parameters_add_array(&parameters, OF_INT8);
    for (size_t i = 0; i < count; i++)
        array_add_number(wanted, ids[i]);
    bool ok = connection_ask(&worker->connection,
                             "SELECT " ROW_COLUMNS ", NULL::bytea, position "
                             "FROM unnest($1::int8[]) WITH ORDINALITY wanted (id, position)" WITH_THEIR_URLS,
                             &parameters, error);
    for (int i = 0; ok && i < PQntuples(worker->connection.rows); i++) {
        struct row row;
        ok = rows_read(worker, i, worker->run.number, arena, &row, error);
        entries[cell_number(worker->connection.rows, i, ROW_EXTRA_COLUMN) - 1] = row.record.entry;
    }
    return ok;
}

bool rows_read_page(struct frontier *frontier, url_id after, bool with_links, struct arena *arena,
                    entry_list *page, struct error *error)
{
    struct worker *worker = worker_of(frontier);
    if (!job_refresh_run(worker, error))
        return false;
    struct parameters parameters = {0};
    parameters_add_number(&parameters, after);
    parameters_add_number(&parameters, PAGE_ROWS);
    parameters_add_number(&parameters, with_links);
    bool ok = connection_ask(&worker->connection,
                             "SELECT " ROW_COLUMNS ", CASE WHEN $3::int8 = 1 THEN links END "
                             "FROM urls u WHERE id > $1::int8 ORDER BY id LIMIT $2::int8",
                             &parameters, error);
    for (int i = 0; ok && i < PQntuples(worker->connection.rows); i++) {
        struct row row;
        ok = rows_read(worker, i, worker->run.number, arena, &row, error);
        VEC_PUSH_IN(arena, page, row.record.entry);
    }
    return ok;
}

struct requirement {
    struct worker *worker;
    unsigned formats, stale;
    url_id after, last; /* of one page; `last` is 0 after the last page */
};

static bool require_of_page(void *context, struct error *error)
{
    struct requirement *requirement = context;
    struct worker *worker = requirement->worker;
    bool ok = job_lock(worker, error) &&
              connection_query_numbers(
                  &worker->connection,
                  "SELECT " ROW_COLUMNS ", NULL::bytea FROM urls u "
                  "WHERE id > $1::int8 AND holder = $2::int8 AND (formats & $4::int8 <> 0"
                  "  OR state = $5::int8 AND formats & $3::int8 <> $3) ORDER BY id LIMIT $6::int8",
                  error, requirement->after, worker->id, requirement->formats, requirement->stale,
                  STATE_STORED, PAGE_ROWS);
    struct arena arena = {0};
    row_list rows = {0};
    for (int i = 0; ok && i < PQntuples(worker->connection.rows); i++) {
        struct row *row = ARENA_NEW(&arena, struct row);
        ok = rows_read(worker, i, worker->tally.run.number, &arena, row, error);
        rules_require_formats(&row->record, requirement->formats, requirement->stale);
        row->is_changed = true;
        VEC_PUSH_IN(&arena, &rows, row);
    }
    requirement->last = rows.count ? (*VEC_LAST(&rows))->record.entry.id : 0;
    ok = ok && rows_write(worker, &rows, error);
    arena_release(&arena);
    return ok;
}

/* Formats are files in a DIR, so this concerns only the versions that this worker has stored. */
bool rows_require_formats(struct frontier *frontier, unsigned formats, unsigned stale, struct error *error)
{
    struct requirement requirement = {worker_of(frontier), .formats = formats, .stale = stale};
    do {
        requirement.after = requirement.last;
        if (!connection_persist(&requirement.worker->connection, require_of_page, &requirement, error))
            return false;
    } while (requirement.last);
    return true;
}
