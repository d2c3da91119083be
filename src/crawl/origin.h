/* The origins that a run has met, and what must happen before each one's first page. */
#pragma once

#include "crawl/task_state.h"
#include "model/entry.h"
#include "scope/robots.h"
#include "session/session.h"

enum letter_case {
    CASE_UNKNOWN,
    CASE_MATTERS,
    CASE_IGNORED,
};

struct origin {
    str name;
    struct origin_queue *queue;
    struct task_counts tasks;

    bool is_opening, is_open;
    struct session *session;
    struct robots *robots;
    uint64_t robots_expire_at; /* by the loop's clock */
    struct robots_request *robots_request;
    struct list parked;    /* jobs that wait for the session or for robots.txt */
    struct reason failure; /* why none of its URLs can be fetched in this run */
    bool has_pages;        /* and not only assets */

    /* For letter_case.c. */
    enum letter_case letter_case; /* in paths */
    struct case_probe *case_probe;

    /* For refill.c. */
    bool may_have_work;          /* in the frontier */
    enum priority next_priority; /* that work has no better one */
    bool is_low, is_active;
    struct list_node among_low;
    /* For trial.c. */
    const struct task *trial;
    bool awaits_answer;
    /* For limits.c: the assets that were refused before a page gave it a place under the host limit. */
    VEC(url_id) early_assets;
};

/* The request that needs an origin, and so stands for all that follow. */
struct first_request {
    const struct url *url;
    size_t root;
    bool from_public;
};

struct origins {
    struct network *network;
    struct sessions *sessions;
    /* A robots.txt has named a sitemap. */
    void (*found_sitemap)(void *context, const struct first_request *sitemap);
    void *context;

    VEC(struct origin *) all;
    VEC(struct robots *) robots; /* expired ones too, which a waiting ticket may point to */
    struct arena arena;
};

void origins_release(struct origins *origins);
struct origin *origins_get(struct origins *origins, str name);
/* Calls the job's `done` when the origin's session is open and, if `needs_robots`, its robots.txt is read. */
void origins_prepare(struct origins *origins, const struct first_request *first, bool needs_robots,
                     struct job *job);
void origins_set_robots(struct origins *origins, struct origin *origin, str text, uint64_t now);
/* Reads robots.txt again if it has expired by `now`. The old rules hold until there are new ones. */
void origins_refresh_robots(struct origins *origins, struct origin *origin,
                            const struct first_request *request, uint64_t now);
/* The sessions' `opened` hook. */
void origin_opened(void *context, struct origin_queue *queue, str problem);
