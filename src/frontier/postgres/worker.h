/*
 * The PostgreSQL back end: one process's view of a job.
 *
 * Every call is a transaction of its own. All that change URLs first lock the job's one row, which keeps ids
 * dense and the tally exact, lets the rules run here as they do for SQLite, and leaves no room for a
 * deadlock. Leases, heartbeats and reads do without that lock.
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "base/map.h"
#include "frontier/backend.h"
#include "frontier/postgres/id_set.h"
#include "frontier/postgres/schema.h"
#include "frontier/rules.h"

enum {
    METADATA_JOB,
    METADATA_OWN,
    METADATA_KINDS
};

/* What frontier_commit() will send, all in one transaction. */
struct outbox {
    struct arena arena;
    entry_list completions, amendments;
    struct map metadata[METADATA_KINDS]; /* a `str *` by name */
    bool ends_run;
};

struct heartbeat {
    struct connection connection;
    pthread_t thread;
    sem_t stop;
    bool is_started;
};

struct worker {
    struct frontier frontier;
    struct arena arena;
    struct server server;
    const char *job;
    uint64_t seed; /* of the URLs' keys */

    uint32_t id;      /* 0 for a reader */
    uint32_t process; /* which start of this worker it is */
    bool began_shift; /* see the table "job" */
    struct run run;   /* the one that it works in; for a reader, the latest */

    struct connection connection;
    struct tally tally; /* the job's, while it is locked */
    struct outbox outbox;
    struct id_set leases;    /* those that the caller has, whether or not they were lost */
    unsigned losses_handled; /* see connection.losses */
    struct map bookmarks;    /* by origin: a `url_id *` after which its next lease starts */
    time_t swept_at;

    struct heartbeat heartbeat;
    uint64_t last_message;
    bool has_synced;
};

static inline struct worker *worker_of(struct frontier *frontier)
{
    return CONTAINER_OF(frontier, struct worker, frontier);
}

/* --- job.c --- */

/* Begins a transaction, and reads `tally`. */
bool job_lock(struct worker *worker, struct error *error);
bool job_save_tally(struct worker *worker, struct error *error);
bool job_fail_damaged(const struct worker *worker, struct error *error);
/* Brings a reader's `run` up to date. */
bool job_refresh_run(struct worker *worker, struct error *error);
bool job_begin_run(struct frontier *frontier, struct run *run, struct error *error);
bool job_tally(struct frontier *frontier, struct tally *tally, struct error *error);
bool job_check_limits(struct frontier *frontier, struct limit_check *const *checks, size_t count,
                      struct error *error);

/* --- membership.c --- */

bool membership_join(struct worker *worker, const char *folder, str terms, struct error *error);
void membership_leave(struct worker *worker);
bool membership_list(struct frontier *frontier, worker_visitor *visit, void *context, struct error *error);

/* --- heartbeat.c --- */

bool heartbeat_start(struct worker *worker, struct error *error);
void heartbeat_stop(struct worker *worker);

/* --- rows.c: reading and writing records. --- */

/* The columns that rows_read() expects, first in a result, from "urls u". */
#define ROW_COLUMNS "u.id, u.holder, u.href, u.claim, u.outcome"
/* Joins "urls u" to "wanted" by one look-up each, whatever the planner believes of the table's size. */
#define WITH_THEIR_URLS " CROSS JOIN LATERAL (SELECT * FROM urls WHERE id = wanted.id LIMIT 1) u "
enum {
    ROW_LINKS_COLUMN = 5, /* which must follow them, if only as NULL */
    ROW_EXTRA_COLUMN
};

struct row {
    struct record record;
    uint32_t file_owner;
    bool is_new, is_changed;
    bool ends_lease;
    enum state stored_state; /* these three as the table has them, for the tally and the queue */
    enum priority stored_priority;
    enum pending_work stored_pending;
};

typedef VEC(struct row *) row_list;

/* From the last result. The row lives in `arena`, or if that is NULL in the result. */
bool rows_read(struct worker *worker, int index, uint32_t run, struct arena *arena, struct row *row,
               struct error *error);
/* With the job locked: stores those that are new or changed, and keeps the queue and the tally in step. */
bool rows_write(struct worker *worker, const row_list *rows, struct error *error);
bool rows_get(struct frontier *frontier, const url_id *ids, size_t count, struct arena *arena,
              struct entry *entries, struct error *error);
bool rows_read_page(struct frontier *frontier, url_id after, bool with_links, struct arena *arena,
                    entry_list *page, struct error *error);
bool rows_require_formats(struct frontier *frontier, unsigned formats, unsigned stale, struct error *error);

/* --- additions.c --- */

bool additions_add(struct frontier *frontier, struct add_request *const *additions, size_t count,
                   struct error *error);

/* --- leases.c --- */

bool leases_list_origins(struct frontier *frontier, origin_visitor *visit, void *context,
                         struct error *error);
bool leases_take(struct frontier *frontier, struct lease_request *requests, size_t count, lease_visitor *take,
                 void *context, struct error *error);
/* Older URLs may have become free. */
void leases_rewind(struct worker *worker);

/* --- outbox.c --- */

bool outbox_complete(struct frontier *frontier, const struct entry *const *entries, size_t count,
                     struct error *error);
bool outbox_amend(struct frontier *frontier, const struct entry *const *entries, size_t count,
                  struct error *error);
bool outbox_end_run(struct frontier *frontier, struct error *error);
bool outbox_read_metadata(struct frontier *frontier, bool is_own, str name, struct buf *value,
                          struct error *error);
/* At once. */
bool outbox_replace_metadata(struct frontier *frontier, str name, str old, str value, struct error *error);
bool outbox_write_metadata(struct frontier *frontier, bool is_own, str name, str value, struct error *error);
bool outbox_commit(struct frontier *frontier, struct error *error);
void outbox_release(struct outbox *outbox);

/* --- sync.c --- */

bool sync_publish(struct frontier *frontier, const struct message *messages, size_t count,
                  struct error *error);
bool sync_exchange(struct frontier *frontier, struct sync *sync, struct arena *arena, struct error *error);
