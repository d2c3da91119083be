/* What the login browser's page shows, and what to do about it. */
#include "base/hash.h"
#include "base/log.h"
#include "fetch/browser/attempt.h"
#include "fetch/browser/login_script.h"
#include "keywords/login.h"

enum {
    /* How long a page must have stood still before it is believed, and before nothing more is hoped of it. */
    GLANCE_MS = 150,
    STARE_MS = 2000,
    ENDLESS_REQUEST_MS = 15000, /* past this, a request under way is taken for one that never ends */
    MAX_NAMES = 3,              /* a site and its identity provider may each ask for the user name */
    MAX_LINKS = 3,
};

/* The page, as login.js found it. */
struct page_view {
    struct url url;
    const json_t *survey;
    enum page_standing standing;
    int status;
    bool is_home, is_start;
    struct login_request request;
    bool asks_user, asks_password, asks_code;
    bool is_final; /* it has stood still for long */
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

void attempt_conclude(struct login_attempt *attempt, enum window_result result)
{
    if (attempt->conclusion)
        return;
    attempt->conclusion = CONCLUSION_REACHED;
    attempt->outcome.result = result;
}

void attempt_stall(struct login_attempt *attempt, const char *format, ...)
{
    if (attempt->conclusion)
        return;
    struct error *problem = &attempt->outcome.problem;
    va_list arguments;
    va_start(arguments, format);
    error_vformat(problem, FAULT_LOGIN, format, arguments);
    va_end(arguments);
    attempt->acted_on = attempt->page_print;
    if (attempt->attendance == UNATTENDED)
        attempt_conclude(attempt, WINDOW_FAILED);
    else if (attempt->attendance == SILENT)
        attempt->conclusion = CONCLUSION_NEEDS_PERSON;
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
    attempt->acted_on = attempt->page_print;
    attempt->changed_at = uv_now(attempt->options->loop);
    devtools_evaluate(attempt->devtools, attempt->session, buf_str(&script), reply, attempt);
    explicit_bzero(script.data, script.len);
    buf_release(&script);
    json_decref(argument);
    json_decref(origin);
}

static void fill_in(struct login_attempt *attempt, const struct page_view *sight)
{
    const struct window_options *options = attempt->options;
    struct buf code = {0};
    if (sight->asks_code && options->next_code && !options->next_code(options->context, &code))
        return;
    json_t *extra = json_object();
    VEC_EACH (field, &options->identity->login.fields)
        json_object_setn_new(extra, field->name.ptr, field->name.len,
                             json_from_text(secret_reveal(field->value)));
    json_t *password =
        sight->asks_password ? json_from_text(secret_reveal(options->identity->password)) : NULL;
    trace(attempt, "typing the %s", password ? "password" : code.len ? "one-time code" : "user name");
    attempt->outcome.sent_password |= sight->asks_password;
    attempt->sent_code |= code.len > 0;
    attempt->names_sent += sight->asks_user;
    json_t *values = json_pack("{so so* so* so sO* so sb}", "user", json_from_text(options->identity->user),
                               "password", password, "code", code.len ? json_from_text(buf_str(&code)) : NULL,
                               "extra", extra, "layout", json_object_get(sight->survey, "layout"), "places",
                               login_script_places(&sight->request), "mustPost",
                               !options->identity->login.password_in_url);
    buf_release(&code);
    guard_expect_submission(attempt);
    call_page(attempt, "fill", values, NULL);
}

/* What has been sent already, if the page asks for that again; else NULL. */
static const char *refused_answer(const struct login_attempt *attempt, const struct page_view *sight)
{
    bool asks_name_only = !sight->asks_password && !sight->asks_code;
    if (attempt->outcome.sent_password && (sight->asks_password || asks_name_only))
        return "user name and password";
    if (attempt->sent_code && sight->asks_code)
        return "one-time code";
    if (asks_name_only && (attempt->acted_on == attempt->page_print || attempt->names_sent >= MAX_NAMES))
        return "user name";
    return NULL;
}

static void answer_form(struct login_attempt *attempt, const struct page_view *sight)
{
    const struct identity *identity = attempt->options->identity;
    const char *refused = refused_answer(attempt, sight);
    str alert = json_text_at(sight->survey, "alert");
    if (!identity->password) {
        if (attempt->attendance == UNATTENDED)
            attempt_stall(attempt, "%.*s asks for a login; give -u NAME, or leave out --headless",
                          STR_ARG(url_without_query(&sight->url)));
    } else if (!identity_covers(identity, &sight->url)) {
        attempt_stall(attempt, "the login is on %.*s, which gets the password only with --trust %.*s",
                      STR_ARG(url_origin(&sight->url)), STR_ARG(url_origin(&sight->url)));
    } else if (refused) {
        if (sight->is_final)
            attempt_stall(attempt, "the site did not accept the %s%s%.*s", refused,
                          alert.len ? "; it says: " : "", STR_ARG(alert));
    } else if (sight->asks_code && !sight->asks_password && !attempt->options->next_code) {
        attempt_stall(attempt, "the site asks for a one-time code, which --totp-secret would give");
    } else {
        fill_in(attempt, sight);
    }
}

static bool follow_login_link(struct login_attempt *attempt, const struct page_view *sight)
{
    const json_t *labels = json_object_get(sight->survey, "labels");
    if (attempt->links_followed >= MAX_LINKS || attempt->outcome.sent_password ||
        attempt->acted_on == attempt->page_print)
        return false;
    for (size_t i = 0; i < json_array_size(labels); i++) {
        str label = str_of(json_string_value(json_array_get(labels, i)));
        if (label_means_login(label)) {
            trace(attempt, "clicking \"%.*s\"", STR_ARG(label));
            attempt->links_followed++;
            call_page(attempt, "click", json_integer((json_int_t)i), NULL);
            return true;
        }
    }
    return false;
}

static void start_visited(void *context, json_t *result)
{
    struct login_attempt *attempt = context;
    struct url end;
    if (!url_from_href(str_of(json_string_value(devtools_value(result))), &end))
        return;
    if ((attempt->start_redirects && str_eq(end.href, attempt->start.href)) ||
        (attempt->attendance != ATTENDED && !url_means_login(&end)))
        attempt_conclude(attempt, WINDOW_LOGGED_IN);
}

/* A page without signs may be the site itself, or a step such as "approve this on your phone". */
static void weigh_plain_page(struct login_attempt *attempt, const struct page_view *sight)
{
    bool has_new_cookies = cookies_print(attempt->cookies) != attempt->anonymous_cookies;
    if (attempt->was_anonymous && has_new_cookies && sight->is_home) {
        if (sight->is_start)
            attempt_conclude(attempt, WINDOW_LOGGED_IN);
        else if (attempt->acted_on != attempt->page_print)
            call_page(attempt, "visit", json_from_text(attempt->start.href), start_visited);
    } else if (attempt->attendance == SILENT) {
        attempt->conclusion = CONCLUSION_NEEDS_PERSON;
    } else if (attempt->attendance == UNATTENDED && !attempt->outcome.sent_password && sight->is_home) {
        attempt_conclude(attempt, WINDOW_NO_LOGIN);
    }
}

static void note_anonymous(struct login_attempt *attempt, const struct page_view *sight, bool shows_form)
{
    if (!attempt->was_anonymous) {
        attempt->anonymous_cookies = cookies_print(attempt->cookies);
        attempt->outcome.start_is_private = !attempt->options->identity->login.url.href.len &&
                                            !attempt->links_followed && (shows_form || !sight->is_home);
    }
    attempt->was_anonymous = true;
    if (shows_form && !attempt->outcome.login_page.href.len)
        attempt->outcome.login_page = attempt->page;
}

/* Many pages have a field for an address or a code. It is a login's step only where a login is going on. */
static bool shows_login_form(const struct login_attempt *attempt, const struct page_view *sight)
{
    if (sight->asks_password)
        return sight->standing != STANDING_MEMBER || !sight->is_home;
    if (sight->asks_code)
        return attempt->was_anonymous && !(sight->standing == STANDING_MEMBER && sight->is_start);
    bool is_on_the_way = !sight->is_home || url_means_login(&sight->url) || attempt->links_followed;
    return sight->asks_user && sight->standing != STANDING_MEMBER &&
           (is_on_the_way || (!attempt->outcome.sent_password && sight->standing == STANDING_UNKNOWN &&
                              attempt->options->identity->password && sight->is_final));
}

static void respond(struct login_attempt *attempt, const struct page_view *sight)
{
    bool shows_form = shows_login_form(attempt, sight);
    bool is_anonymous = shows_form || !sight->is_home || sight->standing == STANDING_ANONYMOUS;
    bool may_act = attempt->attendance == UNATTENDED ||
                   (attempt->attendance == ATTENDED && attempt->options->identity->password &&
                    !attempt->outcome.problem.fault);
    if (is_anonymous)
        note_anonymous(attempt, sight, shows_form);
    if (shows_form && attempt->attendance == ATTENDED)
        guard_note_form(attempt, sight->asks_code ? LOGIN_FORM_CODE : LOGIN_FORM_ACCOUNT, sight->is_final);

    if (!is_anonymous && sight->standing == STANDING_MEMBER)
        attempt_conclude(attempt, WINDOW_LOGGED_IN);
    else if (shows_form && may_act)
        answer_form(attempt, sight);
    else if ((may_act && follow_login_link(attempt, sight)) || !sight->is_final)
        return;
    else if (sight->status >= 400 && attempt->attendance != ATTENDED)
        attempt_stall(attempt, "the login ends at %.*s, which answers %d",
                      STR_ARG(url_without_query(&sight->url)), sight->status);
    else if (!is_anonymous && sight->status < 400)
        weigh_plain_page(attempt, sight);
    else if (attempt->attendance == SILENT)
        attempt->conclusion = CONCLUSION_NEEDS_PERSON;
    else if (attempt->attendance == UNATTENDED && !attempt->outcome.sent_password)
        attempt_stall(attempt,
                      "there is no login form on %.*s; --login-url names its page, and without --headless "
                      "you can log in by hand",
                      STR_ARG(url_without_query(&sight->url)));
}

static struct page_view make_sight(const struct login_attempt *attempt, const json_t *survey,
                                   uint64_t stillness)
{
    const struct window_options *options = attempt->options;
    struct page_view sight = {
        .url = attempt->page,
        .survey = survey,
        .standing = options->judge(options->context, &attempt->page, json_text_at(survey, "html")),
        .status = (int)json_integer_value(json_object_get(survey, "status")),
        .is_home = attempt_is_on_site(attempt, &attempt->page),
        .request = login_script_request(options, &attempt->page, survey),
        .is_final = stillness >= STARE_MS,
    };
    sight.asks_user = sight.request.controls.user != NO_CONTROL;
    sight.asks_password = sight.request.controls.password != NO_CONTROL;
    sight.asks_code = sight.request.code_count > 0;
    sight.is_start = sight.is_home && str_eq(url_path(&sight.url), url_path(&attempt->start));
    return sight;
}

/* False for a page that is not on the web, such as the browser's own error page. */
static bool note_address(struct login_attempt *attempt, str address)
{
    struct arena arena = {0};
    struct url url;
    bool is_web = url_parse(&arena, address, NULL, &url, NULL) == URL_OK;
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
    uint64_t print = hash64(json_text_at(survey, "words"), hash64(attempt->page.href, layout));
    if (print != attempt->page_print || !json_true_at(survey, "isLoaded"))
        attempt->changed_at = now;
    attempt->page_print = print;
    if (json_object_size(attempt->loads) && now - attempt->changed_at < ENDLESS_REQUEST_MS)
        attempt->busy_at = now;
    return now - MAX(attempt->changed_at, attempt->busy_at);
}

static void surveyed(void *context, json_t *result)
{
    struct login_attempt *attempt = context;
    const json_t *survey = devtools_value(result);
    attempt->is_looking = false;
    if (attempt->conclusion || !note_address(attempt, json_text_at(survey, "url")))
        return;
    uint64_t stillness = note_stillness(attempt, survey);
    struct page_view sight = make_sight(attempt, survey, stillness);
    if (stillness >= GLANCE_MS)
        respond(attempt, &sight);
    else if (sight.asks_password) /* a password manager is quicker than a glance */
        note_anonymous(attempt, &sight, true);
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
