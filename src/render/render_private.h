/* Shared by render.c (the pages), render_request.c (their requests) and render_admit.c (which are sent). */
#pragma once

#include "crawl/crawl_private.h"
#include "fetch/browser/renderer.h"
#include "render/render.h"

typedef VEC(struct subrequest *) subrequest_list;

struct render_context {
    struct crawl *crawl;
    struct renderer *renderer; /* NULL once it is closed */
    size_t pages;              /* in the browser, or waiting for it */

    struct list subrequests;
    struct map shared; /* scripts and style sheets by URL, answered or under way */
    size_t shared_memory;
    subrequest_list unarchived; /* of those; they belong to no one page */
    bool has_archived;          /* since `shared` was last emptied */
    struct map open_urls;       /* that have answered a logged-in script */
    struct map told;            /* the refusals that the user has heard of */
    unsigned warnings;
};

struct render_job {
    struct render_context *render_context;
    struct page *page;
    struct render_params params;
    struct rendering rendering;
    struct job *job;
    void (*done)(struct job *job);
    struct job reading;

    unsigned request_count;
    bool lost_access;  /* a request was turned away that has worked before */
    struct buf defect; /* the first request that failed, and why */
    subrequest_list answers;
    size_t answer_memory;
    VEC(struct side_exchange) exchanges;
};

struct subrequest {
    struct render_context *render_context;
    struct list_node node;
    unsigned holders; /* its own way, the studio's lists and its page */
    struct arena arena;
    VEC(struct page_request *) askers; /* several for a shared one; none once it is answered */

    struct render_params params;
    struct origin *home; /* the page's */
    str referrer;
    bool is_shared, is_frame;
    struct job admission;
    struct filter_question question;
    unsigned commands_passed;
    struct internal_request internal;
};

static inline const struct url *subrequest_url(const struct subrequest *sub)
{
    return &sub->internal.page.call.request.url;
}

/* render_admit.c */
void subrequest_admit(struct job *admission);

/* render_request.c */
void subrequest_start(struct page_request *asker);
void subrequest_send(struct subrequest *sub, const struct origin *origin);
void subrequest_refuse(struct subrequest *sub);
void subrequests_archive(struct render_job *render_job);
void subrequests_let_go(subrequest_list *list);
void subrequests_free_all(struct render_context *render_context);
