#include "frontier/postgres/schema.h"

#include <assert.h>

#include "base/codec.h"
#include "frontier/backend.h"

static_assert(SILENCE_LIMIT_SECONDS == 10, "SILENCE_LIMIT says the same");

enum {
    SALT_SIZE = 16
};

/* Adding 0 keeps the planner from taking the primary key for this order. */
#define QUEUE_INDEX "CREATE INDEX ON queue (origin, holder, priority, (id + 0)) WHERE worker = 0"

static const char tables[] =
    /* One row. A shift is a stretch of time in which some worker is there, or has only just left. */
    "CREATE TABLE job (format int NOT NULL, salt bytea NOT NULL, terms bytea,"
    "  tally bytea NOT NULL DEFAULT '', shift int NOT NULL DEFAULT 0,"
    "  run_began_at timestamptz NOT NULL DEFAULT now());"

    /* `process` counts the starts in this DIR. A worker is awaited while the queue keeps URLs for it. */
    "CREATE TABLE workers (id int PRIMARY KEY, host bytea, dir bytea, process int NOT NULL DEFAULT 0,"
    "  shift int, seen_at timestamptz, is_running bool, is_awaited bool, bytes int8 NOT NULL DEFAULT 0);"
    /* Apart from `workers`, so that a heartbeat never waits for a commit. */
    "CREATE TABLE parts (worker int PRIMARY KEY, run int NOT NULL, is_finished bool NOT NULL,"
    "  completed int8 NOT NULL);"

    /* `holder` is the worker whose DIR has the files. `state` and `formats` repeat what `outcome` says. */
    "CREATE TABLE urls (id int8 PRIMARY KEY, holder int NOT NULL, state int2 NOT NULL, formats int2 NOT NULL,"
    "  href text NOT NULL, claim bytea NOT NULL, outcome bytea NOT NULL, links bytea,"
    "  priority int2 NOT NULL DEFAULT 0);"
    /* Apart from `urls`, so that rewriting a URL's row leaves this index, with its random order, alone. */
    "CREATE TABLE keys (key bytea PRIMARY KEY, id int8 NOT NULL);"

    /* The URLs with pending work. One is kept for its `holder`, and leased to its `worker`; 0 is nobody. */
    "CREATE TABLE queue (id int8 PRIMARY KEY, holder int NOT NULL, worker int NOT NULL DEFAULT 0,"
    "  origin text COLLATE \"C\" NOT NULL, priority int2 NOT NULL DEFAULT 0)"
    "  WITH (autovacuum_vacuum_scale_factor = 0.01, vacuum_truncate = false);" QUEUE_INDEX ";"
    "CREATE INDEX ON queue (worker) WHERE worker > 0;"

    /* Limit counters, metadata, slot requests and messages. */
    "CREATE TABLE ledger (name bytea PRIMARY KEY, number int8 NOT NULL);"
    "CREATE TABLE notes (worker int, name bytea, value bytea NOT NULL, PRIMARY KEY (worker, name));"

    "CREATE TABLE stakes (name bytea, worker int, \"limit\" int NOT NULL, holding int NOT NULL,"
    "  is_exclusive bool NOT NULL, in_line_since timestamptz NOT NULL, paused_until timestamptz NOT NULL,"
    "  PRIMARY KEY (name, worker)) WITH (fillfactor = 50);"
    "CREATE TABLE news (serial bigserial PRIMARY KEY, worker int NOT NULL, topic bytea NOT NULL,"
    "  body bytea NOT NULL, expires_at timestamptz);"
    "CREATE INDEX ON news (topic) WHERE expires_at IS NULL;"
    "CREATE INDEX ON news (expires_at)";

static bool create(struct connection *connection, bool has_schema, struct error *error)
{
    const char *schema = connection->server->schema;
    char *quoted = PQescapeIdentifier(connection->handle, schema, strlen(schema));
    if (!quoted)
        return fail_with(error, FAULT_USAGE, "--job must be valid UTF-8");
    struct buf script = {0};
    /* Even with IF NOT EXISTS, this takes a right on the database that the schema's owner may lack. */
    if (!has_schema)
        buf_printf(&script, "CREATE SCHEMA %s;", quoted);
    buf_add(&script, str_of(tables));
    PQfreemem(quoted);

    char salt[SALT_SIZE];
    random_bytes(salt, sizeof salt);
    struct parameters parameters = {0};
    parameters_add_number(&parameters, STATE_FORMAT);
    parameters_add_bytes(&parameters, (str){salt, sizeof salt});
    bool ok = connection_script(connection, buf_cstr(&script), error) &&
              connection_query(connection, "INSERT INTO job (format, salt) VALUES ($1::int8, $2::bytea)",
                               &parameters, error);
    parameters_release(&parameters);
    buf_release(&script);
    return ok;
}

bool schema_upgrade(struct connection *connection, struct error *error)
{
    return connection_script(connection,
                             "ALTER TABLE urls ADD IF NOT EXISTS priority int2 NOT NULL DEFAULT 0;"
                             "ALTER TABLE queue ADD IF NOT EXISTS priority int2 NOT NULL DEFAULT 0;"
                             "DROP INDEX IF EXISTS queue_origin_holder_expr_idx;" QUEUE_INDEX,
                             error);
}

bool schema_ensure(struct connection *connection, bool may_create, struct error *error)
{
    const char *schema = connection->server->schema;
    struct parameters name = {0};
    parameters_add_bytes(&name, str_of(schema));
    bool ok =
        connection_script(connection, "BEGIN", error) &&
        connection_query(connection, "SELECT pg_advisory_xact_lock(hashtext($1::text), 0)", &name, error) &&
        connection_query(
            connection,
            "SELECT (SELECT count(*) FROM pg_tables WHERE schemaname = nspname AND tablename = 'job') "
            "FROM pg_namespace WHERE nspname = $1::text",
            &name, error);
    parameters_release(&name);
    bool has_schema = ok && PQntuples(connection->rows);
    if (!ok || (has_schema && cell_number(connection->rows, 0, 0)))
        return ok;
    if (may_create)
        return create(connection, has_schema, error);
    return fail_with(error, FAULT_USAGE, "the database has no job named \"%s\"; check --job and --state",
                     schema + strlen(SCHEMA_PREFIX));
}
