#include "fetch/browser/window.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/uv_close.h"
#include "fetch/browser/attempt.h"
#include "fetch/browser/saved_login.h"
#include "fetch/browser/storage.h"

enum {
    TICK_MS = 100,
    STORAGE_LIMIT_MS = 10000,
    SILENT_LIMIT_MS = 20000,
    UNATTENDED_LIMIT_MS = 120000, /* time enough to approve it on a phone */
};

struct window {
    struct window_options options;
    struct profile *profile;
    struct browser *browser;
    uv_timer_t ticker;
    json_t *cookies;    /* from the last attempt: the profile drops session cookies when the browser quits */
    struct buf storage; /* the site's, likewise */
    bool login_uses_sockets;
    bool has_saved_login; /* from --profile, that has yet to be tried */

    struct login_attempt attempt;
    uint64_t began_at;
};

static void begin_attempt(struct window *window, const struct url *start, enum attendance attendance);

static void attempt_release(struct login_attempt *attempt)
{
    json_decref(attempt->cookies);
    json_decref(attempt->loads);
    json_decref(attempt->workers);
    buf_release(&attempt->storage);
    json_decref(attempt->guard.steps);
    arena_release(&attempt->arena);
}

uint64_t attempt_state_hash(const struct login_attempt *attempt)
{
    return cookies_hash(attempt->cookies) + hash64(buf_str(&attempt->storage), 0);
}

static void fail(struct window *window, const struct error *problem)
{
    window->attempt.outcome.problem = *problem;
    attempt_conclude(&window->attempt, LOGIN_END_FAILED);
}

static void save_login(const struct window *window, struct window_outcome *outcome)
{
    const char *profile = window->options.identity->login.profile;
    if (profile && outcome->result == LOGIN_END_LOGGED_IN &&
        !saved_login_write(profile, window->cookies, buf_str(&window->storage), &outcome->problem))
        outcome->result = LOGIN_END_FAILED;
}

static void end_attempt(struct window *window)
{
    struct login_attempt ended = window->attempt;
    window->attempt = (struct login_attempt){0};
    uv_timer_stop(&window->ticker);
    browser_free(window->browser);
    window->browser = NULL;
    json_decref(window->cookies);
    window->cookies = json_incref(ended.cookies);
    window->storage.len = 0;
    buf_add(&window->storage, buf_str(&ended.storage));
    window->login_uses_sockets = ended.guard.login_uses_sockets;
    bool has_expired = ended.tries_saved_login && ended.outcome.result != LOGIN_END_LOGGED_IN &&
                       ended.outcome.problem.fault != FAULT_LOCAL && !ended.outcome.progress.sent_password;
    if (ended.outcome.result == LOGIN_END_ASK_PERSON || (has_expired && !window->options.is_headless)) {
        begin_attempt(window, &ended.start, ATTENDED);
    } else {
        save_login(window, &ended.outcome);
        cookies_from_browser(&ended.arena, ended.cookies, window->options.identity, &ended.outcome.cookies);
        ended.outcome.storage = buf_str(&ended.storage);
        ended.outcome.page = ended.page;
        window->options.done(window->options.context, &ended.outcome);
    }
    attempt_release(&ended);
}

/* Closing the window is the person's way to say that they are logged in. */
static void page_went_away(struct login_attempt *attempt)
{
    attempt->is_closed = true;
    if (attempt->attendance == ATTENDED)
        attempt_conclude(attempt, LOGIN_END_LOGGED_IN);
    else
        attempt_stall(attempt, "the browser crashed during the login");
}

static void browser_ended(void *context, const struct error *failure)
{
    struct window *window = context;
    if (failure)
        fail(window, failure);
    else
        page_went_away(&window->attempt);
    end_attempt(window);
}

static void cookies_arrived(void *context, json_t *result)
{
    struct login_attempt *attempt = context;
    if (result && !attempt->is_closed) {
        json_decref(attempt->cookies);
        attempt->cookies = json_incref(json_object_get(result, "cookies"));
    }
}

static void read_cookies(struct login_attempt *attempt)
{
    devtools_call(attempt->devtools, NULL, "Storage.getCookies", NULL, cookies_arrived, attempt);
}

static void storage_arrived(void *context, json_t *result)
{
    struct login_attempt *attempt = context;
    attempt->is_reading_storage = false;
    storage_take(result, &attempt->start, &attempt->storage);
}

static void read_storage(struct login_attempt *attempt)
{
    if (!attempt->is_reading_storage)
        storage_read(attempt->devtools, attempt->session, storage_arrived, attempt);
    attempt->is_reading_storage = true;
}

static void last_cookies_arrived(void *context, json_t *result)
{
    struct window *window = context;
    cookies_arrived(&window->attempt, result);
    browser_quit(window->browser);
}

static void quit(struct window *window)
{
    uv_timer_stop(&window->ticker);
    devtools_forget(window->attempt.devtools, window);
    guard_stop_scripts(&window->attempt);
    devtools_call(window->attempt.devtools, NULL, "Storage.getCookies", NULL, last_cookies_arrived, window);
}

static void last_storage_arrived(void *context, json_t *result)
{
    struct window *window = context;
    storage_arrived(&window->attempt, result);
    quit(window);
}

static void last_storage_is_late(uv_timer_t *timer)
{
    quit(timer->data);
}

static bool has_terminal(void)
{
    return isatty(STDIN_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static bool enter_was_pressed(void)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    char line[256];
    return has_terminal() && poll(&input, 1, 0) > 0 && read(STDIN_FILENO, line, sizeof line) > 0;
}

static void check_time_limit(struct window *window)
{
    struct login_attempt *attempt = &window->attempt;
    uint64_t age = uv_now(window->options.loop) - window->began_at;
    const struct url *page = attempt->page.href.len ? &attempt->page : &attempt->start;
    if (attempt->attendance == ATTENDED) {
        if (enter_was_pressed())
            attempt_conclude(attempt, LOGIN_END_LOGGED_IN);
    } else if (age > (attempt->attendance == SILENT ? SILENT_LIMIT_MS : UNATTENDED_LIMIT_MS)) {
        attempt_stall(attempt,
                      "the login got no further than %.*s; without --headless you can finish it by hand",
                      STR_ARG(url_without_query(page)));
    }
}

static void tick(uv_timer_t *timer)
{
    struct window *window = timer->data;
    struct login_attempt *attempt = &window->attempt;
    check_time_limit(window);
    if (attempt->outcome.result && !window->browser) {
        end_attempt(window);
    } else if (attempt->outcome.result) {
        uv_timer_stop(timer);
        if (attempt->session[0] && !attempt->is_closed && attempt->outcome.result == LOGIN_END_LOGGED_IN) {
            storage_read(attempt->devtools, attempt->session, last_storage_arrived, window);
            uv_timer_start(timer, last_storage_is_late, STORAGE_LIMIT_MS, 0);
        } else {
            quit(window);
        }
    } else if (attempt->session[0]) {
        read_cookies(attempt);
        read_storage(attempt);
        watch_page(attempt);
    }
}

static void handle_event(void *context, str session, str method, json_t *params)
{
    struct login_attempt *attempt = &((struct window *)context)->attempt;
    bool is_attended = attempt->attendance == ATTENDED;
    str page = str_of(attempt->session);
    guard_handle_event(attempt, session, method, params);
    if (session.len && !str_eq(session, page)) /* a worker's */
        return;
    if ((str_eq(method, S("Target.detachedFromTarget")) && str_eq(json_text_at(params, "sessionId"), page)) ||
        (!is_attended && str_eq(method, S("Inspector.targetCrashed"))))
        page_went_away(attempt);
    else if (!is_attended && str_eq(method, S("Page.javascriptDialogOpening")))
        devtools_send(attempt->devtools, attempt->session, "Page.handleJavaScriptDialog",
                      json_pack("{sb}", "accept", 1));
    else if (session.len)
        traffic_handle_event(attempt, method, params);
    if (str_eq(method, S("Page.frameNavigated"))) /* the person may close the window before the next tick */
        read_cookies(attempt);
}

static const struct url *first_page(const struct login_attempt *attempt)
{
    const struct url *login_url = &attempt->options->identity->login.url;
    return login_url->href.len ? login_url : &attempt->start;
}

static void navigated(void *context, json_t *result)
{
    struct login_attempt *attempt = context;
    str cause = json_text_at(result, "errorText");
    /* Neither of these is a failure to get there: a script went on elsewhere, or the error page was empty. */
    if (cause.len && !str_is_one_of(cause, "net::ERR_ABORTED net::ERR_HTTP_RESPONSE_CODE_FAILURE"))
        attempt_stall(attempt, "the browser cannot open %s (%s)%s", first_page(attempt)->href.ptr, cause.ptr,
                      str_starts(cause, S("net::ERR_CERT")) ? "; --cacert FILE names the authority to trust"
                                                            : "");
}

static void attached(void *context, json_t *result)
{
    struct login_attempt *attempt = context;
    if (!devtools_copy_id(attempt->session, result, "sessionId")) {
        error_format(&attempt->outcome.problem, FAULT_LOCAL, NO_WINDOW_MESSAGE);
        attempt_conclude(attempt, LOGIN_END_FAILED);
        return;
    }
    devtools_send(attempt->devtools, attempt->session, "Page.enable", NULL);
    if (attempt->clears_storage)
        devtools_send(attempt->devtools, attempt->session, "Storage.clearDataForOrigin",
                      json_pack("{so ss}", "origin", json_from_text(url_origin(&attempt->start)),
                                "storageTypes", "local_storage,indexeddb"));
    if (attempt->storage.len)
        storage_restore(attempt->devtools, attempt->session, buf_str(&attempt->storage), 0);
    traffic_watch(attempt);
    guard_start(attempt);
    devtools_call(attempt->devtools, attempt->session, "Page.navigate",
                  json_pack("{ss}", "url", first_page(attempt)->href.ptr), navigated, attempt);
}

static void page_created(void *context, json_t *result)
{
    struct login_attempt *attempt = context;
    devtools_copy_id(attempt->target, result, "targetId");
    devtools_attach(attempt->devtools, attempt->target, attached, attempt);
}

static bool launch(struct window *window, struct error *error)
{
    struct login_attempt *attempt = &window->attempt;
    flag_list flags = {0};
    const char *kept = window->options.identity->login.profile;
    if (!window->profile && kept)
        window->profile = profile_open(window->options.loop, kept, error);
    else if (!window->profile)
        window->profile = profile_new(window->options.loop, &window->options.settings->browser, error);
    if (!window->profile || !traffic_configure(attempt, profile_folder(window->profile), &flags, error))
        return false;
    /* Identity providers turn away a browser that calls itself automated, though a person is at it. */
    VEC_PUSH_IN(&attempt->arena, &flags, "--disable-blink-features=AutomationControlled");
    VEC_PUSH_IN(&attempt->arena, &flags, NULL);
    struct browser_launch options = {
        .settings = window->options.settings,
        .profile = window->profile,
        .headless = attempt->attendance != ATTENDED,
        .flags = flags.items,
        .event = handle_event,
        .ended = browser_ended,
        .context = window,
    };
    window->browser = browser_new(window->options.loop, &options, error);
    return window->browser != NULL;
}

static void invite_person(const struct login_attempt *attempt)
{
    if (has_terminal())
        tcflush(STDIN_FILENO, TCIFLUSH); /* an earlier Enter meant something else */
    log_info("Log in to %.*s in the browser window. It closes by itself; if not, close it%s once you are "
             "logged in.",
             STR_ARG(url_origin(&attempt->start)), has_terminal() ? " or press Enter here" : "");
}

static void begin_attempt(struct window *window, const struct url *start, enum attendance attendance)
{
    struct login_attempt *attempt = &window->attempt;
    *attempt = (struct login_attempt){
        .options = &window->options,
        .attendance = attendance,
        .cookies = json_incref(window->cookies),
        .guard = {.has_old_cookies = window->cookies, .login_uses_sockets = window->login_uses_sockets},
        .loads = json_object(),
        /* A renewal may pass through the identity provider too fast for it to be seen. */
        .outcome.progress = {.was_anonymous = window->cookies && attendance != ATTENDED},
    };
    /* With the token that has expired, an application may go on looking logged in. */
    bool drops_storage = window->storage.len && attendance != SILENT && !window->has_saved_login;
    if (!drops_storage)
        buf_add(&attempt->storage, buf_str(&window->storage));
    attempt->outcome.progress.anonymous_cookie_hash =
        window->has_saved_login ? 0 : attempt_state_hash(attempt);
    attempt->tries_saved_login = window->has_saved_login;
    window->has_saved_login = false;
    attempt->clears_storage = window->storage.len > 0; /* the profile's own may be older */
    attempt->start = url_copy(&attempt->arena, start);
    window->began_at = uv_now(window->options.loop);
    uv_timer_start(&window->ticker, tick, TICK_MS, TICK_MS);
    struct error error;
    if (!launch(window, &error)) {
        fail(window, &error);
        return;
    }
    attempt->devtools = browser_devtools(window->browser);
    if (window->cookies)
        devtools_send(attempt->devtools, NULL, "Storage.setCookies",
                      json_pack("{sO}", "cookies", window->cookies));
    devtools_send(attempt->devtools, NULL, "Browser.setDownloadBehavior",
                  json_pack("{ss}", "behavior", "deny"));
    json_t *params = json_pack("{ss sb}", "url", "about:blank", "newWindow", 1);
    devtools_call(attempt->devtools, NULL, "Target.createTarget", params, page_created, attempt);
    if (attendance == ATTENDED)
        invite_person(attempt);
}

void window_log_in(struct window *window, const struct url *start)
{
    bool is_headless = window->options.is_headless || window->has_saved_login;
    begin_attempt(window, start, is_headless ? UNATTENDED : window->cookies ? SILENT : ATTENDED);
}

void window_update_login(struct window *window, struct jar *jar, str storage)
{
    const char *profile = window->options.identity->login.profile;
    struct error error;
    cookies_update(window->cookies, jar);
    if (storage.len) {
        window->storage.len = 0;
        buf_add(&window->storage, storage);
    }
    if (profile && !saved_login_write(profile, window->cookies, buf_str(&window->storage), &error))
        log_warning("%s", error.text);
}

struct window *window_new(const struct window_options *options)
{
    struct window *window = mem_zeroed(1, sizeof *window);
    window->options = *options;
    uv_timer_init(options->loop, &window->ticker);
    window->ticker.data = window;
    if (options->identity->login.profile)
        window->cookies = saved_login_read(options->identity->login.profile, &window->storage);
    window->has_saved_login = window->cookies != NULL;
    return window;
}

void window_free(struct window *window)
{
    if (!window)
        return;
    browser_free(window->browser);
    profile_free(window->profile);
    attempt_release(&window->attempt);
    json_decref(window->cookies);
    buf_release(&window->storage);
    uv_close((uv_handle_t *)&window->ticker, free_handle_data);
}
