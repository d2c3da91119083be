/* Reports the login browser's page to the login policy, and carries out its decision. */
#include <assert.h>

#include "base/hash.h"
#include "base/log.h"
#include "fetch/browser/attempt.h"
#include "fetch/browser/login_script.h"

enum {
    /* How long a page must be unchanged before it is believed, and before no more is expected of it. */
    STABLE_MS = 150,
    FINAL_MS = 2000,
    ENDLESS_REQUEST_MS = 15000, /* past this, a request under way is taken for one that never ends */
};

static PRINTF_LIKE(2, 3) void trace(const struct login_attempt *attempt, const char *format, ...)
{
    if (!attempt->options->trace)
        return;
    struct buf line = {0};
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&line, format, arguments);
    va_end(arguments);
    attempt->options->trace(attempt->options->context, buf_str(&line));
    buf_release(&line);
}

void attempt_conclude(struct login_attempt *attempt, enum login_action result)
{
    assert(result >= LOGIN_END_ASK_PERSON);
    if (!attempt->outcome.result)
        attempt->outcome.result = result;
}

void attempt_stall(struct login_attempt *attempt, const char *format, ...)
{
    if (attempt->outcome.result)
        return;
    struct error *problem = &attempt->outcome.problem;
    va_list arguments;
    va_start(arguments, format);
    error_vformat(problem, FAULT_LOGIN, format, arguments);
    va_end(arguments);
    attempt->acted_on = attempt->page_hash;
    if (attempt->attendance == UNATTENDED)
        attempt_conclude(attempt, LOGIN_END_FAILED);
    else if (attempt->attendance == SILENT)
        attempt_conclude(attempt, LOGIN_END_ASK_PERSON);
    else
        log_info("Please go on in the window: %s", problem->text);
}

/* The page may have changed since it was judged, so the call is made on that origin or not at all. */
static void call_page(struct login_attempt *attempt, const char *method, json_t *argument,
                      devtools_reply *reply)
{
    json_t *origin = json_from_text(url_origin(&attempt->page));
    struct buf script = {0};
    buf_add(&script, S("location.origin === "));
    json_append(&script, origin);
    buf_add(&script, S(" && "));
    login_script_add(&script);
    buf_printf(&script, ".%s(", method);
    json_append(&script, argument);
    buf_add_char(&script, ')');
    attempt->acted_on = attempt->page_hash;
    attempt->changed_at = uv_now(attempt->options->loop);
    devtools_evaluate(attempt->devtools, attempt->session, buf_str(&script), reply, attempt);
    explicit_bzero(script.data, script.len);
    buf_release(&script);
    json_decref(argument);
    json_decref(origin);
}

static void fill_in(struct login_attempt *attempt, const struct login_view *view, const json_t *survey,
                    const struct login_request *request)
{
    struct login_progress *progress = &attempt->outcome.progress;
    const struct window_options *options = attempt->options;
    struct buf code = {0};
    if (view->asks_code && options->next_code && !options->next_code(options->context, &code))
        return;
    json_t *extra = json_object();
    VEC_EACH (field, &options->identity->login.fields)
        json_object_setn_new(extra, field->name.ptr, field->name.len,
                             json_from_text(secret_reveal(field->value)));
    json_t *password =
        view->asks_password ? json_from_text(secret_reveal(options->identity->password)) : NULL;
    trace(attempt, "typing the %s", password ? "password" : code.len ? "one-time code" : "user name");
    progress->sent_password |= view->asks_password;
    progress->sent_code |= code.len > 0;
    if (view->asks_user)
        progress->names_sent++;
    json_t *values =
        json_pack("{so so* so* so sO* so sb}", "user", json_from_text(options->identity->user), "password",
                  password, "code", code.len ? json_from_text(buf_str(&code)) : NULL, "extra", extra,
                  "layout", json_object_get(survey, "layout"), "places", login_script_places(request),
                  "mustPost", !options->identity->login.password_in_url);
    buf_release(&code);
    guard_expect_submission(attempt);
    call_page(attempt, "fill", values, NULL);
}

static void start_visited(void *context, json_t *result)
{
    struct login_attempt *attempt = context;
    struct url end;
    if (url_from_href(str_of(json_string_value(devtools_value(result))), &end) &&
        attempt->options->visit_succeeded(attempt->attendance, &attempt->start, attempt->start_redirects,
                                          &end))
        attempt_conclude(attempt, LOGIN_END_LOGGED_IN);
}

static void carry_out(struct login_attempt *attempt, const struct login_view *view,
                      const struct login_decision *decision)
{
    if (decision->action == LOGIN_CLICK) {
        trace(attempt, "clicking \"%.*s\"", STR_ARG(view->labels[decision->label]));
        attempt->outcome.progress.links_followed++;
        call_page(attempt, "click", json_integer((json_int_t)decision->label), NULL);
    } else if (decision->action == LOGIN_VISIT_START) {
        call_page(attempt, "visit", json_from_text(attempt->start.href), start_visited);
    } else if (decision->action == LOGIN_STALL && attempt->guard.refusal) {
        attempt_stall(attempt, "%s; or else the page needs POST %s, which is sent only with --allow-action",
                      decision->problem.text, attempt->guard.refusal);
    } else if (decision->action == LOGIN_STALL) {
        attempt_stall(attempt, "%s", decision->problem.text);
    } else if (decision->action != LOGIN_WAIT) {
        attempt_conclude(attempt, decision->action);
    }
}

static void respond(struct login_attempt *attempt, const json_t *survey, uint64_t stillness)
{
    const struct window_options *options = attempt->options;
    struct login_request request = login_script_request(options, &attempt->page, survey);
    const json_t *texts = json_object_get(survey, "labels");
    VEC(str) labels = {0};
    for (size_t i = 0; i < json_array_size(texts); i++)
        VEC_PUSH(&labels, str_of(json_string_value(json_array_get(texts, i))));
    struct login_view view = {
        .url = attempt->page,
        .start = attempt->start,
        .attendance = attempt->attendance,
        .status = (int)json_integer_value(json_object_get(survey, "status")),
        .html = json_text_at(survey, "html"),
        .alert = json_text_at(survey, "alert"),
        .labels = labels.items,
        .label_count = labels.count,
        .cookie_hash = attempt_state_hash(attempt),
        .asks_user = request.controls.user != NO_CONTROL,
        .asks_password = request.controls.password != NO_CONTROL,
        .asks_code = request.code_count > 0,
        .is_stable = stillness >= STABLE_MS,
        .is_final = stillness >= FINAL_MS,
        .was_acted_on = attempt->acted_on == attempt->page_hash,
        .is_stalled = attempt->outcome.problem.fault,
    };
    struct login_decision decision = options->decide(options->context, &attempt->outcome.progress, &view);
    if (decision.shows_form && attempt->attendance == ATTENDED)
        guard_note_form(attempt, view.asks_code ? LOGIN_FORM_CODE : LOGIN_FORM_ACCOUNT, view.is_final);
    if (decision.action == LOGIN_FILL_FORM)
        fill_in(attempt, &view, survey, &request);
    else
        carry_out(attempt, &view, &decision);
    VEC_RELEASE(&labels);
}

/* False for a page that is not on the web, such as the browser's own error page. */
static bool note_address(struct login_attempt *attempt, str address)
{
    struct arena arena = {0};
    struct url url;
    struct url_extras extras;
    bool is_web = url_parse(&arena, address, NULL, &url, &extras) == URL_OK;
    if (is_web)
        url = url_with_route(&arena, &url, extras.fragment);
    if (is_web && !str_eq(url.href, attempt->page.href)) {
        attempt->page = url_copy(&attempt->arena, &url);
        trace(attempt, "the browser is at %.*s", STR_ARG(url_without_query(&url)));
    }
    arena_release(&arena);
    return is_web;
}

/* For how many milliseconds the page has not changed and has waited for no request. */
static uint64_t note_stillness(struct login_attempt *attempt, const json_t *survey)
{
    uint64_t now = uv_now(attempt->options->loop);
    uint64_t layout = hash64(json_text_at(survey, "layout"), 0);
    uint64_t hash = hash64(json_text_at(survey, "words"), hash64(attempt->page.href, layout));
    if (hash != attempt->page_hash || !json_true_at(survey, "isLoaded"))
        attempt->changed_at = now;
    attempt->page_hash = hash;
    if (json_object_size(attempt->loads) && now - attempt->changed_at < ENDLESS_REQUEST_MS)
        attempt->busy_at = now;
    return now - MAX(attempt->changed_at, attempt->busy_at);
}

static void surveyed(void *context, json_t *result)
{
    struct login_attempt *attempt = context;
    const json_t *survey = devtools_value(result);
    attempt->is_looking = false;
    str address = json_text_at(survey, "url");
    if (attempt->attendance != ATTENDED && attempt->page.href.len && str_starts(address, S("chrome-error:")))
        attempt_stall(attempt,
                      "after %.*s the browser shows an error page; without --headless you can see why",
                      STR_ARG(url_without_query(&attempt->page)));
    if (!attempt->outcome.result && note_address(attempt, address))
        respond(attempt, survey, note_stillness(attempt, survey));
}

void watch_page(struct login_attempt *attempt)
{
    if (attempt->is_looking)
        return;
    attempt->is_looking = true;
    struct buf script = {0};
    login_script_add(&script);
    buf_add(&script, S(".survey()"));
    devtools_evaluate(attempt->devtools, attempt->session, buf_str(&script), surveyed, attempt);
    buf_release(&script);
}
