/*
 * --render: one more step for an HTML page, between reading it and confirming it. The page's scripts run in
 * the browser, and what they make takes the place of the served content. Their requests are errands.
 */
#pragma once

#include "output/output.h"
#include "request/page.h"

struct crawl;

/* NULL without --render, which the other functions of a studio accept. */
struct render_context *render_context_new(struct crawl *crawl);
/* Ends the browser and cancels all requests. No `done` is called for a page that is still in the browser. */
void render_context_close(struct render_context *render_context);
/* After the pages have been released. */
void render_context_free(struct render_context *render_context);
/* Whether more pages should be fetched, or there are enough to keep the tabs busy. */
bool render_has_room(const struct render_context *render_context);

/* For whom a page is rendered. */
struct render_params {
    size_t root;
    uint32_t depth;
    bool is_check; /* of a session, which may not be open yet */
    bool has_copy; /* which a page with a part missing must not replace */
};

bool render_wants(const struct render_context *render_context, const struct page *page);
/*
 * Calls `done` when the page is read again; one that cannot be rendered has a failed response by then.
 * Without a commission it is for the check of a session.
 */
void render_page(struct render_context *render_context, struct page *page, const struct render_params *params,
                 struct job *job, void (*done)(struct job *));

/* The page is about to be written: it takes over the scripts that have yet to reach the WARC. */
void render_job_prepare_archive(struct render_job *render_job);
/* Any thread. What the page's scripts asked for, and got. */
void render_job_add_to_capture(const struct render_job *render_job, struct capture *capture);
void render_job_free(struct render_job *render_job);
