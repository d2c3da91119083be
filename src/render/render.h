/*
 * Rendering: one more step for an HTML page, between parsing it and confirming it. The page's scripts run in
 * the browser, and what they make takes the place of the served content. Their requests are internal
 * requests.
 */
#pragma once

#include "output/output.h"
#include "session/session.h"

struct render_context;
struct render_job; /* one page's */

/* A page with a part missing must not replace it. */
struct earlier_copy {
    uint64_t size, failures;
    struct hash128 hash;
};

struct render_params {
    size_t root;
    uint32_t depth;
    bool is_check;            /* of a session, which may not be open yet */
    struct earlier_copy copy; /* zeroed if there is none */
};

enum request_effect {
    EFFECT_READS,        /* a GET or a HEAD */
    EFFECT_QUERIES,      /* a POST that is known to read */
    EFFECT_RENEWS_TOKEN, /* as the login showed */
    EFFECT_UNKNOWN,
    EFFECT_STORED, /* unknown too: a GraphQL operation without its text */
    EFFECT_WRITES,
};

/* A request of a page's script, which the crawl admits or refuses. */
struct script_request {
    const struct call *call;
    struct url page_url;
    struct render_params params;
    bool is_frame;
    enum request_effect effect;
    struct arena *arena; /* lasts as long as the request */
    /* `refusal` is NO_REASON if it may be sent, and then the two fields below must be set. */
    void (*decided)(struct script_request *request, struct reason refusal);

    struct session *page_session; /* or NULL */
    bool is_origin_crawled;
};

struct render_options {
    struct network *network;
    struct sessions *sessions;
    uint64_t *quota_used; /* to which it adds */
    void (*admit)(void *context, struct script_request *request);
    void *context;
};

/* NULL with --no-render, which the next five functions accept. It installs the network's render hook. */
struct render_context *render_context_new(const struct render_options *options);
/* Ends the browser and cancels all requests. No `done` is called for a page that is still in the browser. */
void render_context_close(struct render_context *context);
/* After the jobs have been freed. */
void render_context_free(struct render_context *context);
/* Whether more pages should be fetched, or there are enough to keep the tabs busy. */
bool render_has_room(const struct render_context *context);
/* If it is a shell, its site is rendered from now on. Without a browser, the page or the login fails. */
void render_note_start(struct render_context *context, struct page *start);
bool render_wants(const struct render_context *context, const struct page *page);

/* Calls `done` when the page is parsed again. One that cannot be rendered has a failed response by then. */
struct render_job *render_page(struct render_context *context, struct page *page,
                               const struct render_params *params, struct job *job,
                               void (*done)(struct job *));

/* These three accept NULL. Before a page is written, it takes over the scripts that have yet to reach the
 * WARC. */
void render_job_prepare_archive(struct render_job *job);
/* Any thread. Adds what the page's scripts asked for, and got. */
void render_job_add_to_capture(const struct render_job *job, struct capture *capture);
void render_job_free(struct render_job *job);
