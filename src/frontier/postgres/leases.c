/* Taking URLs from the queue, and taking them over from workers that have fallen silent. */
#include "frontier/postgres/worker.h"

/*
 * Until the next vacuum, leased URLs leave dead entries at the old end of the index. So a lease goes on where
 * the last one ended, and starts over only now and then.
 */
static url_id *bookmark_of(struct worker *worker, const struct lease_request *request)
{
    struct map_slot *slot = map_put(&worker->bookmarks, request->origin);
    if (!slot->value)
        slot->value = arena_zeroed(&worker->bookmarks.keys, PRIORITY_COUNT, sizeof(url_id));
    return (url_id *)slot->value + request->priority;
}

void leases_rewind(struct worker *worker)
{
    map_release(&worker->bookmarks);
}

/* A lease whose answer was lost with the connection would otherwise stay with this worker for good. */
static bool release_unreceived_leases(struct worker *worker, struct error *error)
{
    struct connection *connection = &worker->connection;
    if (worker->losses_handled == connection->losses)
        return true;
    struct parameters parameters = {0};
    parameters_add_number(&parameters, worker->id);
    id_set_list(&worker->leases, parameters_add_array(&parameters, OF_INT8));
    bool ok =
        job_lock(worker, error) &&
        connection_query(
            connection,
            "UPDATE queue SET worker = 0 WHERE worker > 0 AND worker = $1::int8 AND id <> ALL ($2::int8[])",
            &parameters, error) &&
        connection_script(connection, "COMMIT", error);
    if (ok)
        worker->losses_handled = connection->losses;
    parameters_release(&parameters);
    return ok;
}

#define IS_GONE "id <> $1::int8 AND " IS_SILENT
#define IS_OVERDUE IS_GONE " AND is_awaited AND (SELECT run_began_at FROM job) < now() - " SILENCE_LIMIT
#define LOST_LEASES "worker > 0 AND worker = ANY (ARRAY(SELECT id FROM workers WHERE " IS_GONE "))"

static bool take_over(void *context, struct error *error)
{
    static const char look[] =
        "SELECT FROM queue WHERE " LOST_LEASES " UNION ALL SELECT FROM workers WHERE " IS_OVERDUE;
    static const char end_leases[] = "UPDATE queue SET worker = 0, holder = 0 WHERE " LOST_LEASES;
    static const char stop_waiting[] =
        "WITH gone AS (UPDATE workers SET is_awaited = false WHERE " IS_OVERDUE " RETURNING id) "
        "UPDATE queue SET holder = 0 WHERE EXISTS (TABLE gone) AND holder = ANY (ARRAY(TABLE gone))";
    struct worker *worker = context;
    struct connection *connection = &worker->connection;
    if (!connection_query_numbers(connection, look, error, worker->id))
        return false;
    return !PQntuples(connection->rows) ||
           (job_lock(worker, error) && connection_query_numbers(connection, end_leases, error, worker->id) &&
            connection_query_numbers(connection, stop_waiting, error, worker->id));
}

static bool sweep(struct worker *worker, struct error *error)
{
    time_t now = time(NULL);
    if (!worker->id || now == worker->swept_at)
        return true;
    worker->swept_at = now;
    leases_rewind(worker);
    return connection_persist(&worker->connection, take_over, worker, error);
}

bool leases_list_origins(struct frontier *frontier, origin_visitor *visit, void *context, struct error *error)
{
    /* It hops from origin to origin in the index, and so reads one URL of each: the newest. */
    static const char sql[] =
        "WITH RECURSIVE due (origin) AS (SELECT max(origin) FROM queue WHERE worker = 0 UNION ALL"
        "  SELECT (SELECT max(origin) FROM queue WHERE worker = 0 AND origin < due.origin)"
        "  FROM due WHERE origin IS NOT NULL) "
        "SELECT origin FROM due WHERE origin IS NOT NULL";
    struct worker *worker = worker_of(frontier);
    if (!sweep(worker, error) || !connection_ask(&worker->connection, sql, NULL, error))
        return false;
    for (int i = 0; i < PQntuples(worker->connection.rows); i++)
        visit(context, cell_bytes(worker->connection.rows, i, 0));
    return true;
}

struct leasing {
    struct worker *worker;
    struct parameters parameters;
};

static bool lease_rows(void *context, struct error *error)
{
    /* Its own URLs go first. A worker whose run is over gets none of the next. */
    static const char sql[] =
        "WITH wanted AS MATERIALIZED (SELECT id, position"
        "  FROM unnest($3::text[], $4::int8[], $5::int8[], $6::int8[]) WITH ORDINALITY"
        "  request (origin, max_count, after, priority, position),"
        "  LATERAL (SELECT id FROM unnest(ARRAY[$1::int8, 0]) kept_for, LATERAL (SELECT id FROM queue"
        "    WHERE worker = 0 AND origin = request.origin AND holder = kept_for"
        "    AND priority = request.priority AND id + 0 > after"
        "    ORDER BY id + 0 LIMIT max_count FOR UPDATE SKIP LOCKED) free LIMIT max_count) oldest"
        "  WHERE $2::int8 = (SELECT max(run) FROM parts)), "
        "leased AS (UPDATE queue SET worker = $1 WHERE id = ANY (ARRAY(SELECT id FROM wanted))) "
        "SELECT " ROW_COLUMNS ", links, position FROM wanted" WITH_THEIR_URLS "ORDER BY position, u.id";
    struct leasing *leasing = context;
    return release_unreceived_leases(leasing->worker, error) &&
           connection_query(&leasing->worker->connection, sql, &leasing->parameters, error);
}

bool leases_take(struct frontier *frontier, struct lease_request *requests, size_t count, lease_visitor *take,
                 void *context, struct error *error)
{
    struct worker *worker = worker_of(frontier);
    struct leasing leasing = {.worker = worker};
    parameters_add_number(&leasing.parameters, worker->id);
    parameters_add_number(&leasing.parameters, worker->run.number);
    struct buf *origins = parameters_add_array(&leasing.parameters, OF_TEXT);
    struct buf *amounts = parameters_add_array(&leasing.parameters, OF_INT8);
    struct buf *bookmarks = parameters_add_array(&leasing.parameters, OF_INT8);
    struct buf *priorities = parameters_add_array(&leasing.parameters, OF_INT8);
    for (size_t i = 0; i < count; i++) {
        bool is_open = lease_request_is_open(&requests[i]);
        url_id *bookmark = bookmark_of(worker, &requests[i]);
        array_add_bytes(origins, requests[i].origin);
        array_add_number(amounts, is_open ? MIN(requests[i].max_count, INT32_MAX) : 0);
        array_add_number(bookmarks, *bookmark);
        array_add_number(priorities, requests[i].priority);
        if (is_open)
            *bookmark = 0;
    }
    bool ok = sweep(worker, error) && connection_persist(&worker->connection, lease_rows, &leasing, error);
    for (int i = 0; ok && i < PQntuples(worker->connection.rows); i++) {
        struct row row;
        struct entry *entry = &row.record.entry;
        ok = rows_read(worker, i, worker->run.number, NULL, &row, error);
        /* If it was lost and is now leased again, the task that is still running will complete it. */
        if (!ok || !id_set_add(&worker->leases, entry->id))
            continue;
        if (entry->pending != PENDING_RELINK)
            entry->links = (str){0};
        size_t position = cell_number(worker->connection.rows, i, ROW_EXTRA_COLUMN) - 1;
        if (++requests[position].leased == requests[position].max_count)
            *bookmark_of(worker, &requests[position]) = entry->id;
        take(context, position, entry);
    }
    parameters_release(&leasing.parameters);
    return ok;
}
