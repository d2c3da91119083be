/*
 * Logging in with a browser: by a person in its window, or by typing the identity's password for them. The
 * browser runs during a login only; its profile lasts from one login to the next. For the network thread.
 */
#pragma once

#include <uv.h>

#include "fetch/browser/cookies.h"
#include "model/document.h"
#include "model/login_view.h"
#include "model/settings.h"

struct window;

#define NO_CONTROL SIZE_MAX

/* Indexes among all the controls of a page's forms, or NO_CONTROL. */
struct login_controls {
    size_t user, password, button;
};

/* Valid during `done`. */
struct window_outcome {
    enum login_action result; /* one of LOGIN_END_...; LOGIN_WAIT until then */
    struct error problem;     /* LOGIN_END_FAILED */
    cookie_list cookies;
    str storage;     /* the site's, as storage_take() gives it */
    struct url page; /* the last that it showed */
    struct login_progress progress;
};

struct window_options {
    uv_loop_t *loop;
    const struct settings *settings;
    const struct identity *identity;
    bool is_headless;

    void *context;
    /* The login policy, as in auth/browser_policy.h. */
    struct login_decision (*decide)(void *context, struct login_progress *progress,
                                    const struct login_view *view);
    bool (*visit_succeeded)(enum attendance attendance, const struct url *start, bool start_redirects,
                            const struct url *end);
    /* Whether the application must not be allowed this request. */
    bool (*is_action)(void *context, const struct url *url, enum role role, bool is_write);
    /* A POST that may be one of the login's own. Returns whether it renews a token, and so must be sent. */
    bool (*note_post)(void *context, const struct url *url, str body);
    /* Which controls of a page, as UTF-8, are a login's. */
    struct login_controls (*choose_controls)(void *context, const struct url *url, str html);
    /* Appends a one-time code; false if the next unused one is not due yet. NULL if there are none. */
    bool (*next_code)(void *context, struct buf *code);
    void (*trace)(void *context, str line);                            /* or NULL */
    void (*done)(void *context, const struct window_outcome *outcome); /* never from inside window_log_in() */
};

struct window *window_new(const struct window_options *options);
/* It ends a login that is under way, without `done`. Run the loop afterwards, until the profile is gone. */
void window_free(struct window *window);

/* After the first time, the profile is tried out of sight first. The password is sent once at most. */
void window_log_in(struct window *window, const struct url *start);
/* Between logins: takes over the tokens that the site has replaced since. Empty `storage` is unchanged. */
void window_update_login(struct window *window, struct jar *jar, str storage);
