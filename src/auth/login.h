/* One login through forms. It does no I/O: it is given each answer, and returns the next request. */
#pragma once

#include "auth/indicators.h"

struct login;

/* What outlasts one login. A zeroed one is ready for the first. One for each identity. */
struct login_memory {
    uint64_t last_totp_period; /* no code is used twice */
    bool has_worked;           /* so a later login only renews the session */
    unsigned refusals;         /* of the password, since it last worked */
    uint64_t login_start;      /* the hash of a start URL that shows the login to logged-in users too */
};

struct login_plan {
    const struct identity *identity;
    struct login_memory *memory;
    struct url start;      /* a page of the site: where to look for the login, and to check that it worked */
    struct url login_page; /* where an earlier login found its form, if `start` leads to none; or empty */
    bool is_for_one_page;  /* `start` is no start URL, and may well be short and lead nowhere */
    void (*trace)(void *context, str line); /* each step, in words for `hallpass login`; never a secret */
    void *context;
};

enum login_outcome {
    LOGIN_CONTINUES, /* send `request`, with the session's cookies, and pass its answer to login_advance() */
    LOGIN_WORKED,
    LOGIN_NOT_NEEDED, /* the start page already shows a logout link, or says so by --logged-in-text */
    LOGIN_NOT_FOUND,  /* the site showed no login, and nothing was posted */
    LOGIN_FAILED,
};

/* Valid until the next call on the login. */
struct login_step {
    enum login_outcome outcome;
    struct request request;
    double wait;       /* seconds before sending it, for the next one-time code */
    bool as_anonymous; /* send it without cookies or credentials */

    /* LOGIN_NOT_FOUND and LOGIN_FAILED: the cause, the site's own error text, the option that would help. */
    str problem;
    struct url login_page; /* once known: the first page of the site's login */
    struct url landing;    /* LOGIN_WORKED, LOGIN_NOT_NEEDED: a page that answered 2xx logged in; or empty */
    unsigned indicators;   /* of `landing` */
    bool is_unproven;      /* LOGIN_WORKED: the site did not refuse, but looks the same without a login */
    bool start_is_private; /* `start` refused an anonymous request, and did not merely link to a login */
    bool start_is_login; /* LOGIN_WORKED: `start` only leads to the login page, so `landing` stands for it */
};

/* Copies the plan and its URLs. The identity and the memory must outlast the login. */
struct login *login_new(const struct login_plan *plan);
void login_free(struct login *login);

const struct login_step *login_begin(struct login *login);
/* The answer's transfer worked, and its document was extracted with EXTRACT_FORMS, _TEXT and _FINGERPRINT. */
const struct login_step *login_advance(struct login *login, const struct answer *answer);
