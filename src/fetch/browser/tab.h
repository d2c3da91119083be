/* One tab of the renderer, which runs one page after another. */
#pragma once

#include "base/map.h"
#include "fetch/browser/devtools.h"
#include "fetch/browser/moves.h"
#include "fetch/browser/renderer.h"

enum tab_state {
    TAB_OPENING,
    TAB_IDLE,
    TAB_LEAVING,  /* the last page is still there */
    TAB_ARRIVING, /* the browser has the new page's bytes */
    TAB_RUNNING,
    TAB_CAPTURING,
};

enum tab_outcome {
    TAB_READY,       /* for another page */
    TAB_SPENT,       /* free it */
    TAB_BLOCKED,     /* by the last page, before its rendering began: free it, and give that to another tab */
    TAB_CRASHED,     /* free it; its page may not be to blame */
    TAB_OPEN_FAILED, /* the browser does not open tabs */
};

struct tab_host {
    uv_loop_t *loop;
    const struct settings *settings;
    struct devtools *devtools;
    char browser_context[DEVTOOLS_ID_SIZE];
    struct move_trials trials;
    /* The tab has opened or broken, or it is through with `rendering`, which is otherwise NULL. */
    void (*report)(struct tab_host *host, struct tab *tab, enum tab_outcome outcome,
                   struct rendering *rendering);
};

struct tab {
    struct list_node node; /* the host's */
    struct tab_host *host;
    enum tab_state state;
    char target[DEVTOOLS_ID_SIZE], session[DEVTOOLS_ID_SIZE];
    char own_context[DEVTOOLS_ID_SIZE]; /* empty if it is in the host's */
    unsigned pages;
    uv_timer_t limit, unread;
    json_t *cookies;       /* that it was last given */
    uint64_t storage_hash; /* likewise */

    struct mover mover;
    uint64_t failures_at_load; /* a move does not repeat the requests with which an application starts */
    bool holds_application;    /* the last page is still alive, in case the next is one of its own */

    struct rendering *rendering;
    struct list requests;   /* that the caller has yet to answer */
    unsigned held;          /* of those */
    uint64_t time_left;     /* while some are held, in milliseconds */
    json_t *loads;          /* the ids of the requests that the page has not read to their end, as keys */
    struct map paths;       /* that the page has asked for */
    uint64_t explore_until; /* the loop's time; 0 before the page first came to rest */
    json_int_t records;     /* that it has opened in place */
    bool is_in_overtime;
    bool has_new_requests; /* since it was last asked to settle */
};

struct tab *tab_new(struct tab_host *host);
/* A tab in a new browser context, which runs this one page and is then spent. */
struct tab *tab_new_isolated(struct tab_host *host, struct rendering *rendering);
/* Returns the rendering that it was busy with, or NULL. */
struct rendering *tab_free(struct tab *tab);

void tab_render(struct tab *tab, struct rendering *rendering);
void tab_handle_event(struct tab *tab, str method, json_t *params);

/* Calls a method of settle.js, and takes over `argument`. */
void tab_call_page(struct tab *tab, const char *method, json_t *argument, devtools_reply *reply,
                   void *context);
/* A request began or ended, so the page's report of being idle no longer counts. */
void tab_note_traffic(struct tab *tab);
/* In milliseconds. */
uint64_t tab_time_limit(const struct tab *tab);
void tab_restart_clock(struct tab *tab);
void tab_capture(struct tab *tab, enum rendering_result result);
/* Stops the time limit until each such call has been undone. */
void tab_hold_clock(struct tab *tab, bool is_held);
