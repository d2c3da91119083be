/* Opening a session and renewing it. */
#include "base/codec.h"
#include "base/log.h"
#include "keywords/parameters.h"
#include "session/session_private.h"

enum {
    MIN_TOKEN = 20
};

static struct network *network_of(const struct session *session)
{
    return session->sessions->network;
}

const struct login_settings *session_login_settings(const struct session *session)
{
    static const struct login_settings none;
    return session && session->identity ? &session->identity->login : &none;
}

str session_origin(const struct session *session)
{
    return url_origin(&session->start);
}

struct session_status session_status(const struct session *session)
{
    if (!session)
        return (struct session_status){0};
    return (struct session_status){
        .is_logged_in = session->by_form || session->by_challenge ||
                        (session->by_static_credentials && session->fingerprint.probe_url_count),
        .is_renewing = session->confirmer.state == SESSION_RENEWING,
        .was_renewed = session->confirmer.generation > 0,
        .has_credentials = session_is_watched(session),
        .has_sent_login = session->has_sent_login,
        .lacks_login = session_can_log_in(session) && !session->by_challenge && !session_is_watched(session),
        .landing = session->landing.href.len ? &session->landing : NULL,
    };
}

const struct url *session_stand_in(const struct session *session, const struct url *url)
{
    bool stands_in = session && session->start_is_login && session->landing.href.len &&
                     str_eq(url->href, session->start.href) && !str_eq(url->href, session->landing.href);
    return stands_in ? &session->landing : NULL;
}

/* Only covered origins get the identity's cookies, wherever a login's redirects lead. */
static struct jar *jar_for(const struct session *session, const struct url *url)
{
    bool is_covered = session->identity && identity_covers(session->identity, url);
    return is_covered ? session_jar(session) : network_of(session)->public_jar;
}

static struct jar *signin_jar(struct internal_request *internal, const struct url *url)
{
    return jar_for(CONTAINER_OF(internal, struct session, signin.internal), url);
}

static struct jar *probe_jar(struct internal_request *internal, const struct url *url)
{
    return jar_for(CONTAINER_OF(internal, struct session, probe.internal), url);
}

/*
 * The site's own cookies start afresh, as for the first login, and late answers to the old session set theirs
 * in the old jar. Other hosts' cookies stay, so that an identity provider can renew it without a password.
 * A lender's jar is left as it is: the cookies of this host, or of a parent domain, may be its login.
 */
static void renew_jar(struct session *session)
{
    struct jar *jar = jar_new();
    VEC_EACH (cookie, &session->identity->cookies) {
        jar_add(jar, cookie);
        vault_add_cookie(&network_of(session)->vault, &session->start, cookie->name,
                         secret_reveal(cookie->value));
    }
    if (session_jar(session))
        jar_add_all(jar, session_jar(session), url_host(&session->start));
    jar_free(session->jar);
    session->jar = jar;
}

void session_probe(struct session *session, bool fails_fast, void (*done)(struct probe *, enum probe_result))
{
    struct probe *probe = &session->probe;
    probe->internal.network = network_of(session);
    probe->internal.choose_jar = probe_jar;
    probe->internal.page.login = session_login_settings(session);
    probe->fingerprint = &session->fingerprint;
    probe->fails_fast = fails_fast;
    probe->done = done;
    probe_start(probe);
}

static void become_open(struct session *session)
{
    bool was_opening = session->confirmer.state == SESSION_OPENING;
    const struct session_hooks *hooks = &session->sessions->hooks;
    confirmer_opened(&session->confirmer, session_now(session));
    for (size_t i = 0; was_opening && i < session->queues.count; i++)
        hooks->opened(hooks->context, session->queues.items[i], session->problem);
    session_act(session);
}

static void fail_to_reach(struct session *session, const struct page *page)
{
    struct buf problem = {0};
    page_describe_failure(page, &problem);
    session->problem = arena_str(&session->arena, buf_str(&problem));
    buf_release(&problem);
    if (session->confirmer.state == SESSION_OPENING)
        become_open(session);
    else
        network_stop_with(network_of(session), FAULT_LOGIN, "cannot log in again at %s: %s",
                          page->call.request.url.href.ptr, session->problem.ptr);
}

static void refuse_to_update(struct session *session)
{
    network_stop_with(network_of(session), FAULT_LOGIN,
                      "%.*s was crawled logged in, and this run is not, so nothing was replaced; give %s, or "
                      "--no-login-check to go on logged out",
                      STR_ARG(session_origin(session)),
                      network_of(session)->settings->has_credentials ? "fresh credentials"
                                                                     : "the credentials again");
}

static void earlier_login_checked(struct probe *probe, enum probe_result result)
{
    struct session *session = CONTAINER_OF(probe, struct session, probe);
    confirmer_enter(&session->confirmer, SESSION_OPENING);
    if (result == PROBE_LOGGED_OUT)
        refuse_to_update(session);
    else if (result == PROBE_UNREACHABLE)
        fail_to_reach(session, &probe->internal.page);
    else
        become_open(session);
}

/* Without a form login, this run could replace private pages of an earlier one with anonymous ones. */
static void open_without_form(struct session *session)
{
    if (session->lender && !session->by_form) { /* it has no login of its own after all */
        jar_free(session->jar);
        session->jar = NULL;
    }
    if (session->fingerprint.was_logged_in && network_of(session)->settings->auth.no_login_check) {
        fingerprint_release(&session->fingerprint);
        session->fingerprint = (struct login_fingerprint){.has_changed = true};
    }
    if (session->fingerprint.was_logged_in && session->confirmer.state == SESSION_OPENING) {
        confirmer_enter(&session->confirmer, SESSION_VERIFYING);
        session_probe(session, false, earlier_login_checked);
    } else {
        become_open(session);
    }
}

/* A login's redirect may put an unrecognised token into the address, which then must not be saved. */
static bool is_safe_to_save(const struct url *landing)
{
    str name, value;
    for (str rest = url_query(landing); url_query_next(&rest, &name, &value);)
        if (value.len >= MIN_TOKEN ||
            (parameter_guards_against_forgery(name) && !url_has_placeholder(landing)))
            return false;
    return str_find_char(landing->href, ';') == STR_NONE || url_has_placeholder(landing);
}

static void announce_login(struct session *session, const struct login_step *step)
{
    str origin = session_origin(session);
    session->has_sent_login = step->outcome == LOGIN_WORKED;
    session->is_unproven = step->is_unproven;
    if (step->is_unproven && session->has_sent_login)
        log_warning("nothing shows whether the login to %.*s worked; name a text that only "
                    "logged-in users see with --logged-in-text",
                    STR_ARG(origin));
    else if (step->outcome == LOGIN_WORKED && !session->sessions->hooks.trace)
        log_info("Logged in to %.*s.", STR_ARG(origin));
}

/* Without a cookie, a token or an earlier login, a logout link is just what every visitor sees. */
static bool can_be_authenticated(const struct session *session, const struct login_step *step)
{
    return session->by_form || session->by_static_credentials || session->sessions->logins ||
           (step->indicators & INDICATOR_SAID_IN);
}

static void accept_login(struct session *session, const struct login_step *step)
{
    struct login_fingerprint *fingerprint = &session->fingerprint;
    struct page *last = &session->signin.internal.page;
    if (!session->by_form) { /* forget what was seen anonymously, or in an earlier run */
        fingerprint->probe_url_count = 0;
        fingerprint->has_indicator = false;
    }
    fingerprint_set_login_page(fingerprint, &step->login_page);
    if (step->landing.href.len) {
        struct probe_url probe_url = {.url = step->landing,
                                      .showed_indicator = step->indicators & INDICATORS_AUTHENTICATED};
        secrets_mask_address(last, network_of(session)->settings, &probe_url.url);
        vault_add(&network_of(session)->vault, &last->findings);
        probe_url.is_transient = !is_safe_to_save(&probe_url.url);
        if (!session->landing.href.len && !probe_url.is_transient)
            session->landing = url_copy(&session->arena, &probe_url.url);
        if (str_eq(last->call.request.url.href, step->landing.href))
            probe_url.minhash = minhash_of(last);
        if (step->start_is_private && str_eq(step->landing.href, session->signin.plan.start.href))
            probe_url.privacy = PRIVACY_PRIVATE;
        fingerprint_add_probe_url(fingerprint, &probe_url);
    }
    session->start_is_login |=
        step->start_is_login && str_eq(session->signin.plan.start.href, session->start.href);
    if (!session->by_form)
        announce_login(session, step);
    if (!session->by_form && session_stand_in(session, &session->start) && !session->sessions->hooks.trace)
        log_info("The start URL leads only to the login, so the crawl starts at %s.",
                 session->landing.href.ptr);
    if (step->outcome == LOGIN_WORKED)
        session->sessions->logins++;
    session->by_form = fingerprint->has_changed = true;
    confirmer_logged_in(&session->confirmer, true);
    become_open(session);
}

/* The format: the time, the last one-time code's period, the fingerprint as a line of JSON, the cookies. */
void session_export_login(const struct session *session, struct buf *out)
{
    json_t *fingerprint = fingerprint_save(&session->fingerprint);
    char *line = mem_checked(json_dumps(fingerprint, JSON_COMPACT));
    varint_add(out, (uint64_t)time(NULL));
    varint_add(out, session->signin.account->memory.last_totp_period);
    buf_printf(out, "%s\n", line);
    jar_save(session_jar(session), out);
    free(line);
    json_decref(fingerprint);
}

bool session_import_login(struct session *session, str exported)
{
    struct login_memory *memory = &session->signin.account->memory;
    uint64_t made_at = 0, period = 0;
    varint_take(&exported, &made_at);
    varint_take(&exported, &period);
    memory->last_totp_period = MAX(memory->last_totp_period, period);
    double timeout = session_login_settings(session)->session_timeout;
    if (timeout > 0 && difftime(time(NULL) + 1, (time_t)made_at) > timeout)
        return false;
    str line = str_next(&exported, '\n');
    str cookies = exported;
    jar_load(session_jar(session), cookies);
    vault_add_cookie_lines(&network_of(session)->vault, &session->start, cookies);
    if (!session->by_form) {
        log_info("Using another worker's login to %.*s.", STR_ARG(session_origin(session)));
        fingerprint_release(&session->fingerprint);
        session->fingerprint = (struct login_fingerprint){0};
        json_t *saved = json_loadb(line.ptr, line.len, 0, NULL);
        fingerprint_load(&session->fingerprint, saved);
        json_decref(saved);
    }
    session->by_form = true;
    confirmer_logged_in(&session->confirmer, false);
    become_open(session);
    return true;
}

static void go_on_without_form(struct session *session, const struct login_step *step)
{
    const struct signin *signin = &session->signin;
    bool is_unexpected = session->confirmer.state == SESSION_OPENING && !signin->was_challenged &&
                         !session->by_static_credentials;
    if (is_unexpected || step->outcome == LOGIN_FAILED)
        log_warning("%.*s; going on without a form login", STR_ARG(step->problem));
    session->searches = step->outcome == LOGIN_FAILED ? MAX_SEARCHES : session->searches + 1;
    open_without_form(session);
}

static void signed_in(struct signin *signin, const struct login_step *step)
{
    struct session *session = CONTAINER_OF(signin, struct session, signin);
    session->by_challenge |= signin->was_granted;
    if (!step) {
        fail_to_reach(session, &signin->internal.page);
        return;
    }
    /* Behind an accepted challenge, a form that is merely linked to may well be for other accounts. */
    bool is_optional =
        session->by_challenge && !step->start_is_private && !signin->plan.identity->login.url.href.len;
    bool was_in = step->outcome == LOGIN_NOT_NEEDED && !signin->was_granted;
    if (step->outcome == LOGIN_WORKED || (was_in && can_be_authenticated(session, step)))
        accept_login(session, step);
    else if (step->outcome == LOGIN_NOT_NEEDED && signin->was_granted && !session->by_form)
        open_without_form(session);
    else if (!session->by_form && (was_in || step->outcome == LOGIN_NOT_FOUND || is_optional))
        go_on_without_form(session, step);
    else if (step->outcome == LOGIN_NOT_NEEDED)
        become_open(session);
    else
        network_stop_with(network_of(session), FAULT_LOGIN, "cannot log in%s to %.*s: %.*s",
                          session->by_form ? " again" : "", STR_ARG(session_origin(session)),
                          STR_ARG(step->problem));
}

static void signed_in_shared(struct signin *signin, const struct login_step *step)
{
    struct session *session = CONTAINER_OF(signin, struct session, signin);
    const struct login_method *method = &session->sessions->login_method;
    bool is_reusable =
        step && step->outcome == LOGIN_WORKED && !session_login_settings(session)->every_request &&
        !sessions_web_storage(session->sessions, &session->start).json.len; /* only cookies are shared */
    signed_in(signin, step);
    method->signed_in(method->context, session, is_reusable);
}

void session_sign_in(struct session *session)
{
    signin_start(&session->signin);
}

static void sign_in(struct session *session, const struct url *page)
{
    struct signin *signin = &session->signin;
    const struct login_method *method = &session->sessions->login_method;
    signin->internal.network = network_of(session);
    signin->internal.choose_jar = signin_jar;
    signin->done = method->log_in ? signed_in_shared : signed_in;
    signin->plan = (struct login_plan){
        .identity = session->identity,
        .start = str_eq(page->href, signin->plan.start.href) ? signin->plan.start
                                                             : url_copy(&session->arena, page),
        .login_page = session->fingerprint.login_page,
        .is_for_one_page = !str_eq(page->href, session->start.href),
        .trace = session->sessions->hooks.trace,
        .context = session->sessions->hooks.context,
    };
    if (method->log_in)
        method->log_in(method->context, session);
    else
        signin_start(signin);
}

void session_log_in(struct session *session, const struct url *page)
{
    renew_jar(session);
    sign_in(session, page);
}

void session_remember_cookies(struct session *session)
{
    session->remembered_cookies.len = 0;
    /* Without given cookies, all that the site has set can go. */
    if (session_jar(session) && session->identity &&
        (session->identity->cookies.count || session->by_form || session->lender))
        jar_save(session_jar(session), &session->remembered_cookies);
}

void session_discard(struct session *session)
{
    if (session->by_form && session_can_log_in(session)) {
        session->confirmer.is_spoiled = true;
    } else if (session->jar) {
        jar_free(session->jar);
        session->jar = jar_new();
        jar_load(session->jar, buf_str(&session->remembered_cookies));
    }
}

void session_start(struct session *session, bool is_start_site)
{
    /* Any other origin is logged in to when one of its pages asks for that. */
    bool logs_in_first = is_start_site || session->fingerprint.was_logged_in ||
                         (!session->lender && session_login_settings(session)->url.href.len);
    bool logs_in = session_can_log_in(session) && logs_in_first;
    if (session->identity && (logs_in || !session->lender))
        renew_jar(session);
    if (logs_in)
        sign_in(session, &session->start);
    else
        open_without_form(session);
}
