/* Which visits a session lets out. */
#include "session/confirmer_private.h"

static bool needs_planned_login(const struct confirmer *confirmer, const struct session_facts *facts)
{
    if (confirmer->is_spoiled)
        return true;
    if (!plans_logins(facts) || confirmer->is_fresh)
        return false;
    double idle_seconds = (double)(facts->now - confirmer->active_at) / 1000;
    return facts->logs_in_every_request || (!confirmer->in_flight && idle_seconds > facts->timeout);
}

/* A URL that was in flight at two losses may be their cause. It is isolated between two proofs of the login.
 */
static bool is_suspect(const struct session_facts *facts, const struct visit_record *visit)
{
    return visit->losses >= LOSSES_TO_ISOLATE && facts->by_form;
}

bool confirmer_needs_exclusive_access(const struct confirmer *confirmer, const struct session_facts *facts,
                                      const struct visit_record *visit)
{
    return confirmer_is_open(confirmer) && is_suspect(facts, visit) && !needs_planned_login(confirmer, facts);
}

bool confirmer_try_admit(struct confirmer *confirmer, const struct session_facts *facts,
                         const struct visit_record *visit, bool is_exclusive)
{
    if (!confirmer_is_open(confirmer))
        return false;
    bool is_quiet = !confirmer->in_flight && !confirmer->held.count && confirmer->state == SESSION_OPEN;
    if (needs_planned_login(confirmer, facts)) {
        if (is_quiet)
            confirmer_renew(confirmer, COMMAND_LOG_IN_PLANNED);
    } else if (!is_suspect(facts, visit)) {
        if (!confirmer->suspect && !holds_too_much(confirmer, 2))
            return true;
    } else if (!is_exclusive) {
        confirmer->last_sent_at = ++confirmer->clock; /* other workers send, which outdates the last proof */
    } else if (is_quiet) {
        if (confirmer->confirmed_until > confirmer->last_sent_at)
            return true;
        confirmer_probe(confirmer);
    }
    confirmer->is_stalled = true;
    return false;
}

void confirmer_sent(struct confirmer *confirmer, const struct session_facts *facts,
                    struct visit_record *visit)
{
    assert(confirmer_is_open(confirmer) && !confirmer->suspect);
    visit->generation = confirmer->generation;
    visit->sent_at = confirmer->last_sent_at = ++confirmer->clock;
    visit->follows_login = confirmer->is_fresh;
    confirmer->is_fresh = false;
    confirmer->in_flight++;
    confirmer->active_at = facts->now;
    if (is_suspect(facts, visit)) {
        confirmer_enter(confirmer, SESSION_ISOLATING);
        confirmer->suspect = visit;
    }
}

void confirmer_answered(struct confirmer *confirmer, uint64_t now, struct visit_record *visit)
{
    visit->answered_at = ++confirmer->clock;
    confirmer->active_at = now;
}
