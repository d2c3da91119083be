/*
 * The crawl's durable state, and the authority on which URLs were seen. SQLite and PostgreSQL implement it.
 * Calls block and take batches; one thread at a time may make them. Changes last once frontier_commit()
 * returns. A shared frontier shows completions, amendments and the end of a run only from then on, even to
 * their own worker; its other changes last at once. shared.h has what only shared frontiers do.
 */
#pragma once

#include "model/entry.h"
#include "model/settings.h"

struct frontier;

enum frontier_access {
    FRONTIER_READ, /* also while a crawl runs */
    FRONTIER_WRITE,
};

/* `folder` is DIR/.hallpass, which a writer has made and locked; a reader of a shared job passes NULL. */
struct frontier *frontier_open(const struct state_settings *settings, const char *folder,
                               enum frontier_access access, struct error *error);
/* Drops what was not committed, and gives up its leases. */
void frontier_close(struct frontier *frontier);
/* Whether other processes work on the same crawl. */
bool frontier_is_shared(const struct frontier *frontier);
/* The one call for any thread or signal handler: makes a wait for an unreachable database fail soon. */
void frontier_interrupt(struct frontier *frontier);
bool frontier_commit(struct frontier *frontier, struct error *error);
/* It need not wait for the disk. A kill loses nothing, and a power cut may go back to an earlier commit. */
bool frontier_commit_unsynced(struct frontier *frontier, struct error *error);

/* --- Runs. One is a whole crawl or update, with all its resumes. --- */

struct run {
    uint32_t number; /* from 1 */
    bool is_resumed;
    bool is_finished;
    bool is_joined; /* other workers are in it, or have only just left */
    int64_t started_at;
};

/* Joins the unfinished run, or starts the next: all URLs but the mentioned get PENDING_FETCH and CHANGE_NONE.
 */
bool frontier_begin_run(struct frontier *frontier, struct run *run, struct error *error);
bool frontier_end_run(struct frontier *frontier, struct error *error);

/* --- Adding. --- */

enum add_result {
    ADD_NEW,
    ADD_IMPROVED,
    ADD_SEEN,
};

/*
 * A new URL is added in `state`: queued (with PENDING_FETCH), skipped or mentioned. A `discovery.root` of 0
 * means the URL itself. A URL that was seen before is improved by a discovery with a lower depth, role or
 * standing (a mention's do not count): it keeps the lower of each, with the label and the trail of that
 * standing, and takes the rest of the new discovery. Then
 *  - if it was skipped or mentioned, and the request is to queue it, it is queued with PENDING_FETCH; such a
 *    request with `other_rules` and another root improves a skipped URL too;
 *  - if it was mentioned, and the request is to skip it, it takes that state and reason;
 *  - if it became shallower, and has links or a redirect and no pending work, it gets PENDING_RELINK; with
 *    PENDING_FETCH, its stored version loses its validators instead.
 * A URL may be in a batch more than once.
 */
struct add_request {
    struct url url;
    struct discovery discovery;
    enum state state;
    struct reason reason;
    bool other_rules; /* roots differ in their rules or limits, so one may take what another has skipped */
    bool is_repeat;   /* it gets PENDING_FETCH whatever has become of it; see frontier_requeue() */
    bool is_from_stranger; /* another site's file has the link, so it improves no action or control */

    /* The answer. `seen` has all but the strings. */
    enum add_result novelty;
    struct seen_url {
        url_id id, root, redirect;
        uint32_t depth;
        enum role role;
        enum standing standing;
        enum state state;
        enum pending_work pending;
        unsigned formats;
        uint8_t suffix;
    } seen;
};

bool frontier_add(struct frontier *frontier, struct add_request *const *additions, size_t count,
                  struct error *error);

/* Has URLs that are not leased fetched again in this run. */
bool frontier_requeue(struct frontier *frontier, const url_id *ids, size_t count, struct error *error);

/* --- Working. --- */

/* Names each origin that has URLs to lease. */
typedef void origin_visitor(void *context, str origin);
bool frontier_list_origins(struct frontier *frontier, origin_visitor *visit, void *context,
                           struct error *error);

struct lease_request {
    str origin;
    size_t max_count;
    enum priority max_priority;

    /* The answer. */
    size_t leased;
    enum priority priority; /* of all that were leased */
};

/*
 * Leases URLs with pending work to `take`: of the best priority that has any, the oldest first. `take` must
 * not call the frontier. Entries come with their links for PENDING_RELINK only. A lease lasts until it is
 * completed, or its worker falls silent.
 */
typedef void lease_visitor(void *context, size_t request_index, const struct entry *entry);
bool frontier_lease(struct frontier *frontier, struct lease_request *requests, size_t count,
                    lease_visitor *take, void *context, struct error *error);

enum limit_result {
    LIMIT_PASSED,
    LIMIT_HOSTS_EXCEEDED,
    LIMIT_URLS_EXCEEDED,
};

/*
 * Each root numbers its origins and its URLs as they are accepted, for good. One passes while its number is
 * within the limit, so checking again costs nothing, and a later run may have other limits.
 */
struct limit_check {
    url_id id, root;
    str origin;
    uint64_t host_limit, url_limit; /* 0 for none, and then nothing is counted */
    bool may_add_origin;
    bool is_dry_run; /* nothing is counted */
    enum limit_result result;
    uint64_t origins_left; /* after a passed dry run: for new origins, or UINT64_MAX if this one is counted */
};

bool frontier_check_limits(struct frontier *frontier, struct limit_check *const *checks, size_t count,
                           struct error *error);

/*
 * Ends the leases and stores the entries' state, change, status, reason, redirect and version, and their
 * links unless `links.ptr` is NULL. Their `discovery` and `pending` are as leased. An entry with
 * PENDING_RELINK stores nothing. If a URL's discovery has improved since, it keeps the work that
 * frontier_add() would give it now. A lease that was lost completes nothing.
 */
bool frontier_complete(struct frontier *frontier, const struct entry *const *entries, size_t count,
                       struct error *error);
/* Stores the same fields of entries that are not leased, to fix links and prune. Pending work stays. */
bool frontier_amend(struct frontier *frontier, const struct entry *const *entries, size_t count,
                    struct error *error);
/* Gives PENDING_FETCH to each stored URL whose version lacks one of `formats`, once all have lost `stale`. */
bool frontier_require_formats(struct frontier *frontier, unsigned formats, unsigned stale,
                              struct error *error);

/* --- Reading. --- */

/* Without links. An unknown id gives a zeroed entry. */
bool frontier_get(struct frontier *frontier, const url_id *ids, size_t count, struct arena *arena,
                  struct entry *entries, struct error *error);
/* By id, in bounded memory. The visitor may call frontier_get(). */
bool frontier_scan(struct frontier *frontier, bool with_links, entry_visitor *visit, void *context,
                   struct error *error);

struct tally {
    struct run run;
    uint64_t states[STATE_COUNT];
    uint64_t pending; /* URLs with pending work, leased or not */
};

/* Cheap enough to call several times a second. */
bool frontier_tally(struct frontier *frontier, struct tally *tally, struct error *error);

/* Small named values of the whole crawl. An unset one is empty. Reading appends to `value`. */
bool frontier_read_metadata(struct frontier *frontier, str name, struct buf *value, struct error *error);
bool frontier_write_metadata(struct frontier *frontier, str name, str value, struct error *error);
/* Where workers race to replace `old`, the first wins, and all read its value from then on. */
bool frontier_replace_metadata(struct frontier *frontier, str name, str old, str value, struct error *error);
/* Reading and writing values that concern this DIR alone, and so differ between the workers of a job. */
bool frontier_read_own_metadata(struct frontier *frontier, str name, struct buf *value, struct error *error);
bool frontier_write_own_metadata(struct frontier *frontier, str name, str value, struct error *error);
