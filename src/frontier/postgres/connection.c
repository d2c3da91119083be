#include "frontier/postgres/connection.h"

#include <poll.h>
#include <uv.h>

#include "base/log.h"

enum {
    TICK_MS = 50,
    TICKS_AFTER_INTERRUPT = 10,
    TICKS_BETWEEN_TRIES = 4,
    MAX_OUTAGE_MINUTES = 30,
};

/*
 * The tables grow faster than their statistics, and every statement is meant to go by an index. A worker that
 * is stopped inside a transaction must not hold the others up for long.
 */
static const char session_settings[] =
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; "
    "SET enable_mergejoin = off; SET jit = off; SET plan_cache_mode = force_generic_plan; "
    "SET default_transaction_isolation = 'read committed'; SET client_min_messages = error; "
    "SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = '5s';";

/* An unescaped '@' or '/' in a URI's password moves the rest of it into fields that messages quote. */
static bool is_misread(const PQconninfoOption *option)
{
    str name = str_of(option->keyword);
    str value = str_of(option->val);
    if (str_eq(name, S("port")))
        return value.len && strspn(value.ptr, "0123456789,") < value.len;
    return str_is_one_of(name, "host dbname") && str_find_char(str_skip(value, 1), '@') != STR_NONE;
}

bool server_check_address(const struct server *server, struct error *error)
{
    /* libpq's own complaint is not shown, because it quotes the string. */
    PQconninfoOption *options = PQconninfoParse(secret_reveal(server->address).ptr, NULL);
    bool ok = options != NULL;
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        ok = ok && !is_misread(option);
        if (option->val && option->dispchar[0] == '*')
            secret_new(str_of(option->val));
    }
    PQconninfoFree(options);
    return ok ||
           fail_with(
               error, FAULT_USAGE,
               "--state is not a PostgreSQL connection string; write postgresql://USER@HOST:PORT/DATABASE, "
               "with the password in PGPASSWORD or ~/.pgpass, or percent-encoded after USER:");
}

static void disconnect(struct connection *connection)
{
    PQfinish(connection->handle);
    connection->handle = NULL;
    connection->prepared.count = 0;
}

void connection_release(struct connection *connection)
{
    disconnect(connection);
    PQclear(connection->rows);
    VEC_RELEASE(&connection->prepared);
}

static bool fail_saying(const char *what, const char *message, enum fault fault, struct error *error)
{
    struct buf line = {0};
    str rest = str_of(message);
    secrets_mask(&line, str_trim(str_next(&rest, '\n')));
    error_format(error, fault, "%s (--state): %s", what, buf_cstr(&line));
    buf_release(&line);
    return false;
}

static bool fail_lost(struct connection *connection, const char *message, struct error *error)
{
    fail_saying("cannot reach the database", message, FAULT_LOCAL, error);
    connection->may_retry = true;
    disconnect(connection);
    return false;
}

/* There is no time limit, since TCP's keep-alives notice a server that has vanished. */
static bool await(struct connection *connection, short events, struct error *error)
{
    struct pollfd socket = {.fd = PQsocket(connection->handle), .events = events};
    unsigned interrupted_ticks = 0;
    while (poll(&socket, 1, TICK_MS) <= 0) {
        if (atomic_load(&connection->server->is_interrupted))
            interrupted_ticks++;
        if (interrupted_ticks == TICKS_AFTER_INTERRUPT)
            return fail_lost(connection, "it does not answer", error);
    }
    return true;
}

static bool await_result(struct connection *connection, struct error *error)
{
    PGconn *handle = connection->handle;
    for (int unsent; (unsent = PQflush(handle)) || PQisBusy(handle);) {
        if (unsent >= 0 && !await(connection, unsent ? POLLIN | POLLOUT : POLLIN, error))
            return false;
        if (unsent < 0 || !PQconsumeInput(handle))
            return fail_lost(connection, PQerrorMessage(handle), error);
    }
    return true;
}

static bool judge_result(struct connection *connection, struct error *error)
{
    if (PQresultStatus(connection->rows) != PGRES_FATAL_ERROR)
        return true;
    str code = str_of(PQresultErrorField(connection->rows, PG_DIAG_SQLSTATE));
    const char *message = PQresultErrorField(connection->rows, PG_DIAG_MESSAGE_PRIMARY);
    /* The classes of lost connections and of shutdowns; a former primary, now read-only; our idle limit. */
    if (!code.len || str_is_one_of(str_head(code, 2), "08 57") || str_is_one_of(code, "25006 25P03"))
        return fail_lost(connection, message ? message : PQerrorMessage(connection->handle), error);
    connection->may_retry = str_starts(code, S("40")); /* a deadlock with another program's session */
    return fail_saying("the database refuses", message, FAULT_LOCAL, error);
}

/* Keeps the first error, or else the last result. */
static bool collect(struct connection *connection, int was_sent, struct error *error)
{
    PQclear(connection->rows);
    connection->rows = NULL;
    if (!was_sent)
        return fail_lost(connection, PQerrorMessage(connection->handle), error);
    while (await_result(connection, error)) {
        PGresult *result = PQgetResult(connection->handle);
        if (!result)
            return judge_result(connection, error);
        bool has_failed = connection->rows && PQresultStatus(connection->rows) == PGRES_FATAL_ERROR;
        PQclear(has_failed ? result : connection->rows);
        if (!has_failed)
            connection->rows = result;
    }
    return false;
}

bool connection_script(struct connection *connection, const char *sql, struct error *error)
{
    return collect(connection, PQsendQuery(connection->handle, sql), error);
}

bool connection_query(struct connection *connection, const char *sql, const struct parameters *parameters,
                      struct error *error)
{
    size_t index = 0;
    while (index < connection->prepared.count && connection->prepared.items[index] != sql)
        index++;
    char name[24];
    snprintf(name, sizeof name, "s%zu", index);
    if (index == connection->prepared.count) {
        if (!collect(connection, PQsendPrepare(connection->handle, name, sql, 0, NULL), error))
            return false;
        VEC_PUSH(&connection->prepared, sql);
    }
    const char *values[MAX_PARAMETERS];
    int lengths[MAX_PARAMETERS];
    int is_binary[MAX_PARAMETERS];
    int count = parameters ? parameters->count : 0;
    for (int i = 0; i < count; i++) {
        values[i] = buf_str(&parameters->values[i]).ptr;
        lengths[i] = (int)parameters->values[i].len;
        is_binary[i] = true;
    }
    return collect(connection,
                   PQsendQueryPrepared(connection->handle, name, count, values, lengths, is_binary, true),
                   error);
}

bool connection_query_array(struct connection *connection, const char *sql, const uint64_t *numbers,
                            size_t count, struct error *error)
{
    struct parameters parameters = {0};
    for (size_t i = 0; i < count; i++)
        parameters_add_number(&parameters, numbers[i]);
    bool ok = connection_query(connection, sql, &parameters, error);
    parameters_release(&parameters);
    return ok;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static bool configure(struct connection *connection, struct error *error)
{
    struct parameters parameters = {0};
    parameters_add_bytes(&parameters, str_of(connection->server->schema));
    parameters_add_bytes(&parameters, str_of(connection->server->label));
    PQsetnonblocking(connection->handle, true);
    bool ok = connection_script(connection, session_settings, error) &&
              connection_query(connection,
                               "SELECT set_config('search_path', quote_ident($1::text), false), "
                               "set_config('application_name', $2::text, false)",
                               &parameters, error);
    parameters_release(&parameters);
    return ok;
}

/* Only a blocking connect gives up on a silent host and goes on to the next. */
static bool connect_to_server(struct connection *connection, struct error *error)
{
    const struct server *server = connection->server;
    /* The address overrides what stands before it. */
    const char *const names[] = {"keepalives_idle",      "keepalives_interval",
                                 "tcp_user_timeout",     "connect_timeout",
                                 "target_session_attrs", "dbname",
                                 "client_encoding",      NULL};
    const char *const values[] = {
        "5",    "5", "20000", "10", server->writes ? "read-write" : "any", secret_reveal(server->address).ptr,
        "UTF8", NULL};
    connection->handle = mem_checked(PQconnectdbParams(names, values, true));
    PQsetNoticeProcessor(connection->handle, ignore_notice, NULL);
    if (PQstatus(connection->handle) != CONNECTION_OK)
        return fail_lost(connection, PQerrorMessage(connection->handle), error);
    if (configure(connection, error))
        return true;
    disconnect(connection);
    return false;
}

static bool is_in_transaction(const struct connection *connection)
{
    return connection->handle && PQtransactionStatus(connection->handle) != PQTRANS_IDLE;
}

static bool attempt(struct connection *connection, connection_work *work, void *context, struct error *error)
{
    connection->may_retry = false;
    if (!connection->handle && !connect_to_server(connection, error)) {
        if (!connection->has_worked)
            error->fault = FAULT_USAGE;
        return false;
    }
    bool ok = work(context, error) &&
              (!is_in_transaction(connection) || connection_script(connection, "COMMIT", error));
    /* Closing the connection rolls back. */
    if (!ok && is_in_transaction(connection))
        disconnect(connection);
    connection->has_worked |= ok;
    if (!ok)
        connection->losses++;
    return ok;
}

static bool wait_before_retry(const struct connection *connection)
{
    for (int i = 0; i < TICKS_BETWEEN_TRIES && !atomic_load(&connection->server->is_interrupted); i++)
        uv_sleep(TICK_MS);
    return !atomic_load(&connection->server->is_interrupted);
}

bool connection_persist(struct connection *connection, connection_work *work, void *context,
                        struct error *error)
{
    struct error failure = {0};
    unsigned tries = 0;
    time_t deadline = 0;
    while (!attempt(connection, work, context, &failure)) {
        if (!tries++)
            deadline = time(NULL) + MAX_OUTAGE_MINUTES * 60;
        /* A connection that has merely gone stale gets its second try at once, and in silence. */
        if (tries == 2 && connection->may_retry && !connection->is_quiet)
            log_warning("%s; waiting for it, for up to %d minutes", failure.text, MAX_OUTAGE_MINUTES);
        if (!connection->may_retry || !connection->has_worked || time(NULL) > deadline ||
            (tries > 1 && !wait_before_retry(connection))) {
            *error = failure;
            return false;
        }
    }
    if (tries > 1 && !connection->is_quiet)
        log_info("The database is back.");
    return true;
}

struct query {
    struct connection *connection;
    const char *sql;
    const struct parameters *parameters;
};

static bool send_query(void *context, struct error *error)
{
    const struct query *query = context;
    return connection_query(query->connection, query->sql, query->parameters, error);
}

bool connection_ask(struct connection *connection, const char *sql, struct parameters *parameters,
                    struct error *error)
{
    bool ok = connection_persist(connection, send_query, &(struct query){connection, sql, parameters}, error);
    if (parameters)
        parameters_release(parameters);
    return ok;
}
