/*
 * Completions and metadata must be committed together, and no transaction may stay open while the crawl goes
 * on. So they wait here for the commit, which can be sent again if the server goes away.
 */
#include "frontier/postgres/worker.h"

static void keep(struct outbox *outbox, entry_list *list, const struct entry *const *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct entry kept = *entries[i];
        kept.url = (struct url){0};
        str *texts[] = {&kept.reason.text, &kept.links, &kept.version.content_type, &kept.version.etag,
                        &kept.version.last_modified};
        for (size_t j = 0; j < COUNT_OF(texts); j++)
            if (texts[j]->ptr)
                *texts[j] = arena_str(&outbox->arena, *texts[j]);
        VEC_PUSH_IN(&outbox->arena, list, kept);
    }
}

bool outbox_complete(struct frontier *frontier, const struct entry *const *entries, size_t count,
                     struct error *error)
{
    (void)error;
    struct outbox *outbox = &worker_of(frontier)->outbox;
    keep(outbox, &outbox->completions, entries, count);
    return true;
}

bool outbox_amend(struct frontier *frontier, const struct entry *const *entries, size_t count,
                  struct error *error)
{
    (void)error;
    struct outbox *outbox = &worker_of(frontier)->outbox;
    keep(outbox, &outbox->amendments, entries, count);
    return true;
}

bool outbox_end_run(struct frontier *frontier, struct error *error)
{
    (void)error;
    worker_of(frontier)->outbox.ends_run = true;
    return true;
}

bool outbox_write_metadata(struct frontier *frontier, bool is_own, str name, str value, struct error *error)
{
    (void)error;
    struct outbox *outbox = &worker_of(frontier)->outbox;
    str *kept = ARENA_NEW(&outbox->arena, str);
    *kept = arena_str(&outbox->arena, value);
    map_put(&outbox->metadata[is_own ? METADATA_OWN : METADATA_JOB], name)->value = kept;
    return true;
}

bool outbox_replace_metadata(struct frontier *frontier, str name, str old, str value, struct error *error)
{
    struct parameters parameters = {0};
    parameters_add_bytes(&parameters, name);
    parameters_add_bytes(&parameters, value);
    parameters_add_bytes(&parameters, old);
    return connection_ask(&worker_of(frontier)->connection,
                          "INSERT INTO notes VALUES (0, $1::bytea, $2::bytea) ON CONFLICT (worker, name) "
                          "DO UPDATE SET value = excluded.value WHERE notes.value = $3::bytea",
                          &parameters, error);
}

bool outbox_read_metadata(struct frontier *frontier, bool is_own, str name, struct buf *value,
                          struct error *error)
{
    struct worker *worker = worker_of(frontier);
    const str *unsent = map_get(&worker->outbox.metadata[is_own ? METADATA_OWN : METADATA_JOB], name);
    if (unsent) {
        buf_add(value, *unsent);
        return true;
    }
    struct parameters parameters = {0};
    parameters_add_number(&parameters, is_own ? worker->id : 0);
    parameters_add_bytes(&parameters, name);
    bool ok = connection_ask(&worker->connection,
                             "SELECT value FROM notes WHERE worker = $1::int8 AND name = $2::bytea",
                             &parameters, error);
    if (ok && PQntuples(worker->connection.rows))
        buf_add(value, cell_bytes(worker->connection.rows, 0, 0));
    return ok;
}

void outbox_release(struct outbox *outbox)
{
    arena_release(&outbox->arena);
    map_release(&outbox->metadata[METADATA_JOB]);
    map_release(&outbox->metadata[METADATA_OWN]);
    *outbox = (struct outbox){0};
}

/* No row comes for a lease that was lost, or for an amendment to files that another worker now owns. */
static bool read_rows_for(struct worker *worker, const entry_list *entries, bool are_leased,
                          struct error *error)
{
#define WANTED_ROWS \
    "SELECT " ROW_COLUMNS ", NULL::bytea, position " \
    "FROM unnest($1::int8[], $2::int8[]) WITH ORDINALITY wanted (id, worker, position)" WITH_THEIR_URLS
    static const char leased[] =
        WANTED_ROWS "WHERE worker = (SELECT worker FROM queue WHERE id = wanted.id) ORDER BY u.id, position";
    static const char held[] = WANTED_ROWS "WHERE holder IN (0, worker) ORDER BY u.id, position";
    struct parameters parameters = {0};
    struct buf *ids = parameters_add_array(&parameters, OF_INT8);
    struct buf *workers = parameters_add_array(&parameters, OF_INT8);
    VEC_EACH (entry, entries) {
        array_add_number(ids, entry->id);
        array_add_number(workers,
                         are_leased || !entry->version.file_owner ? worker->id : entry->version.file_owner);
    }
    bool ok = connection_query(&worker->connection, are_leased ? leased : held, &parameters, error);
    parameters_release(&parameters);
    return ok;
}

static void apply(const struct worker *worker, struct row *row, const struct entry *done, bool is_leased)
{
    if (is_leased)
        rules_complete(&row->record, done);
    else
        rules_amend(&row->record, done);
    const struct stored_version *version = &row->record.entry.version;
    if (!version->file_owner)
        row->file_owner = version->formats || row->record.entry.state == STATE_STORED ? worker->id : 0;
    row->is_changed = true;
    row->ends_lease = is_leased;
}

static bool send_entries(struct worker *worker, const entry_list *entries, bool are_leased, size_t *sent,
                         struct error *error)
{
    if (!entries->count)
        return true;
    struct arena arena = {0};
    row_list rows = {0};
    bool ok = read_rows_for(worker, entries, are_leased, error);
    for (int i = 0; ok && i < PQntuples(worker->connection.rows); i++) {
        const struct entry *done =
            &entries->items[cell_number(worker->connection.rows, i, ROW_EXTRA_COLUMN) - 1];
        if (!rows.count || (*VEC_LAST(&rows))->record.entry.id != done->id) {
            VEC_PUSH_IN(&arena, &rows, ARENA_NEW(&arena, struct row));
            ok = rows_read(worker, i, worker->tally.run.number, &arena, *VEC_LAST(&rows), error);
        }
        apply(worker, *VEC_LAST(&rows), done, are_leased);
    }
    ok = ok && rows_write(worker, &rows, error);
    *sent = rows.count;
    arena_release(&arena);
    return ok;
}

static bool send_metadata(struct worker *worker, struct error *error)
{
    struct parameters parameters = {0};
    struct buf *owners = parameters_add_array(&parameters, OF_INT8);
    struct buf *names = parameters_add_array(&parameters, OF_BYTEA);
    struct buf *values = parameters_add_array(&parameters, OF_BYTEA);
    for (int kind = 0; kind < METADATA_KINDS; kind++) {
        for (struct map_slot *slot = NULL; (slot = map_next(&worker->outbox.metadata[kind], slot));) {
            array_add_number(owners, kind == METADATA_OWN ? worker->id : 0);
            array_add_bytes(names, slot->key);
            array_add_bytes(values, *(const str *)slot->value);
        }
    }
    bool ok = !array_count(names) ||
              connection_query(&worker->connection,
                               "INSERT INTO notes SELECT * FROM unnest($1::int8[], $2::bytea[], $3::bytea[]) "
                               "ON CONFLICT (worker, name) DO UPDATE SET value = excluded.value "
                               "WHERE notes.value <> excluded.value",
                               &parameters, error);
    parameters_release(&parameters);
    return ok;
}

static bool send_all(void *context, struct error *error)
{
    struct worker *worker = context;
    const struct outbox *outbox = &worker->outbox;
    size_t completed = 0;
    size_t amended = 0;
    if (!job_lock(worker, error) || !send_entries(worker, &outbox->completions, true, &completed, error) ||
        !send_entries(worker, &outbox->amendments, false, &amended, error) || !send_metadata(worker, error))
        return false;
    if (outbox->ends_run && worker->tally.run.number == worker->run.number) {
        worker->tally.run.is_finished = true;
        if (!job_save_tally(worker, error))
            return false;
    }
    return connection_query_numbers(&worker->connection,
                                    "UPDATE parts SET completed = completed + $2::int8,"
                                    "  is_finished = is_finished OR $3::int8 = 1 WHERE worker = $1::int8",
                                    error, worker->id, completed, outbox->ends_run);
}

bool outbox_commit(struct frontier *frontier, struct error *error)
{
    struct worker *worker = worker_of(frontier);
    struct outbox *outbox = &worker->outbox;
    bool is_empty = !outbox->completions.count && !outbox->amendments.count &&
                    !outbox->metadata[METADATA_JOB].count && !outbox->metadata[METADATA_OWN].count &&
                    !outbox->ends_run;
    if (!is_empty && !connection_persist(&worker->connection, send_all, worker, error))
        return false;
    VEC_EACH (entry, &outbox->completions)
        id_set_remove(&worker->leases, entry->id);
    outbox_release(outbox);
    return true;
}
