/* The state of a running crawl, for the steps in task.h. All of it belongs to the network thread. */
#pragma once

#include <stdatomic.h>

#include "cluster/cluster.h"
#include "crawl/crawl.h"
#include "crawl/folder.h"
#include "crawl/seen_cache.h"
#include "crawl/task.h"
#include "frontier/batcher.h"
#include "request/internal_request.h"
#include "scope/traps.h"

/* The names of the state's notes. */
#define META_CHECKPOINT "output-mark"
#define META_LOGINS "logins"
#define META_TRAPS "trap-cuts"
#define META_MOVES "moved-roots"
#define META_SCOPE "scope"
#define META_QUOTA "quota-used"

struct origin {
    struct crawl *crawl;
    str name;
    struct origin_queue *queue;
    size_t tasks[LEG_COUNT];

    bool may_have_work; /* in the frontier */
    bool is_low;
    bool is_active; /* it has URLs at hand, or expects some */
    struct list_node among_low;

    bool is_opening, is_open;
    struct session *session;
    str failure; /* why none of its URLs can be fetched in this run */
    bool has_pages;
    VEC(url_id) early_assets; /* refused since no page had given it a place under the host limit */

    struct robots *robots;
    struct robots_internal *robots_internal;
    struct list parked; /* jobs that wait for the session or for robots.txt */
};

/* The start URLs' places in the state. */
struct roots {
    url_id *ids;                 /* as the settings have them */
    struct map by_id;            /* to the id's place in `ids` */
    bool differ;                 /* in their rules or limits */
    struct buf moves;            /* see META_MOVES */
    struct map known_moves;      /* its lines */
    struct limit_trials *trials; /* one for each, once needed; see limits.c */
};

/* Finished tasks on their way to being durable. */
struct commit_group {
    struct list tasks;
    size_t memory;
};

struct committer {
    struct pool *thread;
    struct job job;
    struct commit_group gathering, committing;
    bool is_busy, is_due, has_failed;
    struct buf mark;
    struct error error;
    size_t trap_cuts_saved, moves_saved;
};

struct reading {
    atomic_size_t memory; /* the pool adds to it too */
    struct task *turn;
    struct list waiting;
    bool has_much_to_return;
};

/* Each is zeroed when it has been requeued. */
struct postponed {
    url_id id, referrer;
};

struct crawl {
    const struct settings *settings;
    unsigned formats; /* that a copy must be in */
    struct folder folder;
    struct frontier *frontier;
    struct run run;
    struct output *output;
    struct scope *scope;
    struct traps *traps; /* NULL without trap limits */
    struct roots roots;
    struct seen_cache seen;
    struct arena arena;

    struct network network;
    struct sessions *sessions;
    struct batcher batcher;
    struct committer committer;
    struct cluster *cluster;     /* NULL unless the job is shared */
    struct map filter_processes; /* by command */

    VEC(struct origin *) origins;
    size_t active_origins;
    struct list low;
    struct list all_tasks;
    size_t tasks[LEG_COUNT];
    size_t working_memory;
    struct reading reading;
    VEC(url_id) to_repeat; /* redirects that a cookie may have changed, and early assets */
    struct map postponed;  /* by URL */

    uv_timer_t ticker;
    uint64_t ticks;
    uv_async_t interruption;
    atomic_int interrupted_by;
    bool may_survey, is_finished;

    progress_observer *observe;
    void *observer_context;
    struct tally tally;
    uint64_t started_at; /* the loop's time */
    uint64_t pages, quota_used;
    uint64_t quota_awaited; /* the bytes of answers that are still being read or held */
    uint64_t starts_locked_out, empty_pages, failures_told;
    struct examples pages_with_keys;
    struct buf latest_url;
    VEC(struct progress_sample) samples;
    double sample_interval;
};

/* A request that waits for its origin to be ready. */
struct newcomer {
    const struct url *url;
    size_t root;
    bool from_public;
    struct job *job; /* whose `done` admits it again */
};

/* admit.c */
struct filter_process *filter_for(struct crawl *crawl, const char *command);

/* origin.c */
struct origin *origin_named(struct crawl *crawl, str name);
/* Parks the newcomer until its origin's session is open and, if `needs_robots`, its robots.txt is read. */
void origin_prepare(struct origin *origin, const struct newcomer *newcomer, bool needs_robots);
void origin_opened(void *context, struct origin_queue *queue, str problem);
void origin_release(struct origin *origin);

/* supply.c */
void refill_expect_work(struct origin *origin);
void refill_check(struct origin *origin);
void refill_make_lease_requests(struct crawl *crawl);
void refill_lease(void *context, struct batch *batch, size_t request_index, const struct entry *entry);
void refill_receive(struct crawl *crawl, struct batch *batch);

/* roots.c */
bool roots_plant(struct crawl *crawl, struct error *error);
/* The index of the root with this id, or STR_NONE. */
size_t roots_find(const struct roots *roots, url_id id);
bool roots_move(struct crawl *crawl, size_t root, const struct url *from, const struct url *to);
/* `moves` are lines of a META_MOVES. */
void roots_repeat_moves(struct crawl *crawl, str moves);
void roots_addition_sitemap(struct crawl *crawl, size_t root, const struct url *url, bool from_public);
void roots_release(struct roots *roots);

/* reading.c */
void reading_take_turn(struct crawl *crawl);

/* postponed.c */
void postponed_repeat(struct crawl *crawl);

/* redirects.c */
bool redirects_recall(struct crawl *crawl, struct error *error);

/* commit.c */
void committer_take_turn(struct crawl *crawl, bool is_urgent);
bool committer_has_room(const struct committer *committer);
/* Whether it holds so little that a large page fits beside it. */
bool committer_is_light(const struct committer *committer);
bool committer_is_idle(const struct committer *committer);

/* opening.c */
bool crawl_open_state(struct crawl *crawl, struct error *error);

/* finish.c */
bool crawl_finish(struct crawl *crawl, bool is_complete, struct summary *summary, struct error *error);
