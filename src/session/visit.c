/* Turns visits and probes into the confirmer's events, and carries out its actions. */
#include "base/log.h"
#include "extract/extract.h"
#include "keywords/login.h"
#include "session/session_private.h"

enum {
    FIRST_PROBE_URLS = 4,
    MAX_PROBE_URL_SIZE = 1 << 20,
};

static struct session_facts facts_of(const struct session *session)
{
    const struct login_settings *settings = session_login_settings(session);
    return (struct session_facts){
        .now = session_now(session),
        .can_log_in = session_can_log_in(session),
        .by_form = session->by_form,
        .is_shared = session->sessions->login_method.log_in != NULL,
        .is_watched = session_is_watched(session),
        .has_indicator = session->fingerprint.has_indicator,
        .logs_in_every_request = settings->every_request,
        .timeout = settings->session_timeout,
    };
}

/* The login page looks the same to everyone, so it says nothing about the session. */
static bool asks_for_login(const struct session *session, const struct visit *visit)
{
    const struct url *url = &visit->page.call.request.url;
    const struct url *login_page = &session->fingerprint.login_page;
    if (!(visit->page.indicators & INDICATORS_ANONYMOUS) || str_eq(url->href, session->start.href))
        return visit->page.indicators & INDICATORS_ANONYMOUS;
    return !(url_means_login(url) && (!login_page->href.len || indicators_is_login_page(login_page, url)));
}

static bool leads_to_login_page(const struct session *session, struct page *page)
{
    struct url location;
    const struct url *login_page = &session->fingerprint.login_page;
    return login_page->href.len && response_is_redirect(&page->call.response) &&
           response_location(&page->call.response, &page->call.request.url, &page->arena, &location) ==
               URL_OK &&
           indicators_is_login_page(login_page, &location);
}

static struct response_facts response_facts_of(const struct session *session, struct visit *visit)
{
    struct page *page = &visit->page;
    const struct response *response = &page->call.response;
    if (response->result != TRANSFER_OK || response->status == 304 || response->status == 429)
        return (struct response_facts){.is_empty = true};
    bool redirects_to_login = session_is_watched(session) && leads_to_login_page(session, page);
    /* A site that let us in without a form may still keep a part of itself behind one. */
    bool seeks_form = session_can_log_in(session) && !session->by_form && session->searches < MAX_SEARCHES;
    unsigned of_form = session->by_challenge ? INDICATOR_TO_LOGIN : INDICATORS_ANONYMOUS;
    unsigned of_login_page = INDICATOR_LOGIN_FORM | INDICATOR_HAND_OFF | INDICATOR_SAID_OUT;
    return (struct response_facts){
        .is_error = response->status >= 400,
        .shows_authenticated = page_shows_authenticated(page),
        .shows_anonymous = page->indicators & INDICATORS_ANONYMOUS,
        .asks_for_login = asks_for_login(session, visit),
        .redirects_to_login = redirects_to_login,
        .is_login_page = redirects_to_login || (page->indicators & of_login_page),
        .reveals_login = seeks_form && (page->indicators & of_form),
        .has_scripts = page->scripts != SCRIPTS_SILENT,
        .scripts_were_answered = page->scripts == SCRIPTS_ANSWERED,
        .blocks_others = visit->blocks_others,
        .memory = page_memory(page),
        .hash = page->hash,
    };
}

static void consider_for_probes(struct session *session, const struct visit *visit)
{
    const struct page *page = &visit->page;
    bool shows_indicator = session_is_watched(session) && page_shows_authenticated(page);
    bool is_first_proof =
        (shows_indicator && !session->fingerprint.has_indicator) ||
        (page->call.access == ACCESS_GRANTED && page->call.rounds > 1 && !session->has_proof);
    /* A probe does not explore, and would miss a logout link that was in a closed menu. */
    if (!page_succeeded(page) || page->was_used || page->content->size > MAX_PROBE_URL_SIZE ||
        !(visit->is_probe_url || is_first_proof))
        return;
    session->has_proof |= is_first_proof;
    struct probe_url probe_url = {
        .url = page->call.request.url, .minhash = minhash_of(page), .showed_indicator = shows_indicator};
    probe_url.privacy = is_first_proof ? PRIVACY_PRIVATE : PRIVACY_UNKNOWN;
    fingerprint_add_probe_url(&session->fingerprint, &probe_url);
}

static void give_up(struct session *session, const char *what)
{
    const char *remedy = session->by_static_credentials && !session_can_log_in(session)
                             ? "give fresh cookies or a fresh token, or -u to let hallpass log in"
                             : "check the credentials with 'hallpass login'";
    network_stop_with(session->sessions->network, FAULT_LOGIN, "%.*s: %s; %s",
                      STR_ARG(session_origin(session)), what, remedy);
}

static void probed(struct probe *probe, enum probe_result result)
{
    struct session *session = CONTAINER_OF(probe, struct session, probe);
    const struct call *call = &probe->internal.page.call;
    if (result == PROBE_UNREACHABLE)
        network_stop_with(session->sessions->network, FAULT_INCOMPLETE,
                          "cannot check the session at %s: %.*s", call->request.url.href.ptr,
                          STR_ARG(call->response.problem));
    struct session_facts facts = facts_of(session);
    confirmer_probed(&session->confirmer, &facts, result, probe->kept_its_words ? NULL : &probe->body_hash);
    session_act(session);
}

static struct visit *visit_of(struct list_node *node)
{
    return CONTAINER_OF(node, struct visit, record.node);
}

static void run_command(struct session *session, const struct session_actions *actions)
{
    const struct url *start =
        session->signin.plan.start.href.len ? &session->signin.plan.start : &session->start;
    switch (actions->command) {
    case COMMAND_NONE:
        break;
    case COMMAND_PROBE:
        session_probe(session, session_can_log_in(session), probed);
        break;
    case COMMAND_LOG_IN_PLANNED:
        session_log_in(session, start);
        break;
    case COMMAND_LOG_IN_AT_PAGE:
        session_log_in(session, &visit_of(actions->resolved.first)->page.call.request.url);
        break;
    case COMMAND_LOG_IN_AGAIN:
        log_info("The session on %.*s has ended; logging in again.", STR_ARG(session_origin(session)));
        session_log_in(session, start);
        break;
    case COMMAND_STOP_CANNOT_LOG_IN:
        give_up(session, session->fingerprint.probe_url_count ? "the session has ended, and cannot be renewed"
                                                              : "the site asks for a login");
        break;
    case COMMAND_STOP_FRUITLESS_LOGINS:
        give_up(session, "the session ends again right after each login (--login-every-request may help)");
        break;
    }
}

void session_act(struct session *session)
{
    /* Taken first, because carrying them out can cause further events. */
    struct session_actions actions = session->confirmer.actions;
    session->confirmer.actions = (struct session_actions){0};
    if (actions.ends_exclusive_access)
        VEC_EACH (queue, &session->queues)
            scheduler_end_exclusive_access(*queue);
    run_command(session, &actions);
    for (struct list_node *node; (node = list_shift(&actions.resolved));) {
        struct visit *visit = visit_of(node);
        if (visit->record.result == VISIT_CONFIRMED)
            consider_for_probes(session, visit);
        session->sessions->hooks.resolved(visit, visit->record.result);
    }
    if (actions.wakes_queues)
        VEC_EACH (queue, &session->queues)
            scheduler_wake(*queue);
}

bool session_try_admit(struct session *session, const struct visit *visit)
{
    struct session_facts facts = facts_of(session);
    bool is_exclusive = true;
    if (confirmer_needs_exclusive_access(&session->confirmer, &facts, &visit->record))
        VEC_EACH (queue, &session->queues)
            if ((*queue)->pages.count && !scheduler_seek_exclusive_access(*queue))
                is_exclusive = false;
    bool is_admitted = confirmer_try_admit(&session->confirmer, &facts, &visit->record, is_exclusive);
    session_act(session);
    return is_admitted;
}

void session_begin_visit(struct session *session, struct visit *visit)
{
    struct session_facts facts = facts_of(session);
    confirmer_sent(&session->confirmer, &facts, &visit->record);
    /* Probe URLs come from all through the crawl, at powers of two: its first pages are often public. */
    uint64_t number = visit->is_page ? ++session->page_count : 0;
    visit->is_probe_url = visit->is_page && (number <= FIRST_PROBE_URLS || (number & (number - 1)) == 0);
    visit->page.login = session_login_settings(session);
    visit->page.wants |= EXTRACT_FORMS | (visit->is_probe_url ? EXTRACT_FINGERPRINT : 0);
}

void session_note_answer(struct session *session, struct visit *visit)
{
    confirmer_answered(&session->confirmer, session_now(session), &visit->record);
}

void session_confirm(struct session *session, struct visit *visit)
{
    session->by_challenge |= visit->page.call.access == ACCESS_GRANTED;
    struct session_facts facts = facts_of(session);
    visit->record.response = response_facts_of(session, visit);
    confirmer_parsed(&session->confirmer, &facts, &visit->record);
    if (session->confirmer.held.count && !session->is_listed) {
        list_append(&session->sessions->holding, &session->node);
        session->is_listed = true;
    }
    scheduler_request_poll(&session->sessions->network->scheduler);
    session_act(session);
}

void session_await_confirmations(struct session *session)
{
    session->confirmer.is_stalled = true;
}

static bool has_pages_to_send(const struct session *session)
{
    VEC_EACH (queue, &session->queues)
        if ((*queue)->pages.count)
            return true;
    return false;
}

void sessions_poll(struct sessions *sessions, bool is_idle)
{
    struct list holding = list_take(&sessions->holding);
    for (struct list_node *node; (node = list_shift(&holding));) {
        struct session *session = CONTAINER_OF(node, struct session, node);
        session->is_listed = session->confirmer.held.count > 0;
        if (session->is_listed)
            list_append(&sessions->holding, node);
        confirmer_poll(&session->confirmer, session_now(session), is_idle && !has_pages_to_send(session));
        session_act(session);
    }
}
