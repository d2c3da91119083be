/* Joining a job and leaving it. A worker is a DIR, and stays the same worker from one process to the next. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "frontier/postgres/schema.h"
#include "frontier/postgres/worker.h"

enum {
    MAX_ID_FILE_SIZE = 100,
    MAX_QUOTE = 350,
};

struct joining {
    struct worker *worker;
    const char *folder, *worker_id_path;
    str terms;
    uint32_t id, process; /* the id is 0 at first for a new worker */
    bool is_returning;    /* it has worked for the job before */
};

/* Followed by the worker's id, this is the content of its id file and its connections' application_name. */
static const char *label_prefix(struct worker *worker)
{
    return arena_printf(&worker->arena, "hallpass %016" PRIx64 " ", worker->seed);
}

static bool fail_foreign_folder(const struct joining *joining, struct error *error)
{
    return fail_with(
        error, FAULT_USAGE,
        "%s belongs to another crawl than the job \"%s\" in this database; choose another folder with -o",
        joining->folder, joining->worker->job);
}

static bool read_worker_id(struct joining *joining, struct error *error)
{
    struct worker *worker = joining->worker;
    if (access(arena_printf(&worker->arena, "%s/" STATE_FILE, joining->folder), F_OK) == 0)
        return fail_foreign_folder(joining, error);
    if (access(joining->worker_id_path, F_OK) != 0 && errno == ENOENT)
        return true;
    struct buf text = {0};
    uint64_t id = 0;
    bool ok = file_read(joining->worker_id_path, MAX_ID_FILE_SIZE, &text, error);
    str rest = str_trim(buf_str(&text));
    ok = ok &&
         ((str_take(&rest, str_of(label_prefix(worker))) && str_to_u64(rest, &id) && id && id <= INT_MAX) ||
          fail_foreign_folder(joining, error));
    buf_release(&text);
    joining->id = (uint32_t)id;
    joining->is_returning = true;
    return ok;
}

/* Appends the first lines of `text` that `other` lacks, after `heading` if there are any. */
static void quote_extra_lines(struct buf *out, const char *heading, str text, str other)
{
    struct map lines = {0};
    struct buf quotes = {0};
    for (str line; str_next_line(&other, &line);)
        map_put(&lines, line)->value = &lines;
    for (str line; quotes.len <= MAX_QUOTE && str_next_line(&text, &line);)
        if (!map_get(&lines, line))
            buf_printf(&quotes, "%s\"%.*s\"", quotes.len ? ", " : "", STR_ARG(line));
    if (quotes.len)
        buf_printf(out, "%s%s %.*s%s", out->len ? ", and " : "", heading,
                   STR_ARG(str_head(buf_str(&quotes), MAX_QUOTE)), quotes.len > MAX_QUOTE ? "..." : "");
    buf_release(&quotes);
    map_release(&lines);
}

static bool fail_different_terms(const struct joining *joining, str agreed, struct error *error)
{
    struct buf difference = {0};
    quote_extra_lines(&difference, "only this worker has", joining->terms, agreed);
    quote_extra_lines(&difference, "only the job has", agreed, joining->terms);
    error_format(
        error, FAULT_USAGE,
        "this worker's scope differs from that of the job \"%s\": %s; give every worker the same options, "
        "or choose another name with --job",
        joining->worker->job, difference.len ? buf_cstr(&difference) : "its rules are in another order");
    buf_release(&difference);
    return false;
}

/*
 * Messages last for one shift: a period in which some worker is running. A worker that starts just after the
 * others have left joins their shift, and the same command run again begins the next.
 */
static bool check_other_workers(struct joining *joining, struct error *error)
{
    struct connection *connection = &joining->worker->connection;
    if (!connection_query_numbers(
            connection,
            "SELECT terms, NOT EXISTS (SELECT FROM workers WHERE id <> $1::int8 AND " IS_WORKING "),"
            "  EXISTS (SELECT FROM workers WHERE id = $1 AND shift = job.shift) OR"
            "  NOT EXISTS (SELECT FROM workers WHERE seen_at > now() - " SILENCE_LIMIT "),"
            "  (SELECT coalesce(max(id), 0) + 1 FROM workers) FROM job",
            error, joining->is_returning ? joining->id : 0))
        return false;
    str agreed = cell_bytes(connection->rows, 0, 0);
    bool is_alone = cell_number(connection->rows, 0, 1);
    if (agreed.ptr && !str_eq(agreed, joining->terms) && !(joining->is_returning && is_alone))
        return fail_different_terms(joining, agreed, error);
    joining->worker->began_shift = is_alone && cell_number(connection->rows, 0, 2);
    if (!joining->is_returning)
        joining->id = (uint32_t)cell_number(connection->rows, 0, 3);
    return !joining->worker->began_shift ||
           connection_script(connection, "UPDATE job SET shift = shift + 1; DELETE FROM news", error);
}

static bool register_worker(struct joining *joining, struct error *error)
{
    struct connection *connection = &joining->worker->connection;
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    char *resolved = realpath(joining->folder, NULL);
    str folder = str_of(resolved ? resolved : joining->folder);

    struct parameters parameters = {0};
    parameters_add_number(&parameters, joining->id);
    parameters_add_bytes(&parameters, str_of(host));
    parameters_add_bytes(&parameters, str_head(folder, str_find_last(folder, '/')));
    parameters_add_bytes(&parameters, joining->terms);
    bool ok = connection_query(
        connection,
        "WITH agreed AS (UPDATE job SET terms = $4::bytea RETURNING shift) "
        "INSERT INTO workers SELECT $1::int8, $2::bytea, $3::bytea, 1, shift, now(), true, true FROM agreed "
        "ON CONFLICT (id) DO UPDATE SET host = $2, dir = $3, process = workers.process + 1,"
        "  shift = excluded.shift, seen_at = now(), is_running = true, is_awaited = true RETURNING process",
        &parameters, error);
    joining->process = ok ? (uint32_t)cell_number(connection->rows, 0, 0) : 0;
    parameters_release(&parameters);
    free(resolved);
    return ok;
}

/* A pause that the worker has asked for stays in force. */
static bool release_leases_and_slots(struct connection *connection, uint32_t id, struct error *error)
{
    return connection_query_numbers(
        connection,
        "WITH freed AS (UPDATE queue SET worker = 0 WHERE worker > 0 AND worker = $1::int8) "
        "UPDATE stakes SET \"limit\" = 0, holding = 0 WHERE worker = $1",
        error, id);
}

/* A worker of an older release could not read what this one writes, so none may still be connected. */
static bool upgrade_format(struct worker *worker, struct error *error)
{
    struct parameters parameters = {0};
    parameters_add_number(&parameters, STATE_FORMAT);
    parameters_add_bytes(&parameters, str_of(label_prefix(worker)));
    bool ok =
        connection_query(&worker->connection,
                         "UPDATE job SET format = $1::int8 WHERE format < $1::int8 RETURNING EXISTS"
                         "  (SELECT FROM pg_stat_activity WHERE strpos(application_name, $2::text) = 1)",
                         &parameters, error);
    parameters_release(&parameters);
    if (ok && PQntuples(worker->connection.rows) && cell_number(worker->connection.rows, 0, 0))
        return fail_with(error, FAULT_USAGE,
                         "an older release of hallpass is working on the job \"%s\"; stop its workers first",
                         worker->job);
    return ok && (!PQntuples(worker->connection.rows) || schema_upgrade(&worker->connection, error));
}

static bool join_job(void *context, struct error *error)
{
    struct joining *joining = context;
    return job_lock(joining->worker, error) && upgrade_format(joining->worker, error) &&
           check_other_workers(joining, error) && register_worker(joining, error) &&
           release_leases_and_slots(&joining->worker->connection, joining->id, error);
}

static bool show_label(struct worker *worker, struct error *error)
{
    struct parameters parameters = {0};
    parameters_add_bytes(&parameters, str_of(worker->server.label));
    return connection_ask(&worker->connection, "SELECT set_config('application_name', $1::text, false)",
                          &parameters, error);
}

bool membership_join(struct worker *worker, const char *folder, str terms, struct error *error)
{
    struct joining joining = {worker, folder, arena_printf(&worker->arena, "%s/" WORKER_ID_FILE, folder),
                              .terms = terms};
    if (!read_worker_id(&joining, error) ||
        !connection_persist(&worker->connection, join_job, &joining, error))
        return false;
    worker->id = joining.id;
    worker->process = joining.process;
    worker->server.label = arena_printf(&worker->arena, "%s%" PRIu32, label_prefix(worker), worker->id);
    return show_label(worker, error) &&
           (joining.is_returning ||
            file_replace(joining.worker_id_path, str_of(worker->server.label), 0666, error));
}

static bool unregister_worker(void *context, struct error *error)
{
    struct worker *worker = context;
    return job_lock(worker, error) && release_leases_and_slots(&worker->connection, worker->id, error) &&
           connection_query_numbers(
               &worker->connection,
               "UPDATE workers SET is_running = false, seen_at = now() WHERE id = $1::int8", error,
               worker->id);
}

void membership_leave(struct worker *worker)
{
    /* If this fails, the worker's silence has the same effect a little later. */
    struct error ignored;
    worker->connection.is_quiet = true;
    if (worker->connection.handle)
        connection_persist(&worker->connection, unregister_worker, worker, &ignored);
}

bool membership_list(struct frontier *frontier, worker_visitor *visit, void *context, struct error *error)
{
    struct worker *worker = worker_of(frontier);
    if (!job_refresh_run(worker, error))
        return false;
    struct parameters parameters = {0};
    parameters_add_number(&parameters, worker->run.number);
    if (!connection_ask(&worker->connection,
                        "SELECT id, host, dir, " IS_WORKING ", is_finished,"
                        "  greatest(extract(epoch FROM now() - seen_at), 0)::int8,"
                        "  (SELECT count(*) FROM queue q WHERE q.worker > 0 AND q.worker = w.id), completed "
                        "FROM workers w LEFT JOIN parts p ON p.worker = id AND run = $1::int8 ORDER BY id",
                        &parameters, error))
        return false;
    const PGresult *rows = worker->connection.rows;
    for (int i = 0; i < PQntuples(rows); i++)
        visit(context, &(struct worker_status){
                           .number = cell_number(rows, i, 0),
                           .host = cell_bytes(rows, i, 1),
                           .dir = cell_bytes(rows, i, 2),
                           .is_self = cell_number(rows, i, 0) == worker->id,
                           .is_working = cell_number(rows, i, 3),
                           .has_finished = cell_number(rows, i, 4),
                           .silent_seconds = cell_number(rows, i, 5),
                           .leased = cell_number(rows, i, 6),
                           .completed = cell_number(rows, i, 7),
                       });
    return true;
}
