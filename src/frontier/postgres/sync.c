/* Meetings take turns under a lock of their own, so that they never wait for work on URLs. */
#include "frontier/division.h"
#include "frontier/postgres/worker.h"

#define TAKE_TURN "BEGIN; SELECT pg_advisory_xact_lock(hashtext(current_schema), 1)"

struct sitting {
    struct worker *worker;
    struct sync *sync;
    struct arena *arena;
    uint64_t last_news;
};

/* One bid's stakes, as the table has them. */
struct line {
    VEC(struct stake) stakes;
    struct stake own; /* zeroed if it has none */
    size_t own_place; /* SIZE_MAX if it is not in line */
};

struct telling {
    struct connection *connection;
    struct parameters parameters;
};

/* Under the lock, so that news becomes visible in the order of its serial numbers. */
static bool store_news(void *context, struct error *error)
{
    struct telling *telling = context;
    return connection_script(telling->connection, TAKE_TURN, error) &&
           connection_query(
               telling->connection,
               "WITH replaced AS (DELETE FROM news WHERE expires_at IS NULL AND topic = ANY ($2::bytea[])),"
               "  expired AS (DELETE FROM news WHERE expires_at < now()) "
               "INSERT INTO news (worker, topic, body, expires_at)"
               "  SELECT $1::int8, topic, body, CASE WHEN is_lasting = 0 THEN now() + interval '1 min' END"
               "  FROM unnest($2, $3::bytea[], $4::int8[]) told (topic, body, is_lasting)",
               &telling->parameters, error);
}

bool sync_tell(struct frontier *frontier, const struct message *news, size_t count, struct error *error)
{
    struct telling telling = {.connection = &worker_of(frontier)->connection};
    parameters_add_number(&telling.parameters, worker_of(frontier)->id);
    struct buf *topics = parameters_add_array(&telling.parameters, OF_BYTEA);
    struct buf *bodies = parameters_add_array(&telling.parameters, OF_BYTEA);
    struct buf *lasting = parameters_add_array(&telling.parameters, OF_INT8);
    for (size_t i = 0; i < count; i++) {
        array_add_bytes(topics, news[i].topic);
        array_add_bytes(bodies, news[i].body.ptr ? news[i].body : S(""));
        array_add_number(lasting, news[i].is_lasting);
    }
    bool ok = connection_persist(telling.connection, store_news, &telling, error);
    parameters_release(&telling.parameters);
    return ok;
}

static bool take_stock(struct sitting *sitting, struct error *error)
{
    struct connection *connection = &sitting->worker->connection;
    struct sync *sync = sitting->sync;
    if (!connection_query_numbers(
            connection,
            "WITH told AS (UPDATE workers SET bytes = bytes + $2::int8 WHERE $2::int8 > 0 AND id = $1::int8) "
            "SELECT count(*) FILTER (WHERE id <> $1 AND " IS_WORKING ") + 1, sum(bytes)::int8 + $2 "
            "FROM workers",
            error, sitting->worker->id, sync->bytes))
        return false;
    sync->workers = (unsigned)cell_number(connection->rows, 0, 0);
    sync->run_bytes = cell_number(connection->rows, 0, 1);
    return true;
}

/* At its first meeting a process also hears what the earlier ones in its DIR have told. */
static bool receive_news(struct sitting *sitting, struct error *error)
{
    struct worker *worker = sitting->worker;
    struct sync *sync = sitting->sync;
    if (!connection_query_numbers(
            &worker->connection,
            "SELECT serial, topic,"
            "  CASE WHEN worker <> $1::int8 AND (expires_at > now()) IS NOT false THEN body END,"
            "  expires_at IS NULL FROM news WHERE serial > $2::int8 ORDER BY serial",
            error, worker->has_met ? worker->id : 0, worker->last_news))
        return false;
    const PGresult *rows = worker->connection.rows;
    sync->received.count = 0;
    sitting->last_news = worker->last_news;
    for (int i = 0; i < PQntuples(rows); i++) {
        str body = cell_bytes(rows, i, 2);
        sitting->last_news = cell_number(rows, i, 0);
        if (body.ptr)
            VEC_PUSH_IN(sitting->arena, &sync->received,
                        (struct message){arena_str(sitting->arena, cell_bytes(rows, i, 1)),
                                         arena_str(sitting->arena, body), cell_number(rows, i, 3)});
    }
    return true;
}

static bool read_stakes(struct sitting *sitting, struct error *error)
{
    struct parameters parameters = {0};
    struct buf *names = parameters_add_array(&parameters, OF_BYTEA);
    VEC_EACH (slot_request, &sitting->sync->slot_requests)
        array_add_bytes(names, slot_request->name);
    bool ok = connection_query(
        &sitting->worker->connection,
        "SELECT place, worker, worker = ANY (ARRAY(SELECT id FROM workers WHERE " IS_WORKING ")),"
        "  \"limit\", holding, is_exclusive,"
        "  ceil(greatest(extract(epoch FROM paused_until - clock_timestamp()), 0) * 1000)::int8 "
        "FROM unnest($1::bytea[]) WITH ORDINALITY bid (name, place),"
        "  LATERAL (SELECT * FROM stakes WHERE name = bid.name OFFSET 0) stake "
        "ORDER BY place, in_line_since, worker",
        &parameters, error);
    parameters_release(&parameters);
    return ok;
}

/* Takes the rows of one bid, from `*row` on. */
static void read_line(const struct worker *worker, size_t place, int *row, struct slot_request *slot_request,
                      struct line *line)
{
    const PGresult *rows = worker->connection.rows;
    line->stakes.count = 0;
    line->own = (struct stake){0};
    line->own_place = SIZE_MAX;
    slot_request->pause_left = 0;
    for (; *row < PQntuples(rows) && cell_number(rows, *row, 0) == place; ++*row) {
        struct stake stake = {(unsigned)cell_number(rows, *row, 3), (unsigned)cell_number(rows, *row, 4),
                              cell_number(rows, *row, 5)};
        if (cell_number(rows, *row, 1) != worker->id) {
            slot_request->pause_left = MAX(slot_request->pause_left, cell_number(rows, *row, 6));
            if (cell_number(rows, *row, 2))
                VEC_PUSH(&line->stakes, stake);
            continue;
        }
        line->own = stake;
        if (stake.limit && !slot_request->yields) {
            line->own_place = line->stakes.count;
            VEC_PUSH(&line->stakes, stake);
        }
    }
}

/* Answers the bid, and returns the stake to store. */
static struct stake settle(struct slot_request *slot_request, struct line *line)
{
    struct stake stake = {slot_request->limit, slot_request->holding, slot_request->is_exclusive};
    size_t place = MIN(line->own_place, line->stakes.count);
    if (place == line->stakes.count)
        VEC_PUSH(&line->stakes, stake);
    line->stakes.items[place] = stake;
    struct portion portion = divide(line->stakes.items, line->stakes.count, place);
    slot_request->granted = portion.slots;
    slot_request->is_contested = portion.is_contested;
    stake.holding = MAX(stake.holding, portion.slots);
    return stake;
}

static bool settle_slot_requests(struct sitting *sitting, struct error *error)
{
    static const char sql[] =
        "INSERT INTO stakes SELECT name, $1::int8, most, holding, is_exclusive = 1,"
        "  CASE WHEN keeps_place = 1 THEN '-infinity' ELSE clock_timestamp() END,"
        "  clock_timestamp() + pause * interval '1 ms' "
        "FROM unnest($2::bytea[], $3::int8[], $4::int8[], $5::int8[], $6::int8[], $7::int8[])"
        "  bid (name, most, holding, is_exclusive, keeps_place, pause) "
        "ON CONFLICT (name, worker) DO UPDATE SET \"limit\" = excluded.limit, holding = excluded.holding,"
        "  is_exclusive = excluded.is_exclusive,"
        "  in_line_since = greatest(stakes.in_line_since, excluded.in_line_since),"
        "  paused_until = greatest(stakes.paused_until, excluded.paused_until)";
    struct parameters parameters = {0};
    parameters_add_number(&parameters, sitting->worker->id);
    struct buf *names = parameters_add_array(&parameters, OF_BYTEA);
    struct buf *columns[5];
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        columns[i] = parameters_add_array(&parameters, OF_INT8);

    struct line line = {0};
    int row = 0;
    size_t place = 0;
    VEC_EACH (slot_request, &sitting->sync->slot_requests) {
        read_line(sitting->worker, ++place, &row, slot_request, &line);
        struct stake stake = settle(slot_request, &line);
        if (!slot_request->yields && !slot_request->pause && stake.limit == line.own.limit &&
            stake.holding == line.own.holding && stake.is_exclusive == line.own.is_exclusive)
            continue;
        uint64_t values[] = {stake.limit, stake.holding, stake.is_exclusive, line.own_place != SIZE_MAX,
                             slot_request->pause};
        array_add_bytes(names, slot_request->name);
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            array_add_number(columns[i], values[i]);
    }
    bool ok = !array_count(names) || connection_query(&sitting->worker->connection, sql, &parameters, error);
    VEC_RELEASE(&line.stakes);
    parameters_release(&parameters);
    return ok;
}

static bool sit(void *context, struct error *error)
{
    struct sitting *sitting = context;
    struct connection *connection = &sitting->worker->connection;
    bool ok = !sitting->sync->slot_requests.count ||
              (connection_script(connection, TAKE_TURN, error) && read_stakes(sitting, error) &&
               settle_slot_requests(sitting, error) && connection_script(connection, "COMMIT", error));
    return ok && receive_news(sitting, error) && take_stock(sitting, error);
}

bool sync_hold(struct frontier *frontier, struct sync *sync, struct arena *arena, struct error *error)
{
    struct sitting sitting = {.worker = worker_of(frontier), .sync = sync, .arena = arena};
    if (!connection_persist(&sitting.worker->connection, sit, &sitting, error))
        return false;
    sitting.worker->last_news = sitting.last_news;
    sitting.worker->has_met = true;
    return true;
}
