/* A job's tables, in a schema of its own. */
#pragma once

#include "frontier/postgres/connection.h"

#define SCHEMA_PREFIX "hallpass_"

/* Makes the schema unless it exists, which fails without `may_create`. For use in connection_persist(). */
bool schema_ensure(struct connection *connection, bool may_create, struct error *error);

/* SQL: a worker whose last heartbeat is older than this is gone. A server restart counts as a heartbeat. */
#define SILENCE_LIMIT "interval '10 s'"
#define IS_SILENT "(greatest(seen_at, pg_postmaster_start_time()) < now() - " SILENCE_LIMIT ")"
#define IS_WORKING "(is_running AND NOT " IS_SILENT ")"
/* Brings the tables of format 1 up to date, within the caller's transaction. */
bool schema_upgrade(struct connection *connection, struct error *error);
