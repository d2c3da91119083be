/*
 * Keeps the application that a login lands on from changing anything.
 *
 * Its scripts run before the page can be seen to be logged in, so the guard goes up at the first moment at
 * which the login may have worked. From then on the site's pages can only read, and take steps that belong to
 * a login.
 */
#pragma once

#include "fetch/browser/devtools.h"
#include "url/url.h"

struct login_attempt;

enum guard_state {
    GUARD_DOWN,       /* nobody can be logged in yet */
    GUARD_SUBMITTING, /* a login form is being answered, with whatever requests that takes */
    GUARD_UP,
};

enum login_form {
    LOGIN_FORM_NONE,
    LOGIN_FORM_ACCOUNT,
    LOGIN_FORM_CODE,
};

struct guard {
    enum guard_state state;
    enum login_form form;    /* the last that this page has shown to a person */
    bool has_old_cookies;    /* from an earlier login, with which the first page may be the application */
    bool has_submitted;      /* in this attempt, so a login page no longer means that nobody is in */
    uint64_t cookie_hash;    /* of the first write to the site while submitting; 0 before it */
    struct url page;         /* the last that the window has asked for */
    str clicked;             /* the address that a person's click or key is taking the window to */
    json_t *steps;           /* the ids of the requests that belong to the login, as keys */
    bool login_uses_sockets; /* seen in this attempt or an earlier one, before anybody was in */
    const char *refusal;     /* the first request that was stopped and may only have read; or NULL */
    bool has_diverted, has_told;
};

/* Before the first page, with `has_old_cookies` and `login_uses_sockets` set. It covers every window, frame
 * and worker. */
void guard_start(struct login_attempt *attempt);
void guard_handle_event(struct login_attempt *attempt, str session, str method, json_t *params);
/* hallpass is about to type into a login form. */
void guard_expect_submission(struct login_attempt *attempt);
/* A person sees a login form. The one that they have just sent counts again only once it `is_final`. */
void guard_note_form(struct login_attempt *attempt, enum login_form form, bool is_final);
/* Before the browser quits, which lets go of requests and runs the page's unload handlers. */
void guard_stop_scripts(struct login_attempt *attempt);
