/* One run of the login browser, for window.c (its life), watch.c (its page), traffic.c, guard.c and
 * sockets.c. */
#pragma once

#include "fetch/browser/browser.h"
#include "fetch/browser/guard.h"
#include "fetch/browser/window.h"

struct login_attempt {
    const struct window_options *options;
    enum attendance attendance;
    struct arena arena;
    struct url start;
    struct devtools *devtools;
    char target[DEVTOOLS_ID_SIZE], session[DEVTOOLS_ID_SIZE];
    json_t *cookies;    /* the browser's, a moment ago */
    struct buf storage; /* the site's, likewise */
    bool is_reading_storage, clears_storage;
    bool tries_saved_login; /* of an earlier run */
    bool is_closed;         /* the window; the browser then drops its session cookies */

    struct window_outcome outcome;

    struct guard guard;

    /* sockets.c */
    json_t *workers; /* their sessions, as keys */
    bool forbids_sockets;

    /* traffic.c */
    json_t *loads;                           /* the ids of the requests under way, as keys */
    char password_request[DEVTOOLS_ID_SIZE]; /* the id of the last one that carried the password */
    bool start_redirects;
    bool answered_site, answered_proxy;

    /* watch.c */
    bool is_looking;
    uint64_t page_hash, changed_at, busy_at; /* of the page as it was last seen; the loop's times */
    uint64_t acted_on;                       /* the hash of the page on which it last did something */
    struct url page;
};

/* Changes when the browser gets another cookie, or the site stores something else. */
uint64_t attempt_state_hash(const struct login_attempt *attempt);

/* watch.c */
/* Looks at the page, and then types, follows a link, concludes or does nothing. */
void watch_page(struct login_attempt *attempt);
void attempt_conclude(struct login_attempt *attempt, enum login_action result);
/* Ends an attempt that nobody attends. A person is told, and can carry on. */
PRINTF_LIKE(2, 3) void attempt_stall(struct login_attempt *attempt, const char *format, ...);

/* sockets.c */
/* Before the first page. */
void sockets_watch(struct login_attempt *attempt);
void sockets_handle_event(struct login_attempt *attempt, str session, str method, json_t *params);
/* Those that are open go on working, since a login may be sent through one. */
void sockets_forbid_new(struct login_attempt *attempt);
/* After that: the open ones send nothing more. */
void sockets_mute(struct login_attempt *attempt);
/* Whether a request may bring a worker's script. Its response is then paused, for the next function. */
bool sockets_need_policy(const struct login_attempt *attempt, const struct url *url, str type);
void sockets_add_policy(struct login_attempt *attempt, const json_t *paused);

/* traffic.c */
typedef VEC(const char *) flag_list;
/* Appends the flags for the user agent, --insecure and the proxy, and writes --cacert into the profile. */
bool traffic_configure(struct login_attempt *attempt, const char *profile, flag_list *flags,
                       struct error *error);
/* As it stands, as a URL or a form encodes it, or in a JSON string. */
bool traffic_holds_password(str text, str password);
void traffic_watch(struct login_attempt *attempt);
void traffic_handle_event(struct login_attempt *attempt, str method, json_t *params);
