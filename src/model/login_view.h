/* What the login browser (fetch/browser) reports to the login policy (auth), and what it is told to do. */
#pragma once

#include "base/error.h"
#include "url/url.h"

enum attendance {
    ATTENDED,   /* a person has the window, and can take over */
    UNATTENDED, /* --headless: it types, or fails */
    SILENT,     /* no window, in the hope that the profile is still logged in somewhere */
};

/* The page that the browser shows. */
struct login_view {
    struct url url, start;
    enum attendance attendance;
    int status;
    str html, alert;
    const str *labels; /* of its links and buttons */
    size_t label_count;
    uint64_t cookie_hash;
    bool asks_user, asks_password, asks_code;
    bool is_stable, is_final; /* unchanged for a moment; for so long that no more is expected */
    bool was_acted_on;        /* and has not changed since */
    bool is_stalled;          /* the person has been asked to take over */
};

/* What has happened in one attempt. */
struct login_progress {
    struct url login_page; /* the first that asked for a login; or empty */
    bool start_is_private; /* the start page did not merely link to that */
    bool was_anonymous;
    uint64_t anonymous_cookie_hash;
    unsigned names_sent, links_followed;
    bool sent_password, sent_code;
};

enum login_action {
    LOGIN_WAIT,
    LOGIN_FILL_FORM,
    LOGIN_CLICK,
    LOGIN_VISIT_START,    /* in the background, to see where it leads */
    LOGIN_STALL,          /* a person is told and can carry on; without one, the attempt fails */
    LOGIN_END_ASK_PERSON, /* try again in a window */
    LOGIN_END_LOGGED_IN,
    LOGIN_END_NOT_FOUND,
    LOGIN_END_FAILED,
};

struct login_decision {
    enum login_action action;
    bool shows_form;
    size_t label;         /* LOGIN_CLICK */
    struct error problem; /* LOGIN_STALL */
};

static inline bool login_site_has(const struct url *start, const struct url *url)
{
    return url_same_origin(start, url) || url_is_upgrade(start, url) || url_is_www_alias(start, url);
}
