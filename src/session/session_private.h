/* Shared by sessions.c (which sessions there are), session.c (logging in) and visit.c (their pages). */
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
    json_t *saved; /* login fingerprints, by origin */
    uint64_t logins;
    struct list holding; /* the sessions that hold visits */
};

struct session {
    struct sessions *sessions;
    const struct identity *identity;   /* may be NULL */
    struct url start;                  /* a start URL, or else the first URL that was met on this origin */
    struct url landing;                /* where its first login led; or empty */
    VEC(struct origin_queue *) queues; /* its origin's, and that of the upgrade to https */
    struct session *lender;            /* whose jar it uses while it has no login of its own; or NULL */
    struct jar *jar;                   /* see session_jar() */
    struct buf remembered_cookies;
    struct arena arena;

    struct confirmer confirmer;
    str problem; /* why it could not open */
    struct login_fingerprint fingerprint;
    struct signin signin;
    struct probe probe;
    bool by_form; /* it has logged in through a form */
    bool has_sent_login;
    bool start_is_login;        /* so `landing` stands for `start` */
    bool is_unproven;           /* the site did not refuse that login, and showed no more */
    bool by_challenge;          /* a password or ticket was accepted */
    bool by_static_credentials; /* it has cookies, a token or a certificate, which no site has to ask for */
    unsigned searches;          /* for a login form, that found none */
    bool has_proof;             /* some probe URL of this run is known to be private */

    uint64_t page_count;
    bool is_listed; /* in `holding` */
    struct list_node node;
};

void session_start(struct session *session, bool is_start_site);
/* Logs in again with a new jar, starting from `page`. */
void session_log_in(struct session *session, const struct url *page);
void session_probe(struct session *session, bool fails_fast, void (*done)(struct probe *, enum probe_result));
/* Carries out the confirmer's actions. */
void session_act(struct session *session);

static inline uint64_t session_now(const struct session *session)
{
    return uv_now(&session->sessions->network->loop);
}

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
