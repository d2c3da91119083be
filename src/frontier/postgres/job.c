/* The job's own row, with its lock, its runs and its tally; and the limit counters. */
#include "frontier/limit_counters.h"
#include "frontier/postgres/worker.h"

bool job_fail_damaged(const struct worker *worker, struct error *error)
{
    return fail_with(
        error, FAULT_LOCAL,
        "the job \"%s\" is damaged in the database; restore its schema %s from a backup, or choose "
        "another name with --job",
        worker->job, worker->server.schema);
}

static bool read_tally(struct worker *worker, struct tally *tally, struct error *error)
{
    const PGresult *rows = worker->connection.rows;
    return (PQntuples(rows) == 1 && tally_unpack(cell_bytes(rows, 0, 0), tally)) ||
           job_fail_damaged(worker, error);
}

bool job_lock(struct worker *worker, struct error *error)
{
    struct connection *connection = &worker->connection;
    if (!connection_script(connection, "BEGIN", error) ||
        !connection_query_numbers(
            connection, "SELECT tally, (SELECT process FROM workers WHERE id = $1::int8) FROM job FOR UPDATE",
            error, worker->id) ||
        !read_tally(worker, &worker->tally, error))
        return false;
    return cell_number(connection->rows, 0, 1) == worker->process ||
           fail_with(
               error, FAULT_LOCAL,
               "another process has joined the job as this same worker, from a copy of its folder; give each "
               "worker a new folder of its own with -o");
}

bool job_save_tally(struct worker *worker, struct error *error)
{
    struct buf packed = {0};
    struct parameters parameters = {0};
    tally_pack(&packed, &worker->tally);
    parameters_add_bytes(&parameters, buf_str(&packed));
    bool ok = connection_query(&worker->connection, "UPDATE job SET tally = $1::bytea WHERE tally <> $1",
                               &parameters, error);
    parameters_release(&parameters);
    buf_release(&packed);
    return ok;
}

bool job_tally(struct frontier *frontier, struct tally *tally, struct error *error)
{
    struct worker *worker = worker_of(frontier);
    if (!connection_ask(&worker->connection, "SELECT tally FROM job", NULL, error) ||
        !read_tally(worker, tally, error))
        return false;
    if (!worker->id) {
        worker->run = tally->run;
    } else if (worker->run.number && worker->run.number < tally->run.number) {
        /* Others have gone on to an update, which this process takes no part in. */
        tally->run = worker->run;
        tally->run.is_finished = true;
        tally->pending = 0;
    }
    return true;
}

bool job_refresh_run(struct worker *worker, struct error *error)
{
    struct tally tally;
    return worker->id || job_tally(&worker->frontier, &tally, error);
}

/* Each URL is kept for the worker that has its files, and so can ask the site whether it has changed. */
static bool queue_everything(struct worker *worker, struct error *error)
{
    struct connection *connection = &worker->connection;
    return connection_script(connection,
                             "DELETE FROM queue; UPDATE job SET run_began_at = now();"
                             "UPDATE workers SET is_awaited = true, bytes = 0",
                             error) &&
           connection_query_numbers(
               connection,
               "INSERT INTO queue (id, holder, priority, origin) "
               "SELECT id, holder, priority, split_part(href, '/', 1) || '//' || split_part(href, '/', 3) "
               "FROM urls WHERE state <> $1::int8",
               error, STATE_MENTIONED) &&
           job_save_tally(worker, error);
}

static bool enter_run(void *context, struct error *error)
{
    struct worker *worker = context;
    struct connection *connection = &worker->connection;
    struct run *run = &worker->tally.run;
    if (!job_lock(worker, error) ||
        !connection_query_numbers(connection,
                                  "SELECT is_finished FROM parts WHERE worker = $1::int8 AND run = $2::int8",
                                  error, worker->id, run->number))
        return false;
    bool took_part = PQntuples(connection->rows);
    bool is_behind = took_part ? !cell_number(connection->rows, 0, 0) : !worker->began_shift;
    if (run->is_finished && is_behind)
        run->is_resumed = true;
    else if (rules_begin_run(&worker->tally, time(NULL)) && !queue_everything(worker, error))
        return false;
    run->is_joined = !worker->began_shift;
    worker->run = *run;
    leases_rewind(worker);
    return connection_query_numbers(connection,
                                    "INSERT INTO parts VALUES ($1::int8, $2::int8, false, 0) "
                                    "ON CONFLICT (worker) DO UPDATE SET run = $2, is_finished = false,"
                                    "  completed = CASE WHEN parts.run = $2 THEN parts.completed ELSE 0 END",
                                    error, worker->id, run->number);
}

bool job_begin_run(struct frontier *frontier, struct run *run, struct error *error)
{
    struct worker *worker = worker_of(frontier);
    bool ok = connection_persist(&worker->connection, enter_run, worker, error);
    *run = worker->run;
    return ok;
}

static bool read_limit_counters(struct connection *connection, struct limit_counters *counters,
                                struct error *error)
{
    struct parameters parameters = {0};
    struct buf *names = parameters_add_array(&parameters, OF_BYTEA);
    VEC_EACH (counter, &counters->list)
        array_add_bytes(names, (*counter)->name);
    bool ok = connection_query(connection, "SELECT name, number FROM ledger WHERE name = ANY ($1::bytea[])",
                               &parameters, error);
    for (int i = 0; ok && i < PQntuples(connection->rows); i++) {
        struct counter *counter = map_get(&counters->by_name, cell_bytes(connection->rows, i, 0));
        counter->number = cell_number(connection->rows, i, 1);
    }
    parameters_release(&parameters);
    return ok;
}

static bool write_limit_counters(struct connection *connection, const struct limit_counters *counters,
                                 struct error *error)
{
    struct parameters parameters = {0};
    struct buf *names = parameters_add_array(&parameters, OF_BYTEA);
    struct buf *numbers = parameters_add_array(&parameters, OF_INT8);
    VEC_EACH (counter, &counters->list) {
        if ((*counter)->is_changed) {
            array_add_bytes(names, (*counter)->name);
            array_add_number(numbers, (*counter)->number);
        }
    }
    bool ok = connection_query(connection,
                               "INSERT INTO ledger SELECT * FROM unnest($1::bytea[], $2::int8[]) "
                               "ON CONFLICT (name) DO UPDATE SET number = excluded.number",
                               &parameters, error);
    parameters_release(&parameters);
    return ok;
}

struct check_batch {
    struct worker *worker;
    struct limit_check *const *checks;
    size_t count;
};

static bool apply_limit_checks(void *context, struct error *error)
{
    const struct check_batch *check_batch = context;
    struct connection *connection = &check_batch->worker->connection;
    struct limit_counters counters;
    limit_counters_init(&counters, check_batch->checks, check_batch->count);
    bool has_limits = counters.list.count;
    bool ok = !has_limits ||
              (job_lock(check_batch->worker, error) && read_limit_counters(connection, &counters, error));
    limit_counters_apply(&counters);
    ok = ok && (!has_limits || write_limit_counters(connection, &counters, error));
    limit_counters_release(&counters);
    return ok;
}

bool job_check_limits(struct frontier *frontier, struct limit_check *const *checks, size_t count,
                      struct error *error)
{
    struct check_batch check_batch = {worker_of(frontier), checks, count};
    return connection_persist(&check_batch.worker->connection, apply_limit_checks, &check_batch, error);
}
