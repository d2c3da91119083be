/* A thread that tells the job that this worker lives, however long its other threads are busy. */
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
static bool rest(struct heartbeat *heartbeat)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += SECONDS_BETWEEN_BEATS;
    pthread_mutex_lock(&heartbeat->mutex);
    int status = 0;
    while (!heartbeat->is_stopping && status != ETIMEDOUT)
        status = pthread_cond_timedwait(&heartbeat->stop, &heartbeat->mutex, &until);
    bool goes_on = !heartbeat->is_stopping;
    pthread_mutex_unlock(&heartbeat->mutex);
    return goes_on;
}

/* A lasting failure shows on the main connection too, and is reported from there. */
static void *keep_beating(void *context)
{
    struct worker *worker = context;
    struct error ignored;
    while (rest(&worker->heartbeat))
        connection_persist(&worker->heartbeat.connection, beat, worker, &ignored);
    return NULL;
}

bool heartbeat_start(struct worker *worker, struct error *error)
{
    struct heartbeat *heartbeat = &worker->heartbeat;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&heartbeat->stop, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&heartbeat->mutex, NULL);
    errno = pthread_create(&heartbeat->thread, NULL, keep_beating, worker);
    heartbeat->is_started = errno == 0;
    return heartbeat->is_started || fail_errno(error, "cannot start a thread");
}

void heartbeat_stop(struct worker *worker)
{
    struct heartbeat *heartbeat = &worker->heartbeat;
    if (!heartbeat->is_started)
        return;
    pthread_mutex_lock(&heartbeat->mutex);
    heartbeat->is_stopping = true;
    pthread_cond_signal(&heartbeat->stop);
    pthread_mutex_unlock(&heartbeat->mutex);
    pthread_join(heartbeat->thread, NULL);
    pthread_cond_destroy(&heartbeat->stop);
    pthread_mutex_destroy(&heartbeat->mutex);
    connection_release(&heartbeat->connection);
}
