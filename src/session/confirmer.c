/* A session's states, and which of its responses were given while logged in. */
#include "session/confirmer_private.h"

enum {
    MIN_NOTICE_COPIES = 2
};

#define TO(state) (1U << SESSION_##state)

static const unsigned transitions[] = {
    [SESSION_OPENING] = TO(VERIFYING) | TO(OPEN),
    [SESSION_VERIFYING] = TO(OPENING),
    [SESSION_OPEN] = TO(PROBING) | TO(ISOLATING) | TO(RENEWING),
    [SESSION_PROBING] = TO(OPEN) | TO(ISOLATING),
    [SESSION_ISOLATING] = TO(OPEN) | TO(PROBING) | TO(RENEWING),
    [SESSION_RENEWING] = TO(OPEN),
};

void confirmer_enter(struct confirmer *confirmer, enum session_state state)
{
    assert(transitions[confirmer->state] & (1U << state));
    confirmer->state = state;
}

static struct visit_record *record_of(struct list_node *node)
{
    return CONTAINER_OF(node, struct visit_record, node);
}

static void wake(struct confirmer *confirmer)
{
    confirmer->is_stalled = false;
    confirmer->actions.wakes_queues = true;
}

void confirmer_logged_in(struct confirmer *confirmer, bool is_own)
{
    if (is_own)
        confirmer->is_fresh = true;
    else if (confirmer->fruitless_logins > 0)
        confirmer->fruitless_logins--; /* the worker that made it counts it */
}

void confirmer_opened(struct confirmer *confirmer, uint64_t now)
{
    confirmer_enter(confirmer, SESSION_OPEN);
    confirmer->active_at = now;
    wake(confirmer);
}

void confirmer_probe(struct confirmer *confirmer)
{
    confirmer_enter(confirmer, SESSION_PROBING);
    confirmer->probe_sent_at = ++confirmer->clock;
    confirmer->actions.command = COMMAND_PROBE;
}

void confirmer_renew(struct confirmer *confirmer, enum session_command command)
{
    confirmer_enter(confirmer, SESSION_RENEWING);
    confirmer->generation++;
    confirmer->is_spoiled = false;
    confirmer->actions.command = command;
    confirmer->actions.ends_exclusive_access = true; /* another worker may be the one to log in */
}

static void resolve(struct confirmer *confirmer, struct visit_record *visit, enum visit_result result)
{
    if (confirmer->suspect == visit) {
        confirmer->suspect = NULL;
        confirmer->actions.ends_exclusive_access = true;
        if (confirmer->state == SESSION_ISOLATING)
            confirmer_enter(confirmer, SESSION_OPEN);
    }
    if (confirmer->is_stalled)
        wake(confirmer);
    visit->result = result;
    list_append(&confirmer->actions.resolved, &visit->node);
}

static void accept_visit(struct confirmer *confirmer, const struct session_facts *facts,
                         struct visit_record *visit)
{
    bool is_login_page = facts->is_watched && !visit->response.is_error && visit->response.is_login_page;
    confirmer->fruitless_logins = 0;
    resolve(confirmer, visit, is_login_page ? VISIT_LOGIN_PAGE : VISIT_CONFIRMED);
}

static void invalidate(struct confirmer *confirmer, const struct session_facts *facts,
                       struct visit_record *visit)
{
    unsigned limit = facts->is_shared ? SHARED_LOSSES_TO_BLOCK : LOSSES_TO_BLOCK;
    bool is_blocked = confirmer->suspect == visit && ++visit->isolated_losses >= limit;
    visit->losses++;
    if (is_blocked)
        confirmer->fruitless_logins = 0;
    resolve(confirmer, visit, is_blocked ? VISIT_ENDS_SESSION : VISIT_INVALIDATED);
}

static void hold(struct confirmer *confirmer, uint64_t now, struct visit_record *visit)
{
    if (!confirmer->held.count)
        confirmer->held_since = now;
    confirmer->held_memory += visit->response.memory;
    list_append(&confirmer->held, &visit->node);
    if (visit->response.is_error || visit->response.shows_anonymous)
        confirmer->bad_streak++;
}

static struct visit_record *unhold(struct confirmer *confirmer, struct list_node *node)
{
    assert(confirmer->held_memory >= record_of(node)->response.memory);
    list_remove(&confirmer->held, node);
    confirmer->held_memory -= record_of(node)->response.memory;
    return record_of(node);
}

static void confirm_until(struct confirmer *confirmer, const struct session_facts *facts, uint64_t tick)
{
    confirmer->confirmed_until = MAX(confirmer->confirmed_until, tick);
    confirmer->bad_streak = 0;
    confirmer->held_since = facts->now;
    for (struct list_node *node = confirmer->held.first, *next; node; node = next) {
        next = node->next;
        if (record_of(node)->answered_at < tick)
            accept_visit(confirmer, facts, unhold(confirmer, node));
    }
}

static bool needs_proof(const struct confirmer *confirmer, const struct session_facts *facts,
                        const struct visit_record *visit)
{
    const struct response_facts *response = &visit->response;
    bool looks_bad = response->is_error || response->asks_for_login || response->redirects_to_login;
    if (!facts->is_watched || visit->answered_at <= confirmer->confirmed_until)
        return false;
    /* The first page after a planned login is as good a test of that login as a probe would be. */
    if (visit->follows_login && plans_logins(facts))
        return looks_bad && !facts->logs_in_every_request;
    /* After a form login even a plain page needs proof: the site may show no indicator either way. */
    return looks_bad || facts->has_indicator || facts->by_form || confirmer->suspect == visit;
}

void confirmer_parsed(struct confirmer *confirmer, const struct session_facts *facts,
                      struct visit_record *visit)
{
    assert(confirmer->in_flight > 0 && visit->sent_at < visit->answered_at);
    const struct response_facts *response = &visit->response;
    bool is_current = visit->generation == confirmer->generation && confirmer_is_open(confirmer);
    bool is_scripted = response->has_scripts && facts->is_watched && !facts->logs_in_every_request;
    confirmer->in_flight--;
    if (response->is_empty) {
        resolve(confirmer, visit, VISIT_CONFIRMED);
    } else if (!is_scripted && facts->is_watched && response->shows_authenticated) {
        accept_visit(confirmer, facts, visit);
        if (is_current)
            confirm_until(confirmer, facts, visit->sent_at);
    } else if (!is_current) {
        invalidate(confirmer, facts, visit);
    } else if (is_scripted) {
        /* Its indicators are older than the responses to its scripts, so they confirm only earlier pages. */
        hold(confirmer, facts->now, visit);
        if (response->scripts_were_answered && response->shows_authenticated)
            confirm_until(confirmer, facts, visit->sent_at);
    } else if (response->reveals_login && !visit->losses && confirmer->state != SESSION_PROBING &&
               !confirmer->held.count) {
        confirmer_renew(confirmer, COMMAND_LOG_IN_AT_PAGE);
        invalidate(confirmer, facts, visit);
    } else if (needs_proof(confirmer, facts, visit)) {
        hold(confirmer, facts->now, visit);
    } else {
        accept_visit(confirmer, facts, visit);
    }
}

void confirmer_poll(struct confirmer *confirmer, uint64_t now, bool is_idle)
{
    if (!confirmer->held.count || !confirmer_is_open(confirmer) || confirmer->state == SESSION_PROBING)
        return;
    bool is_due = holds_too_much(confirmer, 1) || now - confirmer->held_since >= MAX_HOLD_MS ||
                  (!confirmer->in_flight && (confirmer->is_stalled || is_idle));
    LIST_EACH (node, &confirmer->held)
        is_due = is_due || record_of(node)->response.blocks_others;
    if (is_due)
        confirmer_probe(confirmer);
}

static void lose_session(struct confirmer *confirmer, const struct session_facts *facts)
{
    if (!facts->can_log_in) {
        confirmer->actions.command = COMMAND_STOP_CANNOT_LOG_IN;
    } else if (!confirmer->suspect && ++confirmer->fruitless_logins > MAX_FRUITLESS_LOGINS) {
        confirmer->actions.command = COMMAND_STOP_FRUITLESS_LOGINS; /* a suspect has a limit of its own */
    } else {
        confirmer->bad_streak = 0;
        confirmer_renew(confirmer, COMMAND_LOG_IN_AGAIN);
        while (confirmer->held.last) /* from the back, because each goes to the front of its queue */
            invalidate(confirmer, facts, unhold(confirmer, confirmer->held.last));
    }
}

/* With nothing to probe, a bad response costs one login. If it comes again, it is the site's real answer. */
static bool holds_new_bad_response(const struct confirmer *confirmer, const struct session_facts *facts)
{
    LIST_EACH (node, &confirmer->held) {
        const struct visit_record *visit = record_of(node);
        if (!visit->losses &&
            (visit->response.asks_for_login || (visit->response.is_error && facts->by_form)))
            return true;
    }
    return false;
}

/* An expired session may get one notice for every URL, which anonymous visitors do not get. */
static bool holds_copies_of(const struct confirmer *confirmer, struct hash128 body)
{
    size_t copies = 0;
    LIST_EACH (node, &confirmer->held)
        if (hash128_eq(record_of(node)->response.hash, body))
            copies++;
    return copies >= MIN_NOTICE_COPIES;
}

void confirmer_probed(struct confirmer *confirmer, const struct session_facts *facts,
                      enum probe_result result, const struct hash128 *changed_body)
{
    assert(confirmer->state == SESSION_PROBING);
    confirmer_enter(confirmer, confirmer->suspect ? SESSION_ISOLATING : SESSION_OPEN);
    if (result == PROBE_LOGGED_OUT ||
        (result == PROBE_INCONCLUSIVE && holds_new_bad_response(confirmer, facts)) ||
        (result == PROBE_LOGGED_IN && changed_body && !facts->has_indicator &&
         holds_copies_of(confirmer, *changed_body)))
        lose_session(confirmer, facts);
    else if (result != PROBE_UNREACHABLE)
        confirm_until(confirmer, facts, confirmer->probe_sent_at);
    wake(confirmer);
}
