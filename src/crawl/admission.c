#include "crawl/admission.h"

#include <assert.h>

#include "crawl/letter_case.h"

/* --- The checks, in order. --- */

struct verdict admission_judge_link(const struct admission *admission, const struct origin *origin,
                                    struct candidate *candidate)
{
    candidate->robots = origin ? origin->robots : NULL;
    struct verdict verdict = scope_judge(admission->scope, candidate);
    if (verdict.reason.code == REASON_DIRECTORY && !(origin && origin->letter_case == CASE_MATTERS))
        return letter_case_judge(admission->scope, candidate, verdict);
    return verdict;
}

/* A page with a validator is no command, and its referrer may answer 304 and never vouch for it again. */
static bool is_vouched(const struct entry *entry)
{
    return entry->discovery.is_vouched || entry->version.etag.len || entry->version.last_modified.len;
}

static struct reason judge_safety(const struct admission *admission, const struct entry *entry)
{
    struct reason reason =
        entry_ends_session(entry) ? entry->reason : routes_judge_safety(admission->routes, entry);
    return reason.code && scope_allows_action(admission->scope, &entry->url) ? NO_REASON : reason;
}

void admission_init_ticket(struct admission *admission, struct task *task, void (*resume)(struct ticket *))
{
    const struct entry *entry = &task->entry;
    /* A URL whose start URL is no longer given goes by the first one's rules. */
    size_t root = roots_find(admission->limits.roots, entry->discovery.root);
    task->root = root == STR_NONE ? 0 : root;
    task->role = root == STR_NONE && entry->discovery.role == ROLE_START ? ROLE_PAGE : entry->discovery.role;
    task->ticket = (struct ticket){
        .candidate = {.url = &entry->url,
                      .root = task->root,
                      .depth = entry->discovery.depth,
                      .role = task->role,
                      .is_vouched = is_vouched(entry)},
        .origin = task->origin,
        .from_public = entry->discovery.from_public,
        .entry = entry,
        .arena = &task->arena,
        .resume = resume,
    };
    /* One that has a copy, or is a redirect, keeps that; so it is left to admission_check_last(). */
    struct reason reason = judge_safety(admission, entry);
    if (reason.code && !entry_is_current(entry) && entry->state != STATE_REDIRECT)
        ticket_refuse(&task->ticket, reason);
}

/* A script's request is not counted against the limits, and must not add an origin to them. */
static void judge_script(struct admission *admission, struct ticket *ticket)
{
    ticket->verdict = admission_judge_link(admission, ticket->origin, &ticket->candidate);
    if (ticket->verdict.ruling == RULING_REFUSED || ticket->origin == ticket->page_origin)
        return;
    /* Only an origin that passes the other rules is worth remembering. */
    ticket->origin = origins_get(admission->origins, url_origin(ticket->candidate.url));
    if (ticket->verdict.host_limit && !ticket->origin->has_pages)
        ticket_refuse(ticket, scope_reason(admission->scope, ticket->verdict.host_limit, S("")));
    else
        ticket->verdict = admission_judge_link(admission, ticket->origin, &ticket->candidate);
}

static void judge_task(struct admission *admission, struct ticket *ticket)
{
    ticket->verdict = admission_judge_link(admission, ticket->origin, &ticket->candidate);
    ticket->origin->has_pages |= ticket->verdict.ruling != RULING_REFUSED && !ticket_is_for_asset(ticket);
}

static bool needs_letter_case(const struct ticket *ticket)
{
    return ticket->verdict.is_respelled && ticket->verdict.ruling == RULING_ADMITTED &&
           ticket->origin->is_open && ticket->origin->letter_case == CASE_UNKNOWN;
}

static enum admission_result next_need(const struct ticket *ticket)
{
    const struct verdict *verdict = &ticket->verdict;
    if (verdict->ruling == RULING_REFUSED)
        return ADMISSION_REFUSED;
    assert(ticket->origin);
    if (ticket->is_counted)
        return ADMISSION_GRANTED;
    if (ticket->origin->failure.code)
        return ADMISSION_FAILED;
    if (verdict->ruling == RULING_NEEDS_COMMAND)
        return ADMISSION_NEEDS_FILTER;
    if (ticket->entry && limits_need_host_place(ticket))
        return ADMISSION_NEEDS_LIMIT;
    /* The page of a session's probe is rendered while its origin is still opening. */
    if (verdict->ruling == RULING_NEEDS_ROBOTS || needs_letter_case(ticket) ||
        !(ticket->origin->is_open || ticket->origin == ticket->page_origin))
        return ADMISSION_NEEDS_ORIGIN;
    return ticket->entry && (verdict->host_limit || verdict->url_limit) ? ADMISSION_NEEDS_LIMIT
                                                                        : ADMISSION_GRANTED;
}

enum admission_result admission_check(struct admission *admission, struct ticket *ticket)
{
    if (ticket->verdict.ruling != RULING_REFUSED && !ticket->is_counted)
        (ticket->entry ? judge_task : judge_script)(admission, ticket);
    enum admission_result result = next_need(ticket);
    if (result <= ADMISSION_FAILED)
        limits_free_host_place(&admission->limits, ticket);
    return result;
}

/* --- Waiting for what a check needs. --- */

static void filter_answered(struct filter_question *question, bool is_allowed, str reason)
{
    struct ticket *ticket = CONTAINER_OF(question, struct ticket, question);
    if (is_allowed)
        ticket->candidate.commands_passed++;
    else if (ticket->entry)
        ticket_refuse(ticket, scope_reason(ticket->admission->scope, ticket->verdict.command, reason));
    else
        ticket_refuse(ticket, REASON_OF(REASON_FILTER_COMMAND, "--filter-command denies it"));
    ticket->resume(ticket);
}

static void ask_filter(struct ticket *ticket, str referrer)
{
    struct admission *admission = ticket->admission;
    const char *command = ticket->verdict.command->command;
    struct map_slot *slot = map_put(&admission->filter_processes, str_of(command));
    if (!slot->value)
        slot->value = filter_process_new(admission->network, command);
    ticket->question.answered = filter_answered;
    filter_process_ask(slot->value, &ticket->question, ticket->candidate.url->href, ticket->candidate.depth,
                       referrer);
}

static void referrer_found(struct job *job)
{
    struct ticket *ticket = ticket_of(job);
    if (!network_is_stopping(ticket->admission->network))
        ask_filter(ticket, ticket->referring_entry->url.href);
}

static void find_referrer(struct batcher *batcher, struct ticket *ticket)
{
    ticket->referring_entry = ARENA_NEW(ticket->arena, struct entry);
    BATCH_ADD(&batcher->next, lookups,
              (struct lookup){&ticket->entry->discovery.referrer, 1, ticket->arena, ticket->referring_entry});
    batcher_wait(batcher, &ticket->job, referrer_found);
}

static void origin_prepared(struct job *job)
{
    ticket_of(job)->resume(ticket_of(job));
}

void admission_wait(struct admission *admission, struct ticket *ticket, enum admission_result need)
{
    assert(need > ADMISSION_FAILED);
    ticket->admission = admission;
    if (need == ADMISSION_NEEDS_ORIGIN) {
        struct first_request first = {ticket->candidate.url, ticket->candidate.root, ticket->from_public};
        ticket->job.done = origin_prepared;
        if (needs_letter_case(ticket))
            letter_case_find_out(admission->origins, &first, &ticket->job);
        else
            origins_prepare(admission->origins, &first, ticket->origin->is_open, &ticket->job);
    } else if (need == ADMISSION_NEEDS_LIMIT) {
        limits_check(&admission->limits, ticket);
    } else if (ticket->entry) {
        find_referrer(admission->limits.batcher, ticket);
    } else {
        ask_filter(ticket, ticket->referrer);
    }
}

/* --- Scripts' requests. --- */

struct script_ticket {
    struct ticket ticket;
    struct script_request *request;
};

static void check_script(struct ticket *ticket)
{
    struct script_request *request = CONTAINER_OF(ticket, struct script_ticket, ticket)->request;
    enum admission_result result = admission_check(ticket->admission, ticket);
    if (result > ADMISSION_FAILED) {
        admission_wait(ticket->admission, ticket, result);
    } else if (result == ADMISSION_GRANTED) {
        request->page_session = ticket->page_origin->session;
        request->is_origin_crawled = ticket->origin->has_pages;
        request->decided(request, NO_REASON);
    } else {
        request->decided(request,
                         result == ADMISSION_REFUSED ? ticket->verdict.reason : ticket->origin->failure);
    }
}

void admission_check_script(void *context, struct script_request *request)
{
    struct admission *admission = context;
    const struct request *http = &request->call->request;
    const struct render_params *params = &request->params;
    struct origin *page_origin = origins_get(admission->origins, url_origin(&request->page_url));
    bool is_same_origin = url_same_origin(&http->url, &request->page_url);
    enum role role = request->is_frame ? ROLE_FRAME : ROLE_ASSET;
    struct script_ticket *script = ARENA_NEW(request->arena, struct script_ticket);
    script->request = request;
    script->ticket = (struct ticket){
        .candidate = {.url = &http->url,
                      .root = params->root,
                      .depth = scope_link_depth(admission->scope, params->root, params->depth, role),
                      .role = role,
                      .ignores_robots = is_same_origin && !page_origin->robots && params->is_check},
        .origin = is_same_origin ? page_origin : NULL,
        .from_public = request->call->public_only,
        .page_origin = page_origin,
        .referrer = request->page_url.href,
        .arena = request->arena,
        .resume = check_script,
        .admission = admission,
    };
    if (request->effect == EFFECT_RENEWS_TOKEN) { /* a step of the login, which the scope does not bind */
        request->page_session = page_origin->session;
        request->decided(request, NO_REASON);
        return;
    }
    script->ticket.candidate.is_vouched = request->effect == EFFECT_QUERIES;
    if (request->effect >= EFFECT_UNKNOWN && !scope_allows_action(admission->scope, &http->url))
        ticket_refuse(&script->ticket,
                      REASON_OF(REASON_ACTION, "it is not known to only read; --allow-action would send it"));
    check_script(&script->ticket);
}

/* --- At the moment of sending. --- */

/* A URL with a placeholder whose live value is not known, as after a resume. Each id is zeroed when repeated.
 */
struct postponed {
    url_id id, referrer;
};

static bool can_reveal(struct admission *admission, struct url url)
{
    struct arena arena = {0};
    bool is_known = vault_reveal(&admission->network->vault, &arena, &url);
    arena_release(&arena);
    return is_known;
}

static bool postpone(struct admission *admission, const struct entry *entry)
{
    if (!admission->network->settings->has_credentials || can_reveal(admission, entry->url))
        return false;
    struct map_slot *slot = map_put(&admission->postponed, entry->url.href);
    if (!slot->value) {
        slot->value = ARENA_NEW(&admission->postponed.keys, struct postponed);
        *(struct postponed *)slot->value = (struct postponed){entry->id, entry->discovery.referrer};
    }
    return true;
}

void admission_repeat_postponed(struct admission *admission)
{
    for (url_id id; (id = routes_take_reopened(admission->routes));)
        refill_repeat(admission->limits.refill, id);
    for (struct map_slot *slot = NULL; (slot = map_next(&admission->postponed, slot));) {
        struct postponed *postponed = slot->value;
        struct url url;
        if (!postponed->id || !url_from_href(slot->key, &url))
            continue;
        url_id *next = can_reveal(admission, url) ? &postponed->id : &postponed->referrer;
        if (*next)
            refill_repeat(admission->limits.refill, *next);
        *next = 0;
    }
}

struct withholding admission_check_last(struct admission *admission, struct task *task)
{
    if (budget_is_over_quota(admission->budget))
        return (struct withholding){
            REASON_OF(REASON_QUOTA, "the quota is used up; a larger --quota would fetch it"), true};
    if (postpone(admission, &task->entry))
        return (struct withholding){
            REASON_OF(REASON_SECRET_EXPIRED, "its address held a secret, which no page shows any more"),
            true};
    if (task->is_judged)
        return (struct withholding){0};
    struct reason danger = judge_safety(admission, &task->entry);
    if (danger.code)
        return (struct withholding){danger, true};
    struct route_verdict verdict = routes_judge_worth(admission->routes, &task->entry);
    task->wants_fingerprint = verdict.wants_fingerprint;
    task->is_judged = true;
    return (struct withholding){.reason = verdict.reason};
}

void admission_release(struct admission *admission)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&admission->filter_processes, slot));)
        filter_process_free(slot->value);
    map_release(&admission->filter_processes);
    map_release(&admission->postponed);
    limits_release(&admission->limits);
}
