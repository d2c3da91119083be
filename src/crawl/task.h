/*
 * One leased URL on its way: admit, send, read, confirm, judge, follow its links, write, commit.
 * A task is in one place at a time, and each step ends by handing it to the next.
 */
#pragma once

#include "crawl/filter_process.h"
#include "frontier/frontier.h"
#include "model/link_list.h"
#include "output/output.h"
#include "scope/actions.h"
#include "scope/scope.h"
#include "session/session.h"

/* The part of its way that a task is counted in, for the bounds on each. */
enum leg {
    LEG_WAITING, /* for a verdict, or for its turn */
    LEG_RESTING, /* before a retry */
    LEG_SENT,
    LEG_HELD,     /* by its session */
    LEG_WORKING,  /* being read, followed or written */
    LEG_FINISHED, /* for the next commit */
    LEG_COUNT,
};

/* An offer, and the link that it was made for. */
struct link_addition {
    struct add_request addition;
    size_t link;
};

/* The links that a task passes on, in its page's arena. */
struct outlinks {
    const struct link *links;
    size_t count, done;
    struct page_links page; /* the same, for the guard on actions */
    /* These two cover one window of links, and the items of earlier windows are packed in `list`. */
    struct hash128 *keys;
    struct link_item *items;
    struct buf list;
    size_t packed;
    struct link_target *targets; /* NULL if nothing is rewritten */
    VEC(struct link_addition) additions;
    bool from_public, is_nofollow;
};

/* What a task needs only between its request and its last write. */
struct attempt {
    struct task *task;
    struct visit visit;
    struct outlinks outlinks;
    struct header conditions[2];
    struct stored_version previous;
    uint64_t quota_awaited; /* its part of the crawl's */
    unsigned formats;       /* the sinks that lack its content */
    bool needs_turn;        /* see reading.c */
    bool is_captured;
    struct error *failure; /* of a write */
    size_t memory;         /* as counted */
};

struct task {
    struct crawl *crawl;
    struct origin *origin;
    struct entry entry; /* as leased, and then as it will be completed */
    size_t root;
    enum role role;
    enum leg leg;
    struct attempt *attempt;
    struct pending_write *pending_write;
    size_t read_memory; /* as counted */

    struct verdict asked; /* the latest, which names the command or the limits that it waits for */
    unsigned commands_passed;
    unsigned retries;
    bool is_trap_judged, wants_fingerprint;
    bool is_on_trial; /* it opens an origin that has no place under the host limit yet */
    bool lacks_file;  /* its copy is missing from the mirror */
    struct arena arena;

    struct list_node among_all;
    struct job job;
    union {
        struct nap nap;
        struct filter_question question;
        struct limit_check *limit_check;
        struct entry *looked_up;
    };
};

static inline struct task *task_of(struct job *job)
{
    return CONTAINER_OF(job, struct task, job);
}

static inline struct page *task_page(const struct task *task)
{
    return &task->attempt->visit.page;
}

static inline bool task_is_asset(const struct task *task)
{
    return task->role == ROLE_ASSET || task->role == ROLE_IMAGE;
}

/* task.c. task_new() may run on any thread; the loop then calls task_enlist(). */
struct task *task_new(struct crawl *crawl, const struct entry *entry);
void task_enlist(struct task *task, struct origin *origin);
void task_free(struct task *task);
void task_enter(struct task *task, enum leg leg);
struct attempt *task_attempt(struct task *task);
void task_end_attempt(struct task *task);

/* admit.c */
struct verdict admit(struct crawl *crawl, struct origin *origin, struct candidate *candidate);
void task_admit(struct task *task);
void task_refuse(struct task *task, str reason);
/* limits.c */
void task_limit_check(struct task *task);
bool task_needs_trial(const struct task *task);
void task_begin_trial(struct task *task);
void task_end_trial(struct task *task);
/* request.c */
bool task_send_next(struct origin_queue *queue);
void task_queue(struct task *task, bool at_front);
void task_confirm(struct task *task);
/* reading.c. task_count_read_memory() may run on the thread that has the task. */
void task_read(struct task *task);
/* On the thread that has the task, after each parse. */
void task_read_secrets(struct task *task);
void task_count_read_memory(struct task *task, size_t memory);
void task_pass_turn(struct task *task);
/* outcome.c */
void task_settled(struct visit *visit, enum visit_result result);
void task_conclude(struct task *task, enum state state, str reason);
/* postponed.c. False if its address can be requested now. */
bool task_postpone(struct task *task);
/* redirects.c */
bool task_redirects_endlessly(struct task *task, const struct url *target);
/* links.c */
void task_prepare_links(struct task *task, const struct link *links, size_t count);
void task_follow_links(struct task *task);
void outlinks_pack(struct outlinks *out);
void task_relink(struct task *task);
/* commit.c */
void task_write(struct task *task);
void task_finish(struct task *task);
