#include "session/browser_login.h"

#include "auth/browser_policy.h"
#include "auth/form_choice.h"
#include "auth/totp.h"
#include "extract/extract.h"
#include "fetch/browser/locate.h"
#include "fetch/browser/window.h"
#include "keywords/login.h"
#include "keywords/posts.h"
#include "keywords/words.h"
#include "request/rendered_sites.h"
#include "scope/scope.h"
#include "session/probe.h"

enum {
    MAX_REDIRECTS = 20,
    MAX_TOKEN_URLS = 16,
};

struct kept_state {
    struct buf storage, landing;
};

struct browser_login {
    struct window *window;
    struct scope *scope; /* for its guard on actions */
    struct list signins; /* the first is running */
    struct login_step step;
    struct arena arena; /* of `step` */
    bool sent_password;
    bool met_login, has_cookies; /* in the browser */
    bool is_headless;
    struct url landing;    /* where the browser ended, until that has been tried; in `arena` */
    struct map storages;   /* by origin, to a `struct kept_state` on the heap */
    struct map token_urls; /* without their queries: where the login has shown that tokens are renewed */
    struct jar *jar; /* that the last login's cookies went into, and in which the site may replace them */
    unsigned count;  /* of its logins */
};

static void start_next(struct browser_login *login);

static struct signin *current(const struct browser_login *login)
{
    return CONTAINER_OF(login->signins.first, struct signin, node);
}

static void finish(struct browser_login *login, const struct login_step *step)
{
    struct signin *signin = CONTAINER_OF(list_shift(&login->signins), struct signin, node);
    bool others_wait = login->signins.count > 0;
    bool has_worked = step && step->outcome == LOGIN_WORKED;
    if (has_worked)
        signin->account->memory.refusals = 0;
    else if (login->sent_password)
        signin->account->memory.refusals++;
    signin->done(signin, step);
    if (others_wait)
        start_next(login);
}

static void fail(struct browser_login *login, enum login_outcome outcome, const char *problem)
{
    login->step.outcome = outcome;
    login->step.problem = str_of(problem);
    finish(login, &login->step);
}

static void check_page(struct signin *signin, const struct url *url);

static void fail_check(struct browser_login *login, const struct signin *signin)
{
    const struct reason *shortfall = &signin->internal.page.shortfall;
    const char *start = signin->plan.start.href.ptr;
    if (shortfall->code == REASON_REQUEST_REFUSED)
        network_stop_with(signin->internal.network, FAULT_INCOMPLETE,
                          "the login worked, but %s does not, since its request %s", start,
                          shortfall->text.ptr);
    else
        fail(login, LOGIN_FAILED,
             arena_printf(
                 &login->arena,
                 "%s still asks for a login with the browser's cookies and storage; the login was not "
                 "finished, or the site keeps it elsewhere",
                 start));
}

/* Little but a "Sign in with" button, which is no link and no form. */
static bool only_offers_login(const struct page *page)
{
    if (indicators_show_authenticated(page->indicators) || !indicators_is_sparse(&page->document))
        return false;
    VEC_EACH (label, &page->document.commands)
        if (label_means_login(*label) || label_offers_provider(*label))
            return true;
    return false;
}

static void start_fetched(struct internal_request *internal)
{
    struct signin *signin = CONTAINER_OF(internal, struct signin, internal);
    struct browser_login *login = signin->account->browser;
    const struct page *page = &internal->page;
    const struct url *url = &page->call.request.url;
    bool is_at_home = url_same_origin(&signin->plan.start, url) || url_is_upgrade(&signin->plan.start, url);
    bool is_asked = browser_is_asked_to_log_in(page->call.response.status, page->indicators);
    struct url landing = login->landing;
    signin->was_granted = page->call.access == ACCESS_GRANTED;
    if (page->call.response.result != TRANSFER_OK) {
        finish(login, NULL);
    } else if (landing.href.len && (is_asked || only_offers_login(page))) {
        login->step.start_is_login = true; /* a start page may show its form to everybody */
        login->landing = (struct url){0};
        check_page(signin, &landing);
    } else if (is_asked) {
        fail_check(login, signin);
    } else {
        /* A browser that met no login may have seen only public pages. */
        login->step.outcome = login->met_login || login->has_cookies ? LOGIN_WORKED : LOGIN_NOT_NEEDED;
        login->step.is_unproven = !login->met_login && !(page->indicators & INDICATOR_SAID_IN);
        login->step.problem = S("the browser met no login");
        login->step.landing = is_at_home && page_succeeded(page) ? *url : (struct url){0};
        login->step.indicators = page->indicators;
        finish(login, &login->step);
    }
}

static void page_rendered(struct job *job)
{
    start_fetched(CONTAINER_OF(job, struct internal_request, job));
}

/* A shell shows nothing of a login, so it is rendered first. */
static void page_served(struct internal_request *internal)
{
    struct network *network = internal->network;
    const struct render_hook *hook = &network->render_hook;
    struct error error;
    if (hook->render && !site_render_if_shell(network, &internal->page, &error))
        network_stop(network, &error);
    else if (!hook->render || !hook->render(hook->context, &internal->page, &internal->job, page_rendered))
        start_fetched(internal);
}

static void check_page(struct signin *signin, const struct url *url)
{
    struct internal_request *internal = &signin->internal;
    internal->page.call.request = (struct request){.url = *url};
    internal->redirects = MAX_REDIRECTS;
    internal->done = page_served;
    internal_request_start(internal, 0);
}

static void try_cookies(struct signin *signin, const cookie_list *cookies)
{
    struct internal_request *internal = &signin->internal;
    struct browser_login *login = signin->account->browser;
    login->jar = jar_hold(internal->choose_jar(internal, &signin->plan.start));
    VEC_EACH (cookie, cookies) {
        jar_add(login->jar, cookie);
        vault_add_cookie(&internal->network->vault, &signin->plan.start, cookie->name,
                         secret_reveal(cookie->value));
    }
    check_page(signin, &signin->plan.start);
}

/* It becomes a link in the outputs, so it has no query, and is left out if a part of it may be a ticket. */
static void add_landing(struct buf *out, const struct url *page)
{
    str fragment = url_route(page), route = str_next(&fragment, '?');
    for (str path = url_path(page), rest = route; path.len || rest.len;)
        if (word_is_random(str_next(path.len ? &path : &rest, '/')))
            return;
    buf_add(out, url_without_query(page));
    buf_add(out, route);
}

static void keep_browser_state(struct browser_login *login, const struct url *start,
                               const struct window_outcome *outcome)
{
    const struct url *page = &outcome->page;
    bool is_on_site = page->href.len && login_site_has(start, page);
    bool has_moved = is_on_site && !str_eq(page->href, start->href);
    login->landing = has_moved ? url_copy(&login->arena, page) : (struct url){0};
    struct map_slot *slot = map_put(&login->storages, url_origin(is_on_site ? page : start));
    if (!slot->value)
        slot->value = mem_zeroed(1, sizeof(struct kept_state));
    struct kept_state *kept = slot->value;
    kept->storage.len = kept->landing.len = 0;
    buf_add(&kept->storage, outcome->storage);
    if (has_moved)
        add_landing(&kept->landing, page);
    login->count++;
}

static void window_closed(void *context, const struct window_outcome *outcome)
{
    struct browser_login *login = context;
    struct signin *signin = current(login);
    const struct login_progress *progress = &outcome->progress;
    login->sent_password = progress->sent_password;
    login->met_login = progress->sent_password || progress->start_is_private ||
                       progress->login_page.href.len || !login->is_headless ||
                       signin->plan.identity->login.profile;
    login->has_cookies = outcome->cookies.count > 0;
    keep_browser_state(login, &signin->plan.start, outcome);
    login->step.start_is_private = progress->start_is_private;
    if (progress->login_page.href.len)
        login->step.login_page = url_copy(&login->arena, &progress->login_page);
    if (outcome->result == LOGIN_END_LOGGED_IN)
        try_cookies(signin, &outcome->cookies);
    else if (outcome->result == LOGIN_END_NOT_FOUND)
        fail(login, LOGIN_NOT_FOUND,
             arena_printf(&login->arena, "the browser found no login at %s", signin->plan.start.href.ptr));
    else if (outcome->problem.fault == FAULT_LOGIN)
        fail(login, LOGIN_FAILED, outcome->problem.text);
    else
        network_stop(signin->internal.network, &outcome->problem);
}

static void hand_back_cookies(struct browser_login *login)
{
    if (login->jar)
        window_update_login(login->window, login->jar, S(""));
    jar_free(login->jar);
    login->jar = NULL;
}

static void start_next(struct browser_login *login)
{
    struct signin *signin = current(login);
    hand_back_cookies(login);
    arena_release(&login->arena);
    login->step = (struct login_step){0};
    login->sent_password = false;
    if (signin->account->memory.refusals)
        fail(login, LOGIN_FAILED, "the password has failed once, and is not tried again");
    else if (!network_is_stopping(signin->internal.network))
        window_log_in(login->window, &signin->plan.start);
}

static struct answer read_page(struct arena *arena, const struct url *url, str html)
{
    static const struct response success = {.status = 200};
    struct document *document = ARENA_NEW(arena, struct document);
    struct extract_input input = {.url = url,
                                  .content_type = S("text/html; charset=utf-8"),
                                  .body = str_head(html, EXTRACT_SIZE_LIMIT),
                                  .wants = EXTRACT_FORMS};
    extract(arena, &input, document);
    return (struct answer){url, &success, document, input.body};
}

static size_t index_of(const struct document *document, const struct form *form,
                       const struct control *control)
{
    if (!control)
        return NO_CONTROL;
    size_t index = (size_t)(control - form->controls.items);
    for (const struct form *earlier = document->forms.items; earlier < form; earlier++)
        index += earlier->controls.count;
    return index;
}

static struct login_controls choose_controls(void *context, const struct url *url, str html)
{
    struct arena arena = {0};
    struct answer page = read_page(&arena, url, html);
    struct form_choice choice;
    str name = current(context)->plan.identity->login.form;
    bool is_named = name.len && form_choose_named(&page, name, &choice);
    if (!is_named && !form_choose_password(&page, &choice) && !form_choose_possible_user(&page, &choice))
        choice = (struct form_choice){0};
    struct login_controls controls = {
        .user = index_of(page.document, choice.form, choice.user),
        .password = index_of(page.document, choice.form, choice.password),
        .button = index_of(page.document, choice.form, choice.button),
    };
    arena_release(&arena);
    return controls;
}

static struct login_decision decide(void *context, struct login_progress *progress,
                                    const struct login_view *view)
{
    const struct identity *identity = current(context)->plan.identity;
    struct arena arena = {0};
    struct answer answer = read_page(&arena, &view->url, view->html);
    unsigned indicators = indicators_of(&identity->login, &answer);
    arena_release(&arena);
    return browser_decide(identity, progress, view, indicators);
}

static bool is_action(void *context, const struct url *url, enum role role, bool is_write)
{
    struct browser_login *login = context;
    return (is_write || scope_is_action(login->scope, url, role)) && !scope_allows_action(login->scope, url);
}

static bool note_post(void *context, const struct url *url, str body)
{
    struct browser_login *login = context;
    const struct identity *identity = current(login)->plan.identity;
    if (login->token_urls.count >= MAX_TOKEN_URLS || !identity_covers(identity, url) ||
        !(url_names_token_renewal(url) || post_has_refresh_grant(body)))
        return false;
    map_put(&login->token_urls, url_without_query(url))->value = login;
    return true;
}

static bool next_code(void *context, struct buf *code)
{
    struct signin *signin = current(context);
    uint64_t period = signin->account->memory.last_totp_period;
    struct totp totp = totp_next(secret_reveal(signin->plan.identity->login.totp_key),
                                 signin->plan.identity->login.totp_format, time(NULL), &period);
    if (totp.wait > 0)
        return false;
    signin->account->memory.last_totp_period = period;
    buf_add(code, str_of(totp.digits));
    return true;
}

static void trace(void *context, str line)
{
    const struct login_plan *plan = &current(context)->plan;
    if (plan->trace)
        plan->trace(plan->context, line);
}

static struct browser_login *browser_login_new(const struct signin *signin)
{
    struct browser_login *login = mem_zeroed(1, sizeof *login);
    const struct identity *identity = signin->plan.identity;
    struct window_options options = {
        .loop = &signin->internal.network->loop,
        .settings = signin->internal.network->settings,
        .identity = identity,
        .is_headless = signin->uses_browser || signin->internal.network->settings->browser.headless ||
                       !browser_has_display(),
        .context = login,
        .decide = decide,
        .visit_succeeded = browser_visit_succeeded,
        .is_action = is_action,
        .note_post = note_post,
        .choose_controls = choose_controls,
        .next_code = identity->login.totp_key ? next_code : NULL,
        .trace = trace,
        .done = window_closed,
    };
    login->is_headless = options.is_headless;
    login->scope = scope_new(&options.settings->scope, true);
    login->window = window_new(&options);
    return login;
}

void browser_login_start(struct signin *signin)
{
    struct form_account *account = signin->account;
    if (!account->browser)
        account->browser = browser_login_new(signin);
    list_append(&account->browser->signins, &signin->node);
    if (account->browser->signins.count == 1)
        start_next(account->browser);
}

struct web_storage browser_login_storage(const struct browser_login *login, const struct url *url)
{
    const struct kept_state *kept = login ? map_get(&login->storages, url_origin(url)) : NULL;
    return kept ? (struct web_storage){buf_str(&kept->storage), login->count, buf_str(&kept->landing)}
                : (struct web_storage){.login = login ? login->count : 0};
}

bool browser_login_renews_by(const struct browser_login *login, const struct request *request)
{
    return login && map_get(&login->token_urls, url_without_query(&request->url));
}

void browser_login_note_renewal(struct browser_login *login, struct web_storage storage)
{
    if (login && login->jar && storage.login == login->count)
        window_update_login(login->window, login->jar, storage.json);
}

void browser_login_free(struct browser_login *login)
{
    if (!login)
        return;
    hand_back_cookies(login);
    window_free(login->window);
    scope_free(login->scope);
    for (struct map_slot *slot = NULL; (slot = map_next(&login->storages, slot));) {
        struct kept_state *kept = slot->value;
        buf_release(&kept->storage);
        buf_release(&kept->landing);
        free(kept);
    }
    map_release(&login->storages);
    map_release(&login->token_urls);
    arena_release(&login->arena);
    free(login);
}
