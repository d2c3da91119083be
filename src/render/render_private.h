/* Shared by render.c (the pages) and the files that handle their requests and controls. */
#pragma once

#include "fetch/browser/renderer.h"
#include "render/render.h"
#include "request/internal_request.h"

typedef VEC(struct subrequest *) subrequest_list;

enum {
    MAX_REMEMBERED = 4096
};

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
    struct map answered_shapes; /* of requests */
    struct map long_polls;      /* likewise */
    struct map logged_refusals;
    unsigned warnings;
    bool has_warned_of_replay;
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
    bool lost_access;           /* a request was turned away that has worked before */
    bool was_let_in;            /* by one of the `guarded_urls` */
    struct buf refusal;         /* the requests that were not sent and may be missed, and why */
    struct map missed_shapes;   /* of the addresses in it that count even if the page has text */
    bool misses_command;        /* it holds just one, whose address says that it acts */
    bool lacks_operation_text;  /* it holds just one, which the page may yet send again in full */
    struct map answered_shapes; /* of its requests */
    struct buf defect;          /* a request that failed, and why */
    bool has_new_defect;        /* which its copy was made without */
    bool lacks_site_data;       /* a request to any origin of its site has failed, and did not for the copy */
    bool met_error;             /* its site has answered one with an error */
    bool met_void;              /* or with nothing */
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
    uint64_t shape;
    uint64_t sent_at;    /* the loop's time; 0 unless it was sent and may be a long poll */
    bool follows_answer; /* to its page's request of the same shape */
    bool is_shared;
    struct internal_request internal;
};

static inline const struct url *subrequest_url(const struct subrequest *sub)
{
    return &sub->internal.page.call.request.url;
}

/* Adds to a set whose size no site can drive up. */
static inline void remember(struct map *set, str key)
{
    if (set->count < MAX_REMEMBERED)
        map_put(set, key)->value = set;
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

/* failures.c */
void failure_note_request(struct render_job *render_job, const struct subrequest *sub);
void failure_note_timeout(struct render_job *render_job);

/* long_polls.c */
void long_poll_note_start(const struct render_job *render_job, struct subrequest *sub);
void long_poll_note_sending(struct subrequest *sub);
/* `render_job` is NULL if the page is over. */
void long_poll_note_end(struct render_job *render_job, const struct subrequest *sub);
/* For a page that has run out of time. Tells whether it waits for any, which then end soon. */
bool long_polls_give_up(struct rendering *rendering);

/* shapes.c */
uint64_t address_shape(const struct url *url);
uint64_t request_shape(const struct request *request);

/* render_request.c */
void subrequest_start(struct page_request *asker);
void subrequests_archive(struct render_job *render_job);
void subrequests_release(subrequest_list *list);
void subrequests_free_all(struct render_context *context);
