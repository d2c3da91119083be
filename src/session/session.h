/* Keeps each site logged in, and passes on only the responses that were given while it was. */
#pragma once

#include "model/web_storage.h"
#include "request/page.h"
#include "session/confirmer.h"

struct sessions;
struct session;

/* One page's way through its session. Zero it before the first try. */
struct visit {
    struct page page;
    bool blocks_others; /* no other large page is parsed until it is resolved */
    bool is_page;       /* and not an asset, so it may serve as a probe URL */
    bool is_probe_url;
    struct visit_record record;
};

enum login_state {
    LOGIN_STATE_NONE,
    LOGIN_STATE_LOGGING_IN,
    LOGIN_STATE_CHECKING,
    LOGIN_STATE_LOGGED_IN,
};

struct session_hooks {
    void *context;
    /* The session has opened, or found its site unreachable: then `problem` says why. */
    void (*opened)(void *context, struct origin_queue *queue, str problem);
    void (*resolved)(struct visit *visit, enum visit_result result);
    void (*trace)(void *context, str line);
};

/* How sessions get a login that other processes share. Without one, each signs in at once by itself. */
struct login_method {
    /* Must lead, now or later, to session_sign_in() or to a session_import_login() that succeeds. */
    void (*log_in)(void *context, struct session *session);
    /* A session_sign_in() has ended. With `is_reusable`, it made a login that others can use. */
    void (*signed_in)(void *context, struct session *session, bool is_reusable);
    void *context;
};

struct sessions *sessions_new(struct network *network, const struct session_hooks *hooks);
void sessions_free(struct sessions *sessions);
void sessions_set_login_method(struct sessions *sessions, struct login_method method);
/* False if there is nothing new to save. */
bool sessions_save(struct sessions *sessions, struct buf *out);
/* Adds what an earlier run or another worker has saved, so that the next save keeps their origins. */
void sessions_merge(struct sessions *sessions, str saved);
/* For --save-cookies. */
bool sessions_save_cookies(struct sessions *sessions, const char *path, struct error *error);

/* Probes for the answers that nothing else will confirm. With `is_idle`, no page is about to be sent. */
void sessions_poll(struct sessions *sessions, bool is_idle);
enum login_state sessions_state(const struct sessions *sessions);
uint64_t sessions_login_count(const struct sessions *sessions);
/* The session of the URL's origin, if one was opened; otherwise NULL. */
const struct session *sessions_find(const struct sessions *sessions, const struct url *url);
/* The cookies that a request to `url` gets. */
struct jar *sessions_jar(struct sessions *sessions, const struct url *url);
/* What a login in the browser has left in the storage of that origin, for the renderer; or nothing. */
struct web_storage sessions_web_storage(const struct sessions *sessions, const struct url *url);
/* A page has renewed its token, and left this storage, which the next login in the browser starts from. */
void sessions_note_renewal(const struct sessions *sessions, const struct url *page,
                           struct web_storage storage);
/* Whether this POST of a page renews the token of its login. */
bool sessions_renew_token_by(const struct sessions *sessions, const struct url *page,
                             const struct request *request);

/*
 * The session of the queue's origin, which `url` is on; NULL if the origin has and had no credentials. It
 * logs in or checks its login as needed, and then calls `opened`, perhaps before this returns.
 */
struct session *session_open(struct sessions *sessions, struct origin_queue *queue, const struct url *url);

struct session_status {
    bool is_logged_in; /* the login is known to work, so a 403 means what it says */
    bool is_renewing;
    bool was_renewed;     /* in this run */
    bool has_credentials; /* a form login, cookies, a token or a certificate: no site has to ask for them */
    bool has_sent_login;  /* its first login went through forms, and did not find the visitor in already */
    bool lacks_login;     /* it has an account, and found nothing to use it for */
    const struct url *landing; /* where the first login led; NULL if that is not known */
};

/* These three take NULL too. */
/* Where the login led, if `url` is a start URL that only leads to the login page; otherwise NULL. */
const struct url *session_stand_in(const struct session *session, const struct url *url);
struct session_status session_status(const struct session *session);
const struct login_settings *session_login_settings(const struct session *session);

/* For a `struct login_method`. An exported login holds cookies. Import fails if it may have timed out. */
str session_origin(const struct session *session);
void session_sign_in(struct session *session);
void session_export_login(const struct session *session, struct buf *out);
bool session_import_login(struct session *session, str exported);

/* No page is sent until the held answers are confirmed, so no later page will do that. The queues are woken.
 */
void session_await_confirmations(struct session *session);

/* Before a request that may switch something in the session. */
void session_remember_cookies(struct session *session);
/* It has. No page is sent until there is a fresh login or, where none can be made, the cookies are as they
 * were. */
void session_discard(struct session *session);

/* Starts any login or probe that must come first. False if the visit must wait until its queue is woken. */
bool session_try_admit(struct session *session, const struct visit *visit);
/* Every visit that is sent goes through these three, and comes out by `resolved`. */
void session_begin_visit(struct session *session, struct visit *visit);
void session_note_answer(struct session *session, struct visit *visit);
void session_confirm(struct session *session, struct visit *visit);
