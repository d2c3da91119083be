/*
 * The state machine of one session: which visits may be sent (confirmer_send.c), and which responses were
 * given while logged in (confirmer.c). It is pure. Each function takes an event and adds to `actions`, which
 * the caller takes and carries out. See docs/internals/sessions.md.
 */
#pragma once

#include "base/hash.h"
#include "base/list.h"

enum {
    MAX_BAD_STREAK = 16, /* held responses in a row that look logged out */
    MAX_HOLD_MS = 30 * 1000,
    MAX_FRUITLESS_LOGINS = 8,
    LOSSES_TO_ISOLATE = 2,
    LOSSES_TO_BLOCK = 2,
    /* Other workers use each new session first, so it may be about to expire when the suspect is sent. */
    SHARED_LOSSES_TO_BLOCK = 8,
};

enum session_state {
    SESSION_OPENING,   /* the first login, if there is one */
    SESSION_VERIFYING, /* no form was used, so a probe checks that an earlier run's login still holds */
    SESSION_OPEN,
    SESSION_PROBING,
    SESSION_ISOLATING, /* a URL that may end the session is the only one in flight */
    SESSION_RENEWING,
};

enum visit_result {
    VISIT_CONFIRMED,
    VISIT_INVALIDATED,  /* fetch it again */
    VISIT_LOGIN_PAGE,   /* confirmed, but it is what anonymous visitors get, and must not be stored */
    VISIT_ENDS_SESSION, /* do not fetch it again */
};

enum probe_result {
    PROBE_LOGGED_IN,
    PROBE_LOGGED_OUT,
    PROBE_INCONCLUSIVE, /* there is no probe URL, or all are public */
    PROBE_UNREACHABLE,
};

/* What is known of the session at the time of an event. */
struct session_facts {
    uint64_t now; /* milliseconds */
    bool can_log_in, by_form, is_shared;
    bool is_watched;    /* it can be lost without a challenge to say so */
    bool has_indicator; /* its pages show that they are logged in */
    bool logs_in_every_request;
    double timeout; /* the idle seconds after which it is renewed; 0 for never */
};

struct response_facts {
    bool is_empty; /* a failed transfer, a 304 or a 429: there is nothing to store */
    bool is_error, shows_authenticated, shows_anonymous;
    bool asks_for_login; /* and the URL is not that of the login page */
    bool redirects_to_login, is_login_page;
    bool reveals_login;                      /* of a site that has needed no form so far */
    bool has_scripts, scripts_were_answered; /* of a rendered page's requests to this session */
    bool blocks_others;                      /* no other large page is parsed while it is held */
    size_t memory;
    struct hash128 hash;
};

/* One URL, over all its tries. Zero it before the first. */
struct visit_record {
    struct list_node node;
    struct response_facts response;
    enum visit_result result;
    uint64_t sent_at, answered_at; /* on the logical clock */
    unsigned generation;
    unsigned losses, isolated_losses; /* of the session, while it was in flight */
    bool follows_login;
};

enum session_command {
    COMMAND_NONE,
    COMMAND_PROBE,
    COMMAND_LOG_IN_PLANNED,
    COMMAND_LOG_IN_AT_PAGE, /* the one whose response was just given */
    COMMAND_LOG_IN_AGAIN,
    COMMAND_STOP_CANNOT_LOG_IN,
    COMMAND_STOP_FRUITLESS_LOGINS,
};

struct session_actions {
    enum session_command command;
    struct list resolved; /* visit records, each with its `result` */
    bool ends_exclusive_access, wakes_queues;
};

/* A zeroed one is opening. */
struct confirmer {
    enum session_state state;
    struct session_actions actions;
    unsigned generation;            /* rises with each renewal */
    unsigned fruitless_logins;      /* in a row, with no page gained */
    bool is_fresh;                  /* no page has been sent since the login */
    bool is_spoiled;                /* a request has switched something in it */
    bool is_stalled;                /* a visit was told to wait */
    uint64_t active_at, held_since; /* milliseconds */

    uint64_t clock;           /* logical: it only orders events */
    uint64_t confirmed_until; /* what had arrived by then was answered logged in */
    uint64_t last_sent_at, probe_sent_at;
    size_t in_flight; /* sent, and not yet held or resolved */
    struct list held;
    size_t held_memory;
    unsigned bad_streak;
    struct visit_record *suspect; /* the isolated visit */
};

/* Asserts that the transition is legal. */
void confirmer_enter(struct confirmer *confirmer, enum session_state state);
/* A form login has worked, here or in another worker. */
void confirmer_logged_in(struct confirmer *confirmer, bool is_own);
void confirmer_opened(struct confirmer *confirmer, uint64_t now);

/* Whether confirmer_try_admit() will ask that no other worker sends to the site. */
bool confirmer_needs_exclusive_access(const struct confirmer *confirmer, const struct session_facts *facts,
                                      const struct visit_record *visit);
/* False if the visit must wait, perhaps for a login or a probe that this commands. */
bool confirmer_try_admit(struct confirmer *confirmer, const struct session_facts *facts,
                         const struct visit_record *visit, bool is_exclusive);
void confirmer_sent(struct confirmer *confirmer, const struct session_facts *facts,
                    struct visit_record *visit);
void confirmer_answered(struct confirmer *confirmer, uint64_t now, struct visit_record *visit);
/* The visit's `response` has been filled in. */
void confirmer_parsed(struct confirmer *confirmer, const struct session_facts *facts,
                      struct visit_record *visit);
/* Probes for held responses, if that is due. With `is_idle`, no page is about to be sent. */
void confirmer_poll(struct confirmer *confirmer, uint64_t now, bool is_idle);
/* `changed_body` is the hash of the probe's response if that has lost its earlier text, and otherwise NULL.
 */
void confirmer_probed(struct confirmer *confirmer, const struct session_facts *facts,
                      enum probe_result result, const struct hash128 *changed_body);

static inline bool confirmer_is_open(const struct confirmer *confirmer)
{
    return confirmer->state >= SESSION_OPEN && confirmer->state <= SESSION_ISOLATING;
}
