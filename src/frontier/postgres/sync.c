/* Slot requests and messages. They have a lock of their own, so that they never wait for work on URLs. */
#include "frontier/postgres/worker.h"
#include "frontier/slot_shares.h"

#define LOCK_SYNC "BEGIN; SELECT pg_advisory_xact_lock(hashtext(current_schema), 1)"

struct syncing {
    struct worker *worker;
    struct sync *sync;
    struct arena *arena;
    uint64_t last_message;
};

/* The requesters of one name, as the table has them. */
struct slot_queue {
    VEC(struct slot_requester) requesters;
    struct slot_requester own; /* zeroed if it has none */
    size_t own_position;       /* SIZE_MAX if it is not queued */
};

struct publishing {
    struct connection *connection;
    struct parameters parameters;
};

/* Under the lock, so that messages become visible in the order of their serial numbers. */
static bool store_messages(void *context, struct error *error)
{
    struct publishing *publishing = context;
    return connection_script(publishing->connection, LOCK_SYNC, error) &&
           connection_query(
               publishing->connection,
               "WITH replaced AS (DELETE FROM news WHERE expires_at IS NULL AND topic = ANY ($2::bytea[])),"
               "  expired AS (DELETE FROM news WHERE expires_at < now()) "
               "INSERT INTO news (worker, topic, body, expires_at)"
               "  SELECT $1::int8, topic, body, CASE WHEN is_lasting = 0 THEN now() + interval '1 min' END"
               "  FROM unnest($2, $3::bytea[], $4::int8[]) sent (topic, body, is_lasting)",
               &publishing->parameters, error);
}

bool sync_publish(struct frontier *frontier, const struct message *messages, size_t count,
                  struct error *error)
{
    struct publishing publishing = {.connection = &worker_of(frontier)->connection};
    parameters_add_number(&publishing.parameters, worker_of(frontier)->id);
    struct buf *topics = parameters_add_array(&publishing.parameters, OF_BYTEA);
    struct buf *bodies = parameters_add_array(&publishing.parameters, OF_BYTEA);
    struct buf *lasting = parameters_add_array(&publishing.parameters, OF_INT8);
    for (size_t i = 0; i < count; i++) {
        array_add_bytes(topics, messages[i].topic);
        array_add_bytes(bodies, messages[i].body.ptr ? messages[i].body : S(""));
        array_add_number(lasting, messages[i].is_lasting);
    }
    bool ok = connection_persist(publishing.connection, store_messages, &publishing, error);
    parameters_release(&publishing.parameters);
    return ok;
}

static bool read_totals(struct syncing *syncing, struct error *error)
{
    struct connection *connection = &syncing->worker->connection;
    struct sync *sync = syncing->sync;
    if (!connection_query_numbers(
            connection,
            "WITH sent AS (UPDATE workers SET bytes = bytes + $2::int8 WHERE $2::int8 > 0 AND id = $1::int8) "
            "SELECT count(*) FILTER (WHERE id <> $1 AND " IS_WORKING ") + 1, sum(bytes)::int8 + $2 "
            "FROM workers",
            error, syncing->worker->id, sync->bytes))
        return false;
    sync->workers = (unsigned)cell_number(connection->rows, 0, 0);
    sync->run_bytes = cell_number(connection->rows, 0, 1);
    return true;
}

/* At its first sync a process also receives what earlier ones in its DIR have published. */
static bool receive_messages(struct syncing *syncing, struct error *error)
{
    struct worker *worker = syncing->worker;
    struct sync *sync = syncing->sync;
    if (!connection_query_numbers(
            &worker->connection,
            "SELECT serial, topic,"
            "  CASE WHEN worker <> $1::int8 AND (expires_at > now()) IS NOT false THEN body END,"
            "  expires_at IS NULL FROM news WHERE serial > $2::int8 ORDER BY serial",
            error, worker->has_synced ? worker->id : 0, worker->last_message))
        return false;
    const PGresult *rows = worker->connection.rows;
    sync->received.count = 0;
    syncing->last_message = worker->last_message;
    for (int i = 0; i < PQntuples(rows); i++) {
        str body = cell_bytes(rows, i, 2);
        syncing->last_message = cell_number(rows, i, 0);
        if (body.ptr)
            VEC_PUSH_IN(syncing->arena, &sync->received,
                        (struct message){arena_str(syncing->arena, cell_bytes(rows, i, 1)),
                                         arena_str(syncing->arena, body), cell_number(rows, i, 3)});
    }
    return true;
}

static bool read_requesters(struct syncing *syncing, struct error *error)
{
    struct parameters parameters = {0};
    struct buf *names = parameters_add_array(&parameters, OF_BYTEA);
    VEC_EACH (request, &syncing->sync->slot_requests)
        array_add_bytes(names, request->name);
    bool ok = connection_query(
        &syncing->worker->connection,
        "SELECT position, worker, worker = ANY (ARRAY(SELECT id FROM workers WHERE " IS_WORKING ")),"
        "  \"limit\", holding, is_exclusive,"
        "  ceil(greatest(extract(epoch FROM paused_until - clock_timestamp()), 0) * 1000)::int8 "
        "FROM unnest($1::bytea[]) WITH ORDINALITY request (name, position),"
        "  LATERAL (SELECT * FROM stakes WHERE name = request.name OFFSET 0) requester "
        "ORDER BY position, in_line_since, worker",
        &parameters, error);
    parameters_release(&parameters);
    return ok;
}

/* Takes the rows of one request, from `*row` on. */
static void read_queue(const struct worker *worker, size_t position, int *row, struct slot_request *request,
                       struct slot_queue *queue)
{
    const PGresult *rows = worker->connection.rows;
    queue->requesters.count = 0;
    queue->own = (struct slot_requester){0};
    queue->own_position = SIZE_MAX;
    request->pause_left = 0;
    for (; *row < PQntuples(rows) && cell_number(rows, *row, 0) == position; ++*row) {
        struct slot_requester requester = {(unsigned)cell_number(rows, *row, 3),
                                           (unsigned)cell_number(rows, *row, 4), cell_number(rows, *row, 5)};
        if (cell_number(rows, *row, 1) != worker->id) {
            request->pause_left = MAX(request->pause_left, cell_number(rows, *row, 6));
            if (cell_number(rows, *row, 2))
                VEC_PUSH(&queue->requesters, requester);
            continue;
        }
        queue->own = requester;
        if (requester.limit && !request->yields) {
            queue->own_position = queue->requesters.count;
            VEC_PUSH(&queue->requesters, requester);
        }
    }
}

/* Answers the request, and returns the row to store. */
static struct slot_requester answer_request(struct slot_request *request, struct slot_queue *queue)
{
    struct slot_requester requester = {request->limit, request->holding, request->is_exclusive};
    size_t position = MIN(queue->own_position, queue->requesters.count);
    if (position == queue->requesters.count)
        VEC_PUSH(&queue->requesters, requester);
    queue->requesters.items[position] = requester;
    struct slot_share share = slot_share_of(queue->requesters.items, queue->requesters.count, position);
    request->granted = share.slots;
    request->is_contested = share.is_contested;
    requester.holding = MAX(requester.holding, share.slots);
    return requester;
}

static bool answer_requests(struct syncing *syncing, struct error *error)
{
    static const char sql[] =
        "INSERT INTO stakes SELECT name, $1::int8, max_slots, holding, is_exclusive = 1,"
        "  CASE WHEN keeps_position = 1 THEN '-infinity' ELSE clock_timestamp() END,"
        "  clock_timestamp() + pause * interval '1 ms' "
        "FROM unnest($2::bytea[], $3::int8[], $4::int8[], $5::int8[], $6::int8[], $7::int8[])"
        "  request (name, max_slots, holding, is_exclusive, keeps_position, pause) "
        "ON CONFLICT (name, worker) DO UPDATE SET \"limit\" = excluded.limit, holding = excluded.holding,"
        "  is_exclusive = excluded.is_exclusive,"
        "  in_line_since = greatest(stakes.in_line_since, excluded.in_line_since),"
        "  paused_until = greatest(stakes.paused_until, excluded.paused_until)";
    struct parameters parameters = {0};
    parameters_add_number(&parameters, syncing->worker->id);
    struct buf *names = parameters_add_array(&parameters, OF_BYTEA);
    struct buf *columns[5];
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        columns[i] = parameters_add_array(&parameters, OF_INT8);

    struct slot_queue queue = {0};
    int row = 0;
    size_t position = 0;
    VEC_EACH (request, &syncing->sync->slot_requests) {
        read_queue(syncing->worker, ++position, &row, request, &queue);
        struct slot_requester requester = answer_request(request, &queue);
        if (!request->yields && !request->pause && requester.limit == queue.own.limit &&
            requester.holding == queue.own.holding && requester.is_exclusive == queue.own.is_exclusive)
            continue;
        uint64_t values[] = {requester.limit, requester.holding, requester.is_exclusive,
                             queue.own_position != SIZE_MAX, request->pause};
        array_add_bytes(names, request->name);
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            array_add_number(columns[i], values[i]);
    }
    bool ok = !array_count(names) || connection_query(&syncing->worker->connection, sql, &parameters, error);
    VEC_RELEASE(&queue.requesters);
    parameters_release(&parameters);
    return ok;
}

static bool run_sync(void *context, struct error *error)
{
    struct syncing *syncing = context;
    struct connection *connection = &syncing->worker->connection;
    bool ok = !syncing->sync->slot_requests.count ||
              (connection_script(connection, LOCK_SYNC, error) && read_requesters(syncing, error) &&
               answer_requests(syncing, error) && connection_script(connection, "COMMIT", error));
    return ok && receive_messages(syncing, error) && read_totals(syncing, error);
}

bool sync_exchange(struct frontier *frontier, struct sync *sync, struct arena *arena, struct error *error)
{
    struct syncing syncing = {.worker = worker_of(frontier), .sync = sync, .arena = arena};
    if (!connection_persist(&syncing.worker->connection, run_sync, &syncing, error))
        return false;
    syncing.worker->last_message = syncing.last_message;
    syncing.worker->has_synced = true;
    return true;
}
