/* Shared by render.c (the pages) and the files that handle their requests and controls. */
#pragma once

#include "fetch/browser/renderer.h"
#include "render/render.h"
#include "request/internal_request.h"

typedef VEC(struct subrequest *) subrequest_list;

struct render_context {
    struct render_options crawl;
    struct renderer *renderer; /* NULL once it is closed */
    size_t pages;              /* in the browser, or waiting for it */

    struct list subrequests;
    subrequest_list renewals; /* of tokens; the first is under way */
    struct map shared;        /* scripts and style sheets by URL, answered or under way */
    size_t shared_memory;
    subrequest_list unarchived; /* of those; they belong to no one page */
    bool has_archived;          /* since `shared` was last emptied */
    struct map open_urls;       /* that have answered a logged-in script */
    struct map guarded_urls;    /* that have answered 401, so that their other answers prove a login */
    struct map logged_refusals;
    unsigned warnings;
    struct list checks; /* the jobs of sessions' probes, which it owns */
};

struct render_job {
    struct render_context *context;
    struct page *page;
    struct render_params params;
    struct rendering rendering;
    struct job *job;
    void (*done)(struct job *job);
    struct job reading;
    struct list_node among_checks;

    unsigned login; /* whose storage it was given */
    unsigned request_count;
    bool lost_access;          /* a request was turned away that has worked before */
    bool was_let_in;           /* by one of the `guarded_urls` */
    struct buf refusal;        /* the first request that was not sent and may be missed, and why */
    bool is_refusal_telling;   /* so it counts even if the page has text */
    bool lacks_operation_text; /* that request, which the page may yet send again in full */
    struct buf defect;         /* the first request that failed, and why */
    bool lacks_site_data;      /* a request to any origin of its site has failed */
    bool met_error;            /* its site has answered one with an error */
    bool met_void;             /* or with nothing */
    subrequest_list answers;
    size_t answer_memory;
    VEC(struct side_exchange) exchanges;
};

struct subrequest {
    struct render_context *context;
    struct list_node node;
    unsigned references; /* from its own sending, the context's lists and its page */
    struct arena arena;
    VEC(struct page_request *) askers; /* several for a shared one; none once it is answered */

    struct script_request admission;
    bool is_shared;
    struct internal_request internal;
};

static inline const struct url *subrequest_url(const struct subrequest *sub)
{
    return &sub->internal.page.call.request.url;
}

static inline bool is_on_site(const struct render_job *render_job, const struct url *url)
{
    return str_eq(url_registrable_domain(url), url_registrable_domain(&render_job->rendering.url));
}

/* answers.c */
/* Whether a script's request was refused for want of a login. */
bool was_turned_away(const struct page *page);
void answer_note(struct render_job *render_job, const struct subrequest *sub);

/* controls.c. As `judge_controls` of a rendering. */
void controls_judge(struct rendering *rendering, str outline, struct buf *verdicts);

/* effects.c */
enum request_effect effect_of(const struct render_job *render_job, const struct request *request);
/* Answers that the server does not know the operation. */
void stored_operation_decline(struct page_request *asker);
/* Takes back the page's refusal if this request repeats such an operation with its text. */
void stored_operation_note_text(struct render_job *render_job, const struct request *request);
/* Logs it, and notes it on its page, which may be NULL. */
void refusal_note(struct render_job *render_job, const struct subrequest *sub, struct reason reason);

/* render_request.c */
void subrequest_start(struct page_request *asker);
void subrequests_archive(struct render_job *render_job);
void subrequests_release(subrequest_list *list);
void subrequests_free_all(struct render_context *context);
