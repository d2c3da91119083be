/* Which session serves which origin, and what they keep between runs. */
#include "auth/auth.h"
#include "base/file.h"
#include "keywords/posts.h"
#include "session/browser_login.h"
#include "session/session_private.h"

struct sessions *sessions_new(struct network *network, const struct session_hooks *hooks)
{
    struct sessions *sessions = mem_zeroed(1, sizeof *sessions);
    sessions->network = network;
    sessions->hooks = *hooks;
    sessions->account_count = network->settings->auth.identities.count;
    sessions->accounts = mem_zeroed(sessions->account_count, sizeof *sessions->accounts);
    sessions->saved = mem_checked(json_object());
    return sessions;
}

void sessions_set_login_method(struct sessions *sessions, struct login_method method)
{
    sessions->login_method = method;
}

static void session_free(struct session *session)
{
    signin_release(&session->signin);
    internal_request_release(&session->probe.internal);
    fingerprint_release(&session->fingerprint);
    buf_release(&session->remembered_cookies);
    if (session->jar)
        jar_free(session->jar);
    arena_release(&session->arena);
    free(session);
}

void sessions_free(struct sessions *sessions)
{
    if (!sessions)
        return;
    VEC_EACH (session, &sessions->all)
        session_free(*session);
    VEC_RELEASE(&sessions->all);
    map_release(&sessions->by_origin);
    arena_release(&sessions->arena);
    json_decref(sessions->saved);
    for (size_t i = 0; i < sessions->account_count; i++)
        browser_login_free(sessions->accounts[i].browser);
    free(sessions->accounts);
    free(sessions);
}

/* The first start URL of the site that `url` is on, or NULL. */
static const struct url *start_url_for(struct sessions *sessions, const struct url *url)
{
    if (!sessions->starts.count)
        VEC_EACH (root, &sessions->network->settings->scope.roots)
            origin_set_add(&sessions->arena, &sessions->starts, &root->url, false);
    const struct origin_pattern *start = origin_set_find(&sessions->starts, url);
    return start ? &start->origin : NULL;
}

static bool has_static_credentials(const struct auth_settings *settings, const struct identity *identity)
{
    if (!identity)
        return false;
    VEC_EACH (rule, &settings->rules)
        if (rule->preemptive && rule->within == identity)
            return true;
    return identity->cookies.count || identity->bearer || identity->headers_are_credentials ||
           identity->certificate.file;
}

static struct form_account *account_of(struct sessions *sessions, const struct identity *identity)
{
    const struct auth_settings *settings = &sessions->network->settings->auth;
    for (size_t i = 0; i < settings->identities.count; i++)
        if (settings->identities.items[i] == identity)
            return &sessions->accounts[i];
    return NULL;
}

/*
 * Each start URL's site has a jar of its own, so that two sites on one host do not overwrite each other's
 * cookies. An origin that is merely trusted shares that of the first, whose login may set cookies for it,
 * until it logs in by itself.
 */
static struct session *lender_for(struct session *session, bool is_start_site)
{
    struct form_account *account = session->signin.account;
    if (account && !account->first_session)
        account->first_session = session;
    return account && !is_start_site && account->first_session != session ? account->first_session : NULL;
}

static struct session *session_new(struct sessions *sessions, const struct url *url, bool is_start_site)
{
    const struct auth_settings *settings = &sessions->network->settings->auth;
    struct session *session = mem_zeroed(1, sizeof *session);
    session->sessions = sessions;
    session->identity = auth_identity_for(settings, url);
    session->start = url_copy(&session->arena, url);
    session->by_static_credentials = has_static_credentials(settings, session->identity);
    session->signin.account = account_of(sessions, session->identity);
    session->lender = lender_for(session, is_start_site);
    str origin = url_origin(url);
    const json_t *saved = json_object_getn(sessions->saved, origin.ptr, origin.len);
    if (saved)
        fingerprint_load(&session->fingerprint, saved);
    VEC_PUSH(&sessions->all, session);
    map_put(&sessions->by_origin, origin)->value = session;
    return session;
}

struct session *session_open(struct sessions *sessions, struct origin_queue *queue, const struct url *url)
{
    const struct settings *settings = sessions->network->settings;
    bool has_any =
        settings->has_credentials || settings->auth.identities.count || json_object_size(sessions->saved);
    if (!has_any || !url_is_http(url)) {
        sessions->hooks.opened(sessions->hooks.context, queue, S(""));
        return NULL;
    }
    const struct url *start = start_url_for(sessions, url);
    struct session *session = map_get(&sessions->by_origin, url_origin(start ? start : url));
    bool is_new = !session;
    if (is_new)
        session = session_new(sessions, start ? start : url, start != NULL);
    map_put(&sessions->by_origin, url_origin(url))->value = session;
    VEC_PUSH_IN(&session->arena, &session->queues, queue);
    if (is_new)
        session_start(session, start != NULL);
    else if (session->confirmer.state >= SESSION_OPEN)
        sessions->hooks.opened(sessions->hooks.context, queue, session->problem);
    return session;
}

const struct session *sessions_find(const struct sessions *sessions, const struct url *url)
{
    return map_get(&sessions->by_origin, url_origin(url));
}

struct jar *sessions_jar(struct sessions *sessions, const struct url *url)
{
    const struct session *session = sessions_find(sessions, url);
    return session && session->identity ? session_jar(session) : sessions->network->public_jar;
}

static struct browser_login *browser_of(const struct session *session)
{
    return session && session->signin.account ? session->signin.account->browser : NULL;
}

struct web_storage sessions_web_storage(const struct sessions *sessions, const struct url *url)
{
    return browser_login_storage(browser_of(map_get(&sessions->by_origin, url_origin(url))), url);
}

void sessions_note_renewal(const struct sessions *sessions, const struct url *page,
                           struct web_storage storage)
{
    browser_login_note_renewal(browser_of(sessions_find(sessions, page)), storage);
}

bool sessions_renew_token_by(const struct sessions *sessions, const struct url *page,
                             const struct request *request)
{
    const struct session *session = map_get(&sessions->by_origin, url_origin(page));
    if (!session || !session->identity || !identity_covers(session->identity, &request->url))
        return false;
    return post_has_refresh_grant(request->body) || browser_login_renews_by(browser_of(session), request);
}

enum login_state sessions_state(const struct sessions *sessions)
{
    enum login_state state = LOGIN_STATE_NONE;
    VEC_EACH (each, &sessions->all) {
        const struct session *session = *each;
        if (session->confirmer.state == SESSION_PROBING || session->confirmer.state == SESSION_VERIFYING)
            return LOGIN_STATE_CHECKING;
        if (!confirmer_is_open(&session->confirmer))
            return LOGIN_STATE_LOGGING_IN;
        if (session_status(session).is_logged_in && !session->is_unproven)
            state = LOGIN_STATE_LOGGED_IN;
    }
    return state;
}

uint64_t sessions_login_count(const struct sessions *sessions)
{
    return sessions->logins;
}

bool sessions_save(struct sessions *sessions, struct buf *out)
{
    bool has_changed = false;
    VEC_EACH (each, &sessions->all) {
        struct session *session = *each;
        if (!session->fingerprint.has_changed || !session_status(session).is_logged_in)
            continue;
        str origin = url_origin(&session->start);
        json_object_setn_new(sessions->saved, origin.ptr, origin.len,
                             fingerprint_save(&session->fingerprint));
        session->fingerprint.has_changed = false;
        has_changed = true;
    }
    if (has_changed) {
        char *text = mem_checked(json_dumps(sessions->saved, JSON_COMPACT));
        buf_add(out, str_of(text));
        free(text);
    }
    return has_changed;
}

void sessions_merge(struct sessions *sessions, str saved)
{
    json_t *others = saved.len ? json_loadb(saved.ptr, saved.len, 0, NULL) : NULL;
    json_object_update_missing(sessions->saved, others);
    json_decref(others);
}

/* A jar's cookies for other sites may be outdated copies, so each site's own jar takes precedence. */
static struct jar *merge_jars(const struct sessions *sessions)
{
    struct jar *merged = jar_new();
    jar_add_all(merged, sessions->network->public_jar, S(""));
    VEC_EACH (session, &sessions->all)
        if ((*session)->jar)
            jar_add_all(merged, (*session)->jar, S(""));
    VEC_EACH (session, &sessions->all)
        if ((*session)->jar)
            jar_add_for_host(merged, (*session)->jar, url_host(&(*session)->start));
    return merged;
}

bool sessions_save_cookies(struct sessions *sessions, const char *path, struct error *error)
{
    struct buf text = {0};
    buf_add(&text, S("# Netscape HTTP Cookie File\n"));
    struct jar *merged = merge_jars(sessions);
    jar_save(merged, &text);
    jar_free(merged);
    bool ok = file_replace(path, buf_str(&text), 0600, error);
    explicit_bzero(text.data, text.len);
    buf_release(&text);
    return ok;
}
