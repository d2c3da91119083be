/*
 * A pool of tabs that run pages which have been fetched already. Its browser can reach no network: each
 * request of a page, its frames and its workers goes to the caller. For the network thread.
 */
#pragma once

#include <uv.h>

#include "base/list.h"
#include "fetch/jar.h"
#include "model/exchange.h"
#include "model/settings.h"
#include "model/web_storage.h"

enum {
    RENDER_SIZE_LIMIT = 64 << 20 /* of a page or an answer; the browser takes no larger message */
};

struct renderer;

/* A request that a page waits for. Answer it or refuse it, once, which frees it. */
struct page_request {
    struct request request;
    bool is_shared;         /* a script or a style sheet, which other pages are likely to want too */
    struct rendering *page; /* NULL once the page no longer waits */

    bool is_document; /* of a frame */
    bool is_held;

    /* The renderer's. */
    struct list_node node;
    struct arena arena;
    struct tab *tab;
    const char *id;
};

enum rendering_result {
    RENDERING_SETTLED,
    RENDERING_TIMED_OUT,  /* it was still busy at the time limit; `html` is how it stood then */
    RENDERING_FAILED,     /* it hung or crashed */
    RENDERING_NO_BROWSER, /* no page can be rendered */
};

/* The caller owns it, and keeps it and all that it points to until `done`. It releases the buffers. */
struct rendering {
    struct url url;
    const header_list *headers; /* as served */
    str content;                /* without its content coding */
    /* Asked when the page begins to run. Scripts may read the cookies that are not HttpOnly. */
    struct jar *(*jar)(struct rendering *rendering);
    struct web_storage (*storage)(struct rendering *rendering); /* asked then too */
    /* Appends a letter for each anchor of `outline`, as controls.js asks. NULL leaves the page unexplored. */
    void (*judge_controls)(struct rendering *rendering, str outline, struct buf *verdicts);
    /* Images, fonts, media, event streams and pings are refused without asking. */
    void (*request)(struct page_request *request);
    /* Asked once, at the time limit. True if it is about to end some requests: then the page gets its time
     * anew. */
    bool (*give_up_polls)(struct rendering *rendering);
    void (*done)(struct rendering *rendering); /* never called from inside renderer_submit() */
    bool is_anonymous;  /* it gets no cookies, and shares no storage or cache with any other page */
    bool is_shell;      /* so an address that it gives itself is one that the server answers too */
    bool is_patient;    /* it waits much longer for the page's timers */
    bool wants_storage; /* may be set while it runs */
    struct buf landing; /* likewise: an address that it is to link to, unless it is that page itself */
    uint64_t failures;  /* likewise: the caller's bits, which the pages that a tab moves on to inherit */

    enum rendering_result result;
    struct error problem;      /* unless it settled */
    struct buf html;           /* UTF-8, without scripts */
    struct buf unused;         /* controls that may show more, in words */
    struct buf last_storage;   /* if it `wants_storage`, as storage_take() gives it */
    struct buf replay_storage; /* if an archive is written; see `storage` of a response */
    size_t text_length;        /* known if it `is_patient` */
    bool looks_unfinished;     /* likewise: a script has failed, or the page shows that it waits */
    bool is_blank;             /* it has no text */
    bool awaits_stream;        /* it seems to get its data through a WebSocket or an event stream */
    bool blocks_on_requests;   /* it has sent a synchronous one */
    bool was_used;             /* a move or a click has shaped it */

    /* The renderer's. */
    bool was_interrupted;
    struct list_node node;
};

/* The browser starts with the first page, and again if it dies. */
struct renderer *renderer_new(uv_loop_t *loop, const struct settings *settings);
/* It drops the renderings under way, without `done`. Run the loop afterwards, until the profile is gone. */
void renderer_free(struct renderer *renderer);

void renderer_submit(struct renderer *renderer, struct rendering *rendering);

/* `body` is without its content coding. A redirect comes back as a new request. */
void page_request_answer(struct page_request *request, int status, const header_list *headers, str body);
void page_request_refuse(struct page_request *request);
/* The page gets no answer, and is not waited for. An error would make it ask again, or say that it is
 * offline. */
void page_request_leave_open(struct page_request *request);
/* While a request is held back by the caller's own pace, its page's time limit does not run. */
void page_request_hold(struct page_request *request, bool is_held);
