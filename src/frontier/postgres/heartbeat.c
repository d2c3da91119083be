/* A thread that tells the job that this worker is alive, however long its other threads are busy. */
#include <errno.h>

#include "frontier/postgres/worker.h"

enum {
    SECONDS_BETWEEN_BEATS = 1
};

/* A worker that was stopped in the middle of a statement may hold locks, so a silent one is also cut off. */
static bool beat(void *context, struct error *error)
{
    struct worker *worker = context;
    struct connection *connection = &worker->heartbeat.connection;
    return connection_script(connection, "BEGIN; SET LOCAL synchronous_commit = off", error) &&
           connection_query_numbers(
               connection,
               "SELECT pg_terminate_backend(pid) FROM workers JOIN pg_stat_activity"
               "  ON application_name = rtrim(current_setting('application_name'), '0123456789') || id "
               "WHERE id <> $1::int8 AND is_running AND " IS_SILENT
               "  AND usename = current_user AND state <> 'idle'",
               error, worker->id) &&
           connection_query_numbers(connection,
                                    "UPDATE workers SET seen_at = now() WHERE id = (SELECT id FROM workers"
                                    "  WHERE id = $1::int8 AND process = $2::int8 FOR UPDATE SKIP LOCKED)",
                                    error, worker->id, worker->process);
}

/* False when it is time to stop. */
static bool wait_for_next_beat(struct heartbeat *heartbeat)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += SECONDS_BETWEEN_BEATS;
    while (sem_clockwait(&heartbeat->stop, CLOCK_MONOTONIC, &until) != 0)
        if (errno != EINTR)
            return true;
    return false;
}

/* A lasting failure shows on the main connection too, and is reported from there. */
static void *keep_beating(void *context)
{
    struct worker *worker = context;
    struct error ignored;
    while (wait_for_next_beat(&worker->heartbeat))
        connection_persist(&worker->heartbeat.connection, beat, worker, &ignored);
    return NULL;
}

bool heartbeat_start(struct worker *worker, struct error *error)
{
    struct heartbeat *heartbeat = &worker->heartbeat;
    sem_init(&heartbeat->stop, 0, 0);
    errno = pthread_create(&heartbeat->thread, NULL, keep_beating, worker);
    heartbeat->is_started = errno == 0;
    return heartbeat->is_started || fail_errno(error, "cannot start a thread");
}

void heartbeat_stop(struct worker *worker)
{
    struct heartbeat *heartbeat = &worker->heartbeat;
    if (!heartbeat->is_started)
        return;
    sem_post(&heartbeat->stop);
    pthread_join(heartbeat->thread, NULL);
    sem_destroy(&heartbeat->stop);
    connection_release(&heartbeat->connection);
}
