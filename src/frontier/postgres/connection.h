/* One connection to a job's schema, which reconnects when the server is back. For one thread. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "base/secret.h"
#include "base/vec.h"
#include "frontier/postgres/wire.h"

/* What a process's connections share. */
struct server {
    const struct secret *address;
    const char *schema;
    const char *label;          /* their application_name */
    bool writes;                /* so a standby among its hosts is passed over */
    atomic_bool is_interrupted; /* waits end soon */
};

/* Set `server`, and zero the rest. */
struct connection {
    struct server *server;
    bool is_quiet;   /* it does not log outages */
    bool has_worked; /* until then a failure to connect is final */
    unsigned losses; /* how often a piece of work was cut off, its effect unknown */
    PGresult *rows;  /* of the last statement */

    PGconn *handle;
    VEC(const char *) prepared;
    bool may_retry; /* after the last failure */
};

/* Refuses an address that libpq cannot read, or would misread so as to show a part of the password. */
bool server_check_address(const struct server *server, struct error *error);
void connection_release(struct connection *connection);

/*
 * Connects if need be and does `work`, again and again while the server is away or asks for that. So `work`
 * must be safe to repeat, even after it has taken effect. A transaction that it leaves open is committed if
 * it returned true, and rolled back if not.
 */
typedef bool connection_work(void *context, struct error *error);
bool connection_persist(struct connection *connection, connection_work *work, void *context,
                        struct error *error);

/* For use inside `work`. `sql` is one statement that lives as long as the connection. */
bool connection_query(struct connection *connection, const char *sql, const struct parameters *parameters,
                      struct error *error);
/* The same, with parameters that are all numbers. */
#define connection_query_numbers(connection, sql, error, ...) \
    connection_query_array(connection, sql, (uint64_t[]){__VA_ARGS__}, \
                           COUNT_OF(((uint64_t[]){__VA_ARGS__})), error)
bool connection_query_array(struct connection *connection, const char *sql, const uint64_t *numbers,
                            size_t count, struct error *error);
/* Any number of statements, without parameters. */
bool connection_script(struct connection *connection, const char *sql, struct error *error);

/* One statement as a whole piece of work. Releases the parameters. */
bool connection_ask(struct connection *connection, const char *sql, struct parameters *parameters,
                    struct error *error);
