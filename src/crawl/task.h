/* One leased URL, and what is known of it so far. Plain data: pipeline.c moves it along. */
#pragma once

#include "crawl/ticket.h"
#include "crawl/wording.h"
#include "model/link_list.h"
#include "output/output.h"
#include "routes/routes.h"
#include "scope/actions.h"

struct link_addition {
    struct add_request request;
    size_t link; /* the index of the link that it is for */
};

/* The links that a task passes on, in its page's arena. */
struct outlinks {
    struct page_links page;
    size_t done;
    struct survey survey; /* of one window; it has no `page` unless these are a page's own links */
    size_t next_reading;
    /* These three cover one window of links. The items of earlier windows are packed in `list`. */
    struct arena labels;
    struct hash128 *keys;
    struct link_item *items;
    struct buf list;
    size_t packed;
    struct link_target *targets; /* NULL if nothing is rewritten */
    VEC(struct link_addition) additions;
    struct entry *old_targets; /* in TASK_RELINK, the entries that its stored links lead to */
    bool from_public, is_nofollow;
};

/* What a task needs only between its request and its last write. */
struct attempt {
    struct task *task;
    struct visit visit;
    enum visit_result confirmation;
    struct render_job *render_job; /* NULL unless it went to the browser */
    struct outlinks outlinks;
    struct header headers[3]; /* of its request: two conditions and Referer */
    struct url storage_url;   /* where its next request goes, if not to the site; see own_content.h */
    unsigned storage_redirects;
    bool is_storage_public; /* it must not be at a private address */
    struct stored_version previous;
    uint64_t gist;
    str canonical;          /* in the page's memory */
    struct wording wording; /* zeroed unless it is a page with text */
    bool is_switch;         /* see trial.h */
    bool is_missing;        /* it says what a missing page says */
    unsigned formats;       /* the sinks that lack its content */
    bool needs_memory;      /* it has to be parsed alone */
    bool is_captured;       /* there is a response for the sinks */
    struct error *failure;  /* of a write */
    size_t working_memory;  /* these two as the budget has counted them */
    uint64_t unsettled_bytes;
};

struct task {
    struct pipeline *pipeline;
    enum task_state state;
    struct entry entry; /* as leased, and then as it will be completed */
    int last_status;    /* these two of the entry as leased */
    url_id last_redirect;
    struct origin *origin;
    size_t root;
    enum role role;
    struct ticket ticket;
    struct attempt *attempt;
    struct pending_write *pending_write;
    size_t parsed_memory; /* as the budget has counted it */

    /* For the quarantine. */
    struct revision *revision; /* of the latest answer; NULL if that leaves the copy as it is */
    struct revision *probed;   /* of the first, while it is asked for again */
    bool is_copied_page, has_answered, is_examined;
    bool keeps_copy; /* a success is no version of the page */

    unsigned retries;
    bool is_judged, wants_fingerprint;
    bool is_scout;   /* variants of its URL may be waiting for its outcome */
    bool lacks_file; /* its stored version is missing from the mirror */
    struct arena arena;

    struct list_node among_all;
    struct job job; /* for whatever it waits for: a queue, the pool, the frontier or a commit */
};

static inline struct task *task_of(struct job *job)
{
    return CONTAINER_OF(job, struct task, job);
}

static inline struct task *task_at(struct list_node *node)
{
    return CONTAINER_OF(node, struct task, job.node);
}

static inline struct page *task_page(const struct task *task)
{
    return &task->attempt->visit.page;
}
