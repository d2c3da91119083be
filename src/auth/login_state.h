/* What the files of the login machine share. */
#pragma once

#include "auth/form_choice.h"
#include "auth/login.h"
#include "base/map.h"
#include "model/login_view.h"

enum login_stage {
    STAGE_SEEKING,   /* no credential has been sent */
    STAGE_ANSWERING, /* following where the forms lead */
    STAGE_CHECKING,  /* looking at the start page again */
    STAGE_COMPARING, /* requesting anonymously the page that the forms led to */
    STAGE_EXPLORING, /* requesting a made-up address, since the session has shown only a phrase */
};

/* What the anonymous request has to show. */
enum comparison {
    COMPARE_IS_PRIVATE, /* whether the page after the login needs a login; if not, the login failed
                         */
    COMPARE_IS_STABLE,  /* whether the start page changed by the login, or changes each time */
    COMPARE_IS_PROVEN,  /* whether a login that the site did not refuse can be shown to have worked */
};

/* What a page is that the login led to. */
enum page_kind {
    PAGE_NOTICE,
    PAGE_PHRASE, /* a line or two: all of a small site, or a refusal in words that are not known */
    PAGE_SHORT,  /* all of a small site */
    PAGE_CONTENT,
};

/* What came of asking for the start page, past its redirects. */
struct start_result {
    bool is_known;
    struct url url;
    int status;
    unsigned indicators;
    bool is_at_login; /* it was sent on to a login page */
    bool is_site;     /* it leads to several pages besides the login */
    uint64_t text;    /* a hash, without the numbers */
};

struct login {
    struct arena arena; /* holds all that follows */
    struct login_plan plan;
    const struct login_settings *settings;
    struct login_step step;
    enum login_stage stage;
    enum comparison comparison; /* in STAGE_COMPARING */
    unsigned requests;

    /* Since the last link, form or fresh start. */
    bool was_redirected, was_sent_to_login, was_said_out;

    struct url referrer; /* the last page that a browser would have shown */

    /* The search for the form. */
    struct map anonymous_links;
    struct start_result anonymous;
    VEC(struct url) candidates; /* the next one is last */
    VEC(str) seen_candidates;
    bool anonymous_sees_logout; /* so a link to log out proves nothing */
    bool has_followed_link, has_met_provider, was_given_cookie;
    str obstacle;             /* why a login that was seen cannot be used */
    struct url deferred_page; /* its form is used only if its login link leads to none */
    bool has_deferred, has_pressed_button;
    struct url dead_action; /* a form was posted there, and nothing read it */

    /* The forms. */
    unsigned submissions[FORM_CONFIRMATION + 1];
    bool has_spent_try;      /* it counts in the memory's refusals */
    bool was_forced_to_post; /* the form would have put the password into an address */
    struct url form_page;    /* the first on the site that took the user name or the password */
    str form_text;           /* of the last page that was filled in */
    str form_source;         /* its HTML, unless that is very long */
    str unfilled;            /* the name of a field that it left empty */
    str user_field;          /* the name of the field that took the user name */

    /* How the site answered them. */
    bool was_moved_on;           /* a redirect or a cookie answered the credentials */
    bool was_refused;            /* the form came back, or an error did */
    bool saw_authenticated_page; /* some page of the site then looked logged in */
    struct url last_stop;        /* where the forms led, if that is a plain page of the site */
    unsigned last_stop_indicators;
    enum page_kind page_kind; /* of the last page of the site, unless an earlier one was PAGE_CONTENT */
    uint64_t page_text;       /* the hash of that page's text */
    bool was_stranded;        /* the forms ended at a short page without a way on */
    const char *evidence;     /* in STAGE_EXPLORING: what speaks for the login so far */
    str site_error;
    int error_status; /* of an error that answered a form; or 0 */
    bool wants_new_password, has_further_question;
};

/* An answer, with what it shows. */
struct login_page {
    const struct answer *answer;
    unsigned indicators;
    bool is_on_site;
    bool is_authenticated; /* it shows what an anonymous visitor does not see */
};

/* A URL for people: its query may hold a ticket, or a GET form's password. */
#define URL_ARG(url) STR_ARG(str_head((url)->href, (url)->query_start))

/* login_step.c: each of these but the first decides `login->step`. */
PRINTF_LIKE(2, 3) void login_trace(struct login *login, const char *format, ...);
void login_get(struct login *login, const struct url *url);
/* The request must live in the login's arena. */
void login_send(struct login *login, const struct request *request);
void login_redirect(struct login *login, const struct answer *answer);
PRINTF_LIKE(3, 4) void login_end(struct login *login, enum login_outcome outcome, const char *format, ...);
/* Fails the login unless `url` may have its secrets. */
bool login_trusts(struct login *login, const struct url *url);

/* login_submit.c */
void login_submit(struct login *login, const struct answer *answer, const struct form_choice *choice);
void login_post_data(struct login *login);
/* Sends a hand-off form or follows a refresh, as a browser would by itself. False if the page has neither. */
bool login_pass_through(struct login *login, const struct login_page *page);

/* login_seek.c */
void login_seek(struct login *login, const struct login_page *page);
/* The search has ended without a password sent. Goes back to a form that it passed over, if there is one. */
void login_return_to_form(struct login *login);
/* Goes on with the search if nothing read the password that `answer` answers. False if something did. */
bool login_seek_again(struct login *login, const struct answer *answer);
/* The form that takes the user name or the password. */
bool login_choose_form(const struct login *login, const struct answer *answer, struct form_choice *choice);

/* login_check.c */
struct start_result login_start_result(struct login *login, const struct login_page *page);
/* The forms have led as far as they go. */
void login_arrive(struct login *login, const struct login_page *page);
void login_check(struct login *login, const struct login_page *page);
void login_compare(struct login *login, const struct answer *answer);
void login_explore(struct login *login, const struct answer *answer);
void login_look_again(struct login *login);
/* Checks the login by where it led, if `url` is the login page: asking for that again may log out. */
bool login_avoids(struct login *login, const struct url *url);
void login_succeed(struct login *login, const struct login_page *page, const char *evidence);
/* The first page looked logged in before anything was sent. */
void login_skip(struct login *login, const struct login_page *page);

/* login_notice.c */
void login_note_anonymous_links(struct login *login, const struct answer *answer);
/* For each answer once a credential has been sent. */
void login_note_page(struct login *login, const struct login_page *page);
/* How many links lead to other pages of the site, those of the login aside. */
size_t login_count_ways(const struct login *login, const struct answer *answer);

/* login_failure.c */
str login_site_error(struct login *login, const struct answer *answer);
/* Ends the login with `cause`, unless the site's answers show a plainer one. */
void login_fail(struct login *login, const char *cause);
