/* Shared by render.c (the pages) and render_request.c (their requests). */
#pragma once

#include "crawl/crawl_private.h"
#include "crawl/render.h"
#include "fetch/browser/renderer.h"

typedef VEC(struct subrequest *) subrequest_list;

struct studio {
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

struct rendition {
    struct studio *studio;
    struct page *page;
    struct commission commission;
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

/* render_request.c */
void subrequest_start(struct page_request *request);
void subrequests_archive(struct rendition *rendition);
void subrequests_let_go(subrequest_list *list);
void subrequests_free_all(struct studio *studio);
