/* Carries out one login: sends what auth's login machine asks for, and gives it the answers. */
#pragma once

#include "auth/login.h"
#include "request/internal_request.h"

/* What the logins of one identity share. A zeroed account is ready. */
struct form_account {
    struct login_memory memory;
    /* One login at a time may post the password, so that a wrong one locks nothing. */
    struct signin *posting;
    struct list waiting;
    struct browser_login *browser; /* once a login has gone to the browser */
    struct session *first_session;
};

struct signin {
    struct internal_request internal; /* set its network and its jar */
    struct form_account *account;
    struct login_plan plan;
    /* `step` is NULL if a request failed; the internal request's page then says why. */
    void (*done)(struct signin *signin, const struct login_step *step);

    bool was_challenged; /* some step was answered with HTTP authentication, or was denied it */
    bool was_granted;

    bool uses_browser;          /* without --browser, since scripts make its login */
    bool met_shell, has_posted; /* in the search for a form */

    struct login *machine;
    bool is_over;
    struct list_node node;
};

void signin_start(struct signin *signin);
void signin_release(struct signin *signin);
