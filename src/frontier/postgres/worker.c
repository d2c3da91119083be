#include "frontier/postgres/worker.h"

#include <inttypes.h>

enum {
    MAX_SCHEMA_NAME = 63
};

static void worker_interrupt(struct frontier *frontier)
{
    atomic_store(&worker_of(frontier)->server.is_interrupted, true);
}

static void worker_close(struct frontier *frontier)
{
    struct worker *worker = worker_of(frontier);
    worker_interrupt(frontier);
    heartbeat_stop(worker);
    if (worker->id)
        membership_leave(worker);
    connection_release(&worker->connection);
    outbox_release(&worker->outbox);
    id_set_release(&worker->leases);
    map_release(&worker->bookmarks);
    arena_release(&worker->arena);
    free(worker);
}

static const struct backend postgres_backend = {
    .close = worker_close,
    .interrupt = worker_interrupt,
    .commit = outbox_commit,
    .begin_run = job_begin_run,
    .end_run = outbox_end_run,
    .add = additions_add,
    .list_origins = leases_list_origins,
    .lease = leases_take,
    .check_limits = job_check_limits,
    .complete = outbox_complete,
    .amend = outbox_amend,
    .require_formats = rows_require_formats,
    .get = rows_get,
    .read_page = rows_read_page,
    .tally = job_tally,
    .read_metadata = outbox_read_metadata,
    .write_metadata = outbox_write_metadata,
    .replace_metadata = outbox_replace_metadata,
    .publish = sync_publish,
    .sync = sync_exchange,
    .list_workers = membership_list,
};

static bool find_schema(void *context, struct error *error)
{
    return schema_ensure(context, false, error);
}

static bool make_schema(void *context, struct error *error)
{
    return schema_ensure(context, true, error);
}

static bool read_job(struct worker *worker, struct error *error)
{
    if (!connection_ask(&worker->connection, "SELECT format, salt FROM job", NULL, error))
        return false;
    const PGresult *rows = worker->connection.rows;
    if (PQntuples(rows) != 1)
        return job_fail_damaged(worker, error);
    if (cell_number(rows, 0, 0) > STATE_FORMAT)
        return fail_with(error, FAULT_LOCAL,
                         "the job \"%s\" was made by a newer release of hallpass (state format %" PRIu64
                         ", and this one reads %d); upgrade hallpass, or choose another name with --job",
                         worker->job, cell_number(rows, 0, 0), STATE_FORMAT);
    worker->frontier.salt = arena_str(&worker->arena, cell_bytes(rows, 0, 1));
    worker->seed = hash64(worker->frontier.salt, 0);
    return true;
}

static bool check_name(const struct worker *worker, struct error *error)
{
    return (*worker->job && strlen(worker->server.schema) <= MAX_SCHEMA_NAME) ||
           fail_with(error, FAULT_USAGE, "--job needs a name of 1 to %zu bytes",
                     MAX_SCHEMA_NAME - strlen(SCHEMA_PREFIX));
}

struct frontier *postgres_frontier_open(const struct state_settings *settings, const char *folder,
                                        enum frontier_access access, str terms, struct error *error)
{
    struct worker *worker = mem_zeroed(1, sizeof *worker);
    worker->frontier.backend = &postgres_backend;
    worker->job = arena_cstr(&worker->arena, str_of(settings->job));
    worker->server.address = settings->database;
    worker->server.schema = arena_printf(&worker->arena, SCHEMA_PREFIX "%s", worker->job);
    worker->server.label = "hallpass";
    worker->connection.server = &worker->server;
    worker->heartbeat.connection =
        (struct connection){.server = &worker->server, .is_quiet = true, .has_worked = true};

    bool writes = worker->server.writes = access == FRONTIER_WRITE;
    if (check_name(worker, error) && server_check_address(&worker->server, error) &&
        connection_persist(&worker->connection, writes ? make_schema : find_schema, &worker->connection,
                           error) &&
        read_job(worker, error) &&
        (!writes || (membership_join(worker, folder, terms, error) && heartbeat_start(worker, error))))
        return &worker->frontier;
    worker_close(&worker->frontier);
    return NULL;
}
