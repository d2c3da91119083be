/* Which visits a session lets out, and which of their answers it lets through. */
#include "base/log.h"
#include "extract/extract.h"
#include "keywords/login.h"
#include "session/session_private.h"

enum {
    /* A probe is due when this much is waiting, and the site pauses at twice as much. */
    MAX_HELD = 128,
    MAX_HELD_MEMORY = 16 << 20,
    MAX_HOLD = 30 * 1000,
    MAX_BAD_STREAK = 16,

    LOSSES_TO_SUSPECT = 2,
    LOSSES_TO_CONVICT = 2,
    /* Other workers use each new session first, so it may be just about to expire when the suspect goes. */
    SHARED_LOSSES_TO_CONVICT = 8,
    MAX_FRUITLESS_LOGINS = 8,
    COPIES_OF_STAND_IN = 2,

    FIRST_PROBE_URLS = 4,
    MAX_PROBE_URL_SIZE = 1 << 20,
};

static struct visit *visit_of(struct list_node *node)
{
    return CONTAINER_OF(node, struct visit, node);
}

static uint64_t now(const struct session *session)
{
    return uv_now(&session->sessions->network->loop);
}

static bool is_error(const struct visit *visit)
{
    return visit->page.call.response.status >= 400;
}

/* The login page is what it is whoever asks for it, so it says nothing of the session. */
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

static void settle(struct session *session, struct visit *visit, enum visit_result result)
{
    if (session->alone == visit) {
        session->alone = NULL;
        session_end_exclusive_access(session);
    }
    if (session->is_stalled)
        session_wake(session);
    session->sessions->hooks.resolved(visit, result);
}

static void remember(struct session *session, const struct visit *visit)
{
    const struct page *page = &visit->page;
    bool shows_sign = session_is_watched(session) && page_shows_authenticated(page);
    bool is_first_proof =
        (shows_sign && !session->fingerprint.has_indicator) ||
        (page->call.access == ACCESS_GRANTED && page->call.rounds > 1 && !session->has_proof);
    if (!page_succeeded(page) || page->content->size > MAX_PROBE_URL_SIZE ||
        !(visit->is_probe_url || is_first_proof))
        return;
    session->has_proof |= is_first_proof;
    struct probe_url probe_url = {
        .url = page->call.request.url, .minhash = minhash_of(page), .showed_sign = shows_sign};
    probe_url.privacy = is_first_proof ? PRIVACY_PRIVATE : PRIVACY_UNKNOWN;
    fingerprint_add_probe_url(&session->fingerprint, &probe_url);
}

static void accept_visit(struct session *session, struct visit *visit)
{
    struct page *page = &visit->page;
    unsigned telling_indicators = INDICATOR_LOGIN_FORM | INDICATOR_HAND_OFF | INDICATOR_SAID_OUT;
    bool is_for_strangers = session_is_watched(session) && !is_error(visit) &&
                            ((page->indicators & telling_indicators) || leads_to_login_page(session, page));
    session->fruitless_logins = 0;
    if (!is_for_strangers)
        remember(session, visit);
    settle(session, visit, is_for_strangers ? VISIT_LOGIN_PAGE : VISIT_CONFIRMED);
}

static struct visit *unhold(struct session *session, struct list_node *node)
{
    list_remove(&session->held, node);
    session->held_memory -= visit_of(node)->held_memory;
    return visit_of(node);
}

static void confirm_until(struct session *session, uint64_t moment)
{
    session->confirmed_until = MAX(session->confirmed_until, moment);
    session->bad_streak = 0;
    session->held_since = now(session);
    for (struct list_node *node = session->held.first, *next; node; node = next) {
        next = node->next;
        if (visit_of(node)->answered_at < moment)
            accept_visit(session, unhold(session, node));
    }
}

static void spoil(struct session *session, struct visit *visit)
{
    visit->losses++;
    unsigned enough = session->sessions->login_method.log_in ? SHARED_LOSSES_TO_CONVICT : LOSSES_TO_CONVICT;
    bool is_culprit = session->alone == visit && ++visit->losses_alone >= enough;
    if (is_culprit)
        session->fruitless_logins = 0;
    settle(session, visit, is_culprit ? VISIT_ENDS_SESSION : VISIT_INVALIDATED);
}

static void lose_session(struct session *session)
{
    if (!session_can_log_in(session)) {
        session_give_up(session, session->fingerprint.probe_url_count
                                     ? "the session has ended, and cannot be renewed"
                                     : "the site asks for a login");
        return;
    }
    session->fruitless_logins += !session->alone; /* a suspect's trial has its own end */
    if (session->fruitless_logins > MAX_FRUITLESS_LOGINS) {
        session_give_up(session,
                        "the session ends again right after each login (--login-every-request may help)");
        return;
    }
    log_info("The session on %.*s has ended; logging in again.", STR_ARG(url_origin(&session->start)));
    session->bad_streak = 0;
    session_log_in(session,
                   session->signin.plan.start.href.len ? &session->signin.plan.start : &session->start);
    while (session->held.last) /* from the back, because each goes to the front of its lane */
        spoil(session, unhold(session, session->held.last));
}

/* With no witness to ask, a login decides: what comes again after it is what the site really answers. */
static bool is_lost_by_appearance(const struct session *session)
{
    LIST_EACH (node, &session->held) {
        const struct visit *visit = visit_of(node);
        bool looks_lost = asks_for_login(session, visit) || (is_error(visit) && session->by_form);
        if (looks_lost && visit->losses == 0)
            return true;
    }
    return false;
}

/* An ended session may get a notice that strangers do not. It stands in for the witness and other pages. */
static bool got_stand_in(const struct session *session)
{
    size_t copies = 0;
    LIST_EACH (node, &session->held)
        copies += hash128_eq(visit_of(node)->page.hash, session->probe.members_body);
    return copies >= COPIES_OF_STAND_IN && !session->fingerprint.has_indicator &&
           !session->probe.kept_its_words;
}

static void probed(struct probe *probe, enum finding finding)
{
    struct session *session = CONTAINER_OF(probe, struct session, probe);
    session->is_probing = false;
    if (finding == FOUND_UNREACHABLE)
        network_stop_with(session->sessions->network, FAULT_INCOMPLETE,
                          "cannot check the session at %s: %.*s",
                          probe->internal.page.call.request.url.href.ptr,
                          STR_ARG(probe->internal.page.call.response.problem));
    else if (finding == FOUND_LOGGED_OUT ||
             (finding == FOUND_NOTHING ? is_lost_by_appearance(session) : got_stand_in(session)))
        lose_session(session);
    else
        confirm_until(session, session->probe_sent_at);
    session_wake(session);
}

static bool is_overfull(const struct session *session, size_t times)
{
    return session->held.count >= times * MAX_HELD || session->held_memory >= times * MAX_HELD_MEMORY;
}

static bool has_pages_to_send(const struct session *session)
{
    VEC_EACH (queue, &session->queues)
        if ((*queue)->pages.count)
            return true;
    return false;
}

static void probe_if_due(struct session *session, bool is_idle)
{
    if (session->is_probing || session->phase != PHASE_OPEN)
        return;
    bool is_stuck = !session->under_way && (session->is_stalled || (is_idle && !has_pages_to_send(session)));
    if (is_stuck || is_overfull(session, 1) || session->bad_streak >= MAX_BAD_STREAK ||
        now(session) - session->held_since >= MAX_HOLD)
        session_probe(session, session_can_log_in(session), probed);
}

void sessions_poll(struct sessions *sessions, bool is_idle)
{
    struct list holding = list_take(&sessions->holding);
    for (struct list_node *node; (node = list_shift(&holding));) {
        struct session *session = CONTAINER_OF(node, struct session, node);
        session->is_listed = session->held.count > 0;
        if (session->is_listed) {
            list_append(&sessions->holding, node);
            probe_if_due(session, is_idle);
        }
    }
}

static void hold(struct session *session, struct visit *visit)
{
    if (!session->held.count)
        session->held_since = now(session);
    visit->held_memory = visit->blocks_others ? MAX_HELD_MEMORY : page_memory(&visit->page);
    session->held_memory += visit->held_memory;
    list_append(&session->held, &visit->node);
    session->bad_streak += is_error(visit) || (visit->page.indicators & INDICATORS_ANONYMOUS);
    if (!session->is_listed)
        list_append(&session->sessions->holding, &session->node);
    session->is_listed = true;
    scheduler_request_poll(&session->sessions->network->scheduler);
}

static bool plans_logins(const struct session *session)
{
    const struct login_settings *settings = session_login_settings(session);
    return session->by_form && (settings->every_request || settings->session_timeout > 0);
}

static bool is_doubtful(struct session *session, struct visit *visit)
{
    bool looks_bad =
        is_error(visit) || asks_for_login(session, visit) || leads_to_login_page(session, &visit->page);
    /* No probe could come closer to a planned login than the page that followed it. */
    if (visit->follows_login && plans_logins(session))
        return looks_bad && !session_login_settings(session)->every_request;
    /* A site that shows members no sign may well show strangers none. */
    return looks_bad || session->fingerprint.has_indicator || session->by_form || session->alone == visit;
}

/* A site that let us in without a form may still keep a part of itself behind one. */
static bool reveals_login(const struct session *session, const struct visit *visit)
{
    unsigned indicators = session->by_challenge ? INDICATOR_TO_LOGIN : INDICATORS_ANONYMOUS;
    return session_can_log_in(session) && !session->by_form && session->searches < MAX_SEARCHES &&
           (visit->page.indicators & indicators) && visit->losses == 0;
}

/* A page's signs are older than the answers to its scripts, so they vouch for earlier pages only. */
static void confirm_rendered(struct session *session, struct visit *visit)
{
    hold(session, visit);
    if (visit->page.scripts == SCRIPTS_ANSWERED && page_shows_authenticated(&visit->page))
        confirm_until(session, visit->sent_at);
}

void session_confirm(struct session *session, struct visit *visit)
{
    const struct call *call = &visit->page.call;
    bool is_current = visit->generation == session->generation && session->phase == PHASE_OPEN;
    session->under_way--;
    session->by_challenge |= call->access == ACCESS_GRANTED;
    if (call->response.result != TRANSFER_OK || call->response.status == 304 ||
        call->response.status == 429) {
        settle(session, visit, VISIT_CONFIRMED); /* there is nothing in it to store */
    } else if (visit->page.scripts && session_is_watched(session) &&
               !session_login_settings(session)->every_request) {
        is_current ? confirm_rendered(session, visit) : spoil(session, visit);
    } else if (session_is_watched(session) && page_shows_authenticated(&visit->page)) {
        uint64_t sent_at = visit->sent_at;
        accept_visit(session, visit);
        if (is_current)
            confirm_until(session, sent_at);
    } else if (!is_current) {
        spoil(session, visit);
    } else if (reveals_login(session, visit) && !session->is_probing && !session->held.count) {
        session_log_in(session, &call->request.url);
        spoil(session, visit);
    } else if (session_is_watched(session) && visit->answered_at > session->confirmed_until &&
               is_doubtful(session, visit)) {
        hold(session, visit);
    } else {
        accept_visit(session, visit);
    }
}

static bool needs_planned_login(const struct session *session)
{
    const struct login_settings *settings = session_login_settings(session);
    if (!plans_logins(session) || session->is_fresh)
        return false;
    double idle_seconds = (double)(now(session) - session->last_fetch) / 1000;
    return settings->every_request || (!session->under_way && idle_seconds > settings->session_timeout);
}

/* A URL under way at two losses may be their cause. It goes alone, between two proofs of the login. */
static bool is_suspect(const struct session *session, const struct visit *visit)
{
    return visit->losses >= LOSSES_TO_SUSPECT && session->by_form;
}

/* Other workers use the same session, so a proof holds only while none of them sends. */
static bool has_site_to_itself(struct session *session)
{
    bool is_alone = true;
    VEC_EACH (queue, &session->queues)
        if ((*queue)->pages.count)
            is_alone &= scheduler_seek_exclusive_access(*queue);
    if (!is_alone)
        session->last_sent_at = ++session->clock;
    return is_alone;
}

bool session_try_admit(struct session *session, const struct visit *visit)
{
    if (session->phase != PHASE_OPEN)
        return false;
    bool is_calm = !session->under_way && !session->held.count && !session->is_probing;
    bool is_proven = session->confirmed_until > session->last_sent_at;
    if (needs_planned_login(session)) {
        if (is_calm)
            session_log_in(session, &session->signin.plan.start);
    } else if (is_suspect(session, visit)) {
        is_calm &= has_site_to_itself(session);
        if (is_calm && is_proven)
            return true;
        if (is_calm)
            session_probe(session, true, probed);
    } else if (!session->alone && !is_overfull(session, 2) && session->bad_streak < MAX_BAD_STREAK) {
        return true;
    }
    session->is_stalled = true;
    return false;
}

static bool is_power_of_two(uint64_t number)
{
    return (number & (number - 1)) == 0;
}

void session_begin_visit(struct session *session, struct visit *visit)
{
    visit->generation = session->generation;
    visit->sent_at = session->last_sent_at = ++session->clock;
    visit->follows_login = session->is_fresh;
    session->is_fresh = false;
    session->under_way++;
    session->last_fetch = now(session);
    if (is_suspect(session, visit))
        session->alone = visit;
    /* Witnesses come from all through the crawl, since its first pages are the likeliest to be public. */
    session->page_count += visit->is_page;
    visit->is_probe_url =
        visit->is_page && (session->page_count <= FIRST_PROBE_URLS || is_power_of_two(session->page_count));
    visit->page.login = session_login_settings(session);
    visit->page.wants |= EXTRACT_FORMS | (visit->is_probe_url ? EXTRACT_FINGERPRINT : 0);
}

void session_note_answer(struct session *session, struct visit *visit)
{
    visit->answered_at = ++session->clock;
    session->last_fetch = now(session);
}
