/* Adding URLs. A first look-up without the lock answers the requests that change nothing. */
#include <endian.h>

#include "frontier/postgres/worker.h"

struct url_digest {
    uint64_t halves[2];
};

struct addition_batch {
    struct worker *worker;
    VEC(struct add_request *) additions; /* that are not answered yet */

    /* For one look-up in the tables. */
    struct arena arena;
    struct map by_href;
    row_list rows; /* one for each distinct URL; an unknown one has no id */
    struct row **row_of_addition;
};

static void add_key(struct buf *array, const struct worker *worker, str href)
{
    struct hash128 hash = hash128(href, worker->seed);
    struct url_digest key = {{htobe64(hash.high), htobe64(hash.low)}};
    array_add_bytes(array, BYTES_OF(key));
}

static void forget_rows(struct addition_batch *batch)
{
    arena_release(&batch->arena);
    map_release(&batch->by_href);
    batch->rows = (row_list){0};
}

static bool look_up(struct addition_batch *batch, uint32_t run, struct error *error)
{
    struct worker *worker = batch->worker;
    struct parameters parameters = {0};
    struct buf *keys = parameters_add_array(&parameters, OF_BYTEA);
    forget_rows(batch);
    batch->row_of_addition =
        arena_zeroed(&batch->arena, batch->additions.count, sizeof *batch->row_of_addition);
    for (size_t i = 0; i < batch->additions.count; i++) {
        struct map_slot *slot = map_put(&batch->by_href, batch->additions.items[i]->url.href);
        if (!slot->value) {
            slot->value = ARENA_NEW(&batch->arena, struct row);
            VEC_PUSH_IN(&batch->arena, &batch->rows, slot->value);
            add_key(keys, worker, slot->key);
        }
        batch->row_of_addition[i] = slot->value;
    }
    bool ok =
        connection_query(&worker->connection,
                         "SELECT " ROW_COLUMNS ", NULL::bytea, position "
                         "FROM unnest($1::bytea[]) WITH ORDINALITY added (key, position) CROSS JOIN LATERAL"
                         "  (SELECT id FROM keys WHERE key = added.key LIMIT 1) wanted" WITH_THEIR_URLS,
                         &parameters, error);
    for (int i = 0; ok && i < PQntuples(worker->connection.rows); i++) {
        struct row *row = batch->rows.items[cell_number(worker->connection.rows, i, ROW_EXTRA_COLUMN) - 1];
        ok = rows_read(worker, i, run, &batch->arena, row, error);
    }
    parameters_release(&parameters);
    return ok;
}

static bool answer_if_seen(struct add_request *addition, const struct row *row)
{
    struct seen_url seen = seen_from_entry(&row->record.entry);
    return seen.id && rules_answer_if_seen(addition, &seen);
}

static bool answer_unchanged(void *context, struct error *error)
{
    struct addition_batch *batch = context;
    if (!look_up(batch, batch->worker->run.number, error))
        return false;
    size_t left = 0;
    for (size_t i = 0; i < batch->additions.count; i++) {
        /* Once a request is left for the locked pass, so are later ones for its URL, which depend on it. */
        struct row *row = batch->row_of_addition[i];
        row->is_changed = row->is_changed || !answer_if_seen(batch->additions.items[i], row);
        if (row->is_changed)
            batch->additions.items[left++] = batch->additions.items[i];
    }
    batch->additions.count = left;
    return true;
}

static bool write_keys(struct addition_batch *batch, struct error *error)
{
    struct parameters parameters = {0};
    struct buf *keys = parameters_add_array(&parameters, OF_BYTEA);
    struct buf *ids = parameters_add_array(&parameters, OF_INT8);
    VEC_EACH (row, &batch->rows) {
        if ((*row)->is_new) {
            add_key(keys, batch->worker, (*row)->record.entry.url.href);
            array_add_number(ids, (*row)->record.entry.id);
        }
    }
    bool ok = !array_count(ids) ||
              connection_query(&batch->worker->connection,
                               "INSERT INTO keys SELECT * FROM unnest($1::bytea[], $2::int8[])", &parameters,
                               error);
    parameters_release(&parameters);
    return ok;
}

static bool apply_changes(void *context, struct error *error)
{
    struct addition_batch *batch = context;
    struct worker *worker = batch->worker;
    if (!job_lock(worker, error) || !look_up(batch, worker->tally.run.number, error))
        return false;
    url_id last_id = tally_total(&worker->tally);
    for (size_t i = 0; i < batch->additions.count; i++) {
        struct add_request *addition = batch->additions.items[i];
        struct row *row = batch->row_of_addition[i];
        if (!row->record.entry.id) {
            row->record = rules_accept(addition, ++last_id);
            row->is_new = row->is_changed = true;
        } else if (!answer_if_seen(addition, row)) {
            rules_improve(addition, &row->record);
            row->is_changed = true;
        }
    }
    return write_keys(batch, error) && rows_write(worker, &batch->rows, error);
}

bool additions_add(struct frontier *frontier, struct add_request *const *additions, size_t count,
                   struct error *error)
{
    struct addition_batch batch = {.worker = worker_of(frontier)};
    struct connection *connection = &batch.worker->connection;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&batch.additions, additions[i]);
    bool ok = connection_persist(connection, answer_unchanged, &batch, error) &&
              (!batch.additions.count || connection_persist(connection, apply_changes, &batch, error));
    forget_rows(&batch);
    VEC_RELEASE(&batch.additions);
    return ok;
}
