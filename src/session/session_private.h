/* Shared by sessions.c (which sessions there are), session.c (logging in) and confirm.c (judging answers). */
#pragma once

#include "session/probe.h"
#include "session/session.h"
#include "session/signin.h"

enum {
    MAX_SEARCHES = 3
};

struct sessions {
    struct network *network;
    struct session_hooks hooks;
    struct login_method login_method; /* zeroed unless logins are shared */
    VEC(struct session *) all;
    struct map by_origin;
    struct origin_set starts; /* the start URLs, once a session needs them */
    struct arena arena;
    struct form_account *accounts; /* one for each identity */
    size_t account_count;
    json_t *saved; /* evidence, by origin */
    uint64_t logins;
    struct list holding; /* the sessions that hold visits */
};

enum phase {
    PHASE_OPENING,
    PHASE_OPEN,
    PHASE_RENEWING,
};

struct session {
    struct sessions *sessions;
    const struct identity *identity;   /* may be NULL */
    struct url start;                  /* a start URL, or else the first URL that was met on this origin */
    struct url landing;                /* where its first login led; or empty */
    VEC(struct origin_queue *) queues; /* its origin's, and that of the upgrade to https */
    struct session *lender;            /* whose jar it uses while it has no login of its own; or NULL */
    struct jar *jar;                   /* see session_jar() */
    struct arena arena;

    enum phase phase;
    str problem; /* why it could not open */
    struct login_fingerprint fingerprint;
    struct signin signin;
    struct probe probe;
    bool by_form; /* it has logged in through a form */
    bool has_sent_login;
    bool is_unproven;           /* the site did not refuse that login, and showed no more */
    bool by_challenge;          /* a password or ticket was accepted */
    bool by_static_credentials; /* it has cookies, a token or a certificate, which no site has to ask for */
    unsigned searches;          /* for a login form, that found none */
    bool has_proof;             /* some witness of this run is known to be private */

    unsigned generation;
    unsigned fruitless_logins; /* in a row, with no page gained */
    bool is_fresh;             /* no page has been sent since the login */
    uint64_t last_fetch;       /* the loop's time */

    uint64_t clock;
    uint64_t confirmed_until; /* what had arrived by then was answered logged in */
    uint64_t last_sent_at, probe_sent_at;
    uint64_t page_count;
    size_t under_way; /* sent, and not yet held or settled */
    struct list held;
    size_t held_memory;
    uint64_t held_since; /* the loop's time */
    unsigned bad_streak;
    struct visit *alone; /* a suspect, which is under way by itself */
    bool is_probing, is_stalled, is_listed;
    struct list_node node;
};

/* session.c */
void session_start(struct session *session, bool is_start_site);
/* Logs in again, starting from `page`. Visits under way belong to the old generation from here on. */
void session_log_in(struct session *session, const struct url *page);
void session_wake(struct session *session);
void session_end_exclusive_access(struct session *session);
void session_probe(struct session *session, bool is_hasty, void (*done)(struct probe *, enum finding));
void session_give_up(struct session *session, const char *what);

static inline struct jar *session_jar(const struct session *session)
{
    return session->jar || !session->lender ? session->jar : session->lender->jar;
}

static inline bool session_can_log_in(const struct session *session)
{
    return session->identity && identity_can_log_in(session->identity);
}

/* Whether a session can be lost without a challenge to say so. */
static inline bool session_is_watched(const struct session *session)
{
    return session->by_form || session->by_static_credentials;
}
