#include "fetch/browser/guard.h"

#include "base/codec.h"
#include "base/hash.h"
#include "base/log.h"
#include "fetch/browser/attempt.h"
#include "keywords/handoff.h"
#include "keywords/login.h"
#include "keywords/posts.h"

struct paused_request {
    const char *id;
    const json_t *sent;
    struct url url;
    str method, body, type;
    enum role role;
    enum post_kind kind;
    bool is_write;
    bool is_main;        /* it takes the window to another page */
    bool continues_step; /* a redirect of a request that belongs to the login */
};

void guard_start(struct login_attempt *attempt)
{
    struct guard *guard = &attempt->guard;
    guard->state = guard->has_old_cookies ? GUARD_UP : GUARD_DOWN;
    guard->page = attempt->start;
    guard->steps = json_object();
    devtools_send(attempt->devtools, NULL, "Fetch.enable", NULL);
    sockets_watch(attempt);
    if (guard->has_old_cookies && !guard->login_uses_sockets)
        sockets_forbid_new(attempt);
}

void guard_expect_submission(struct login_attempt *attempt)
{
    attempt->guard.state = GUARD_SUBMITTING;
    attempt->guard.has_submitted = true;
    attempt->guard.cookie_hash = 0;
    sockets_forbid_new(attempt);
}

void guard_note_form(struct login_attempt *attempt, enum login_form form, bool is_final)
{
    if (form != attempt->guard.form || (is_final && attempt->guard.state == GUARD_UP))
        guard_expect_submission(attempt);
    attempt->guard.form = form;
}

void guard_stop_scripts(struct login_attempt *attempt)
{
    devtools_send(attempt->devtools, attempt->session, "Emulation.setScriptExecutionDisabled",
                  json_pack("{sb}", "value", 1));
}

/* --- When the guard goes up. --- */

static str header_of(const struct paused_request *request, const char *name)
{
    return json_text_at(json_object_get(request->sent, "headers"), name);
}

static bool carries_password(const struct login_attempt *attempt, const struct paused_request *request)
{
    str password = secret_reveal(attempt->options->identity->password);
    return attempt->outcome.progress.sent_password && password.len &&
           traffic_holds_password(request->body, password);
}

/* A page that logs in without leaving may be the application a moment later. */
static void raise_within_page(struct login_attempt *attempt)
{
    attempt->guard.state = GUARD_UP;
    sockets_mute(attempt);
}

/* Where the password cannot be seen in a request, new cookies show that it has been answered. */
static void watch_submission(struct login_attempt *attempt, const struct paused_request *request)
{
    struct guard *guard = &attempt->guard;
    bool is_answered = false;
    if (login_site_has(&attempt->start, &request->url)) {
        uint64_t hash = hash64(header_of(request, "Cookie"), hash64(header_of(request, "Authorization"), 0));
        is_answered = guard->cookie_hash && hash != guard->cookie_hash;
        if (request->is_write)
            guard->cookie_hash = hash;
    }
    if (is_answered || carries_password(attempt, request))
        raise_within_page(attempt);
}

static void note_navigation(struct login_attempt *attempt, const struct paused_request *request)
{
    struct guard *guard = &attempt->guard;
    guard->has_submitted |=
        request->is_write || attempt->answered_site || !login_site_has(&attempt->start, &request->url);
    if (guard->has_submitted)
        guard->state = GUARD_UP;
    else if (guard->has_old_cookies)
        guard->state = url_means_login(&request->url) ? GUARD_DOWN : GUARD_UP;
    if (guard->has_submitted)
        sockets_forbid_new(attempt);
    guard->page = url_copy(&attempt->arena, &request->url);
    guard->form = LOGIN_FORM_NONE;
    guard->clicked = (str){0};
}

static bool is_up(const struct login_attempt *attempt)
{
    return attempt->guard.state == GUARD_UP || (attempt->guard.state == GUARD_DOWN && attempt->answered_site);
}

/* --- What passes. --- */

/* An identity provider's pages are not restricted, as they are not the application. */
static bool comes_from_site(const struct login_attempt *attempt, const struct paused_request *request)
{
    struct arena arena = {0};
    struct url origin;
    bool has_origin = url_parse(&arena, header_of(request, "Origin"), NULL, &origin, NULL) == URL_OK;
    bool is_from_site = login_site_has(&attempt->start, has_origin ? &origin : &attempt->guard.page);
    arena_release(&arena);
    return is_from_site;
}

static bool belongs_to_login(const struct login_attempt *attempt, const struct paused_request *request)
{
    const struct guard *guard = &attempt->guard;
    if (request->continues_step || (str_eq(request->url.href, attempt->start.href) && !request->is_write))
        return true;
    if (request->is_main && (str_eq(request->url.href, guard->clicked) || !comes_from_site(attempt, request)))
        return true;
    if ((request->is_write && !str_is_one_of(request->method, "POST PUT")) || url_means_logout(&request->url))
        return false;
    return carries_password(attempt, request) || url_means_login(&request->url) ||
           handoff_is_step(&guard->page, &request->url, request->body);
}

static bool may_change_something(const struct login_attempt *attempt, const struct paused_request *request)
{
    const struct window_options *options = attempt->options;
    return comes_from_site(attempt, request) &&
           options->is_action(options->context, &request->url, request->role, request->is_write);
}

/* A login's script may leave its form for an address that is refused. The start page shows the login too.
 */
static void divert_to_start(struct login_attempt *attempt, const struct paused_request *request)
{
    attempt->guard.has_diverted = true;
    json_t *reply =
        json_pack("{ss si s[{ss ss}] ss}", "requestId", request->id, "responseCode", 303, "responseHeaders",
                  "name", "Location", "value", attempt->start.href.ptr, "body", "");
    devtools_send(attempt->devtools, NULL, "Fetch.fulfillRequest", reply);
}

static void ask_for_operation_text(struct login_attempt *attempt, const struct paused_request *request)
{
    struct buf body = {0};
    base64_encode(&body, S(UNKNOWN_OPERATION_ANSWER));
    json_t *headers =
        json_pack("[{ss ss} {ss so} {ss ss}]", "name", "Content-Type", "value", "application/json", "name",
                  "Access-Control-Allow-Origin", "value", json_from_text(url_origin(&attempt->guard.page)),
                  "name", "Access-Control-Allow-Credentials", "value", "true");
    devtools_send(attempt->devtools, NULL, "Fetch.fulfillRequest",
                  json_pack("{ss si so ss}", "requestId", request->id, "responseCode", 200, "responseHeaders",
                            headers, "body", buf_cstr(&body)));
    buf_release(&body);
}

static void refuse(struct login_attempt *attempt, const struct paused_request *request)
{
    log_line(attempt->guard.has_told ? LOG_VERBOSE : LOG_INFO,
             "The login browser does not send %.*s %.*s, which could change something; if the login needs "
             "it, give --allow-action.",
             STR_ARG(request->method), STR_ARG(url_without_query(&request->url)));
    attempt->guard.has_told = true;
    if (!attempt->guard.refusal && str_eq(request->method, S("POST")) && request->kind == POST_UNKNOWN &&
        login_site_has(&attempt->start, &request->url))
        attempt->guard.refusal = arena_cstr(&attempt->arena, url_without_query(&request->url));
    if (request->is_main && !attempt->guard.has_diverted)
        divert_to_start(attempt, request);
    else if (request->kind == POST_STORED)
        ask_for_operation_text(attempt, request);
    else
        devtools_send(attempt->devtools, NULL, "Fetch.failRequest",
                      json_pack("{ss ss}", "requestId", request->id, "errorReason", "Aborted"));
}

static void pass(struct login_attempt *attempt, const struct paused_request *request)
{
    if (request->is_main)
        note_navigation(attempt, request);
    bool needs_policy = sockets_need_policy(attempt, &request->url, request->type);
    devtools_send(attempt->devtools, NULL, "Fetch.continueRequest",
                  json_pack("{ss sb}", "requestId", request->id, "interceptResponse", needs_policy));
}

static void judge(struct login_attempt *attempt, const struct paused_request *request)
{
    if (attempt->guard.state == GUARD_SUBMITTING)
        watch_submission(attempt, request);
    const struct window_options *options = attempt->options;
    bool renews_token = request->is_write && str_eq(request->method, S("POST")) &&
                        options->note_post(options->context, &request->url, request->body);
    bool is_step =
        !attempt->outcome.result && (!is_up(attempt) || renews_token || belongs_to_login(attempt, request));
    if (is_step)
        json_object_set_new(attempt->guard.steps, request->id, json_null());
    if (!is_step && may_change_something(attempt, request))
        refuse(attempt, request);
    else
        pass(attempt, request);
}

static enum role role_of(str type)
{
    if (str_eq(type, S("Image")))
        return ROLE_IMAGE;
    return str_eq(type, S("Document")) ? ROLE_PAGE : ROLE_ASSET;
}

static void classify(struct paused_request *request)
{
    if (str_is_one_of(request->method, "GET HEAD OPTIONS")) {
        request->kind = get_kind_of(&request->url);
        request->is_write = request->kind > POST_QUERY;
        return;
    }
    if (str_eq(request->method, S("POST")))
        request->kind = post_kind_of(&request->url, header_of(request, "Content-Type"), request->body);
    request->is_write = request->kind != POST_QUERY;
}

static void request_paused(struct login_attempt *attempt, const json_t *params)
{
    const json_t *sent = json_object_get(params, "request");
    struct paused_request request = {
        .id = json_text_at(params, "requestId").ptr,
        .sent = sent,
        .method = json_text_at(sent, "method"),
        .body = json_text_at(sent, "postData"),
        .type = json_text_at(params, "resourceType"),
        .role = role_of(json_text_at(params, "resourceType")),
        .continues_step =
            json_object_get(attempt->guard.steps, json_text_at(params, "redirectedRequestId").ptr),
    };
    request.is_main =
        request.role == ROLE_PAGE && str_eq(json_text_at(params, "frameId"), str_of(attempt->target));
    struct arena arena = {0};
    if (url_parse(&arena, json_text_at(sent, "url"), NULL, &request.url, NULL) == URL_OK) {
        classify(&request);
        judge(attempt, &request);
    } else {
        devtools_send(attempt->devtools, NULL, "Fetch.continueRequest",
                      json_pack("{ss}", "requestId", request.id));
    }
    arena_release(&arena);
}

static void note_gesture(struct login_attempt *attempt, const json_t *params)
{
    if (attempt->attendance == ATTENDED && json_true_at(params, "hasUserGesture") &&
        str_eq(json_text_at(params, "type"), S("Document")))
        attempt->guard.clicked =
            arena_str(&attempt->arena, json_text_at(json_object_get(params, "request"), "url"));
}

void guard_handle_event(struct login_attempt *attempt, str session, str method, json_t *params)
{
    bool is_paused = !session.len && str_eq(method, S("Fetch.requestPaused"));
    if (is_paused &&
        (json_object_get(params, "responseStatusCode") || json_object_get(params, "responseErrorReason")))
        sockets_add_policy(attempt, params);
    else if (is_paused)
        request_paused(attempt, params);
    else if (str_eq(method, S("Network.requestWillBeSent")))
        note_gesture(attempt, params);
    else if (str_eq(method, S("Network.webSocketCreated")) && attempt->guard.state == GUARD_DOWN)
        attempt->guard.login_uses_sockets = true;
    else
        sockets_handle_event(attempt, session, method, params);
}
