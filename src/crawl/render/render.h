/*
 * --render: one more step for an HTML page, between reading it and confirming it. The page's scripts run in
 * the browser, and what they make takes the place of the served content. Their requests are errands.
 */
#pragma once

#include "crawl/network/page.h"
#include "output/output.h"

struct crawl;

/* NULL without --render, which the other functions of a studio accept. */
struct studio *studio_new(struct crawl *crawl);
/* Ends the browser and cancels all requests. No `done` is called for a page that is still in the browser. */
void studio_close(struct studio *studio);
/* After the pages have been released. */
void studio_free(struct studio *studio);
/* Whether more pages should be fetched, or there are enough to keep the tabs busy. */
bool studio_has_room(const struct studio *studio);

/* For whom a page is rendered. */
struct commission {
    size_t root;
    uint32_t depth;
    bool is_check; /* of a session, which may not be open yet */
    bool has_copy; /* which a page with a part missing must not replace */
};

bool studio_wants(const struct studio *studio, const struct page *page);
/*
 * Calls `done` when the page is read again; one that cannot be rendered has a failed response by then.
 * Without a commission it is for the check of a session.
 */
void studio_render(struct studio *studio, struct page *page, const struct commission *commission,
                   struct job *job, void (*done)(struct job *));

/* The page is about to be written: it takes over the scripts that have yet to reach the WARC. */
void rendition_prepare_archive(struct rendition *rendition);
/* Any thread. What the page's scripts asked for, and got. */
void rendition_add_to_capture(const struct rendition *rendition, struct capture *capture);
void rendition_free(struct rendition *rendition);
