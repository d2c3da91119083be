/*
 * The one way in. A URL is judged when it is found, so that its links can be rewritten and its refusal
 * listed, and again when it is leased, so that an update obeys today's rules and a pending verdict survives a
 * crash.
 */
#include "base/log.h"
#include "crawl/crawl_private.h"

struct verdict admit(struct crawl *crawl, struct origin *origin, struct candidate *candidate)
{
    candidate->robots = origin ? origin->robots : NULL;
    return scope_judge(crawl->scope, candidate);
}

static void refuse(struct task *task, str reason)
{
    if (task->entry.claim.role == ROLE_START)
        log_error("%s is not fetched: %.*s", task->entry.url.href.ptr, STR_ARG(reason));
    task_conclude(task, STATE_SKIPPED, reason);
}

static void command_answered(struct filter_question *question, bool is_allowed, str reason)
{
    struct task *task = CONTAINER_OF(question, struct task, question);
    task->commands_passed += is_allowed;
    if (is_allowed)
        task_admit(task);
    else
        refuse(task, scope_reason(task->crawl->scope, task->asked.command, reason));
}

struct filter_process *filter_for(struct crawl *crawl, const char *command)
{
    struct map_slot *slot = map_put(&crawl->filter_processes, str_of(command));
    if (!slot->value)
        slot->value = filter_process_new(&crawl->network, command);
    return slot->value;
}

static void referrer_found(struct job *job)
{
    struct task *task = task_of(job);
    struct crawl *crawl = task->crawl;
    str referrer = task->looked_up->url.href;
    const char *command = task->asked.command->command;
    if (network_is_stopping(&crawl->network))
        return;
    task->question.answered = command_answered;
    filter_process_ask(filter_for(crawl, command), &task->question, task->entry.url.href,
                       task->entry.claim.depth, referrer);
}

static void ask_command(struct task *task)
{
    struct store *store = &task->crawl->store;
    task->looked_up = ARENA_NEW(&task->arena, struct entry);
    ROUND_ADD(&store->next, lookups,
              (struct lookup){&task->entry.claim.referrer, 1, &task->arena, task->looked_up});
    store_wait(store, &task->job, referrer_found);
}

/* An asset that came before its origin had a place gets another try once a page has won it one. */
static void tend_early_assets(const struct task *task)
{
    struct origin *origin = task->origin;
    const struct charge *charge = task->charge;
    if (!charge->may_add_origin && charge->result == CHARGE_OVER_HOST_LIMIT) {
        VEC_PUSH(&origin->early_assets, charge->id);
    } else if (charge->may_add_origin && charge->result == CHARGE_ACCEPTED) {
        VEC_EACH (id, &origin->early_assets)
            VEC_PUSH(&task->crawl->to_repeat, *id);
        origin->early_assets.count = 0;
    }
}

static void charged(struct job *job)
{
    struct task *task = task_of(job);
    tend_early_assets(task);
    enum charge_result result = task->charge->result;
    const struct filter *limit =
        result == CHARGE_OVER_HOST_LIMIT ? task->asked.host_limit : task->asked.url_limit;
    if (result == CHARGE_ACCEPTED)
        task_queue(task, false);
    else
        refuse(task, scope_reason(task->crawl->scope, limit, S("")));
}

static bool is_asset(enum role role)
{
    return role == ROLE_ASSET || role == ROLE_IMAGE;
}

static void charge_limits(struct task *task)
{
    struct store *store = &task->crawl->store;
    const struct verdict *verdict = &task->asked;
    task->charge = ARENA_NEW(&task->arena, struct charge);
    *task->charge = (struct charge){
        .id = task->entry.id,
        .root = task->crawl->roots.ids[task->root],
        .origin = task->origin->name,
        .host_limit = verdict->host_limit ? verdict->host_limit->number : 0,
        .url_limit = verdict->url_limit ? verdict->url_limit->number : 0,
        .may_add_origin = !is_asset(task->entry.claim.role), /* a banner must not take a site's place */
    };
    ROUND_ADD(&store->next, charges, task->charge);
    store_wait(store, &task->job, charged);
}

/* A URL whose start URL is no longer given goes by the first one's rules. */
static void find_root(struct task *task)
{
    struct claim *claim = &task->entry.claim;
    size_t root = roots_find(&task->crawl->roots, claim->root);
    task->root = root == STR_NONE ? 0 : root;
    task->role = root == STR_NONE && claim->role == ROLE_START ? ROLE_PAGE : claim->role;
}

static bool is_barred(const struct task *task)
{
    return task->entry.state == STATE_SKIPPED && str_eq(task->entry.reason, S(REASON_ENDS_SESSION)) &&
           !scope_allows_action(task->crawl->scope, &task->entry.url);
}

static void admit_again(struct job *job)
{
    task_admit(task_of(job));
}

static void wait_for_origin(struct task *task)
{
    struct newcomer newcomer = {&task->entry.url, task->root, task->entry.claim.from_public, &task->job};
    task->job.done = admit_again;
    origin_prepare(task->origin, &newcomer, task->origin->is_open);
}

static void obey(struct task *task, const struct verdict *verdict)
{
    struct origin *origin = task->origin;
    bool has_limits = verdict->host_limit || verdict->url_limit;
    if (verdict->ruling == RULING_REFUSED)
        refuse(task, verdict->reason);
    else if (origin->failure.len)
        task_conclude(task, STATE_FAILED, origin->failure);
    else if (verdict->ruling == RULING_NEEDS_COMMAND)
        ask_command(task);
    else if (verdict->ruling == RULING_NEEDS_ROBOTS || !origin->is_open)
        wait_for_origin(task);
    else if (has_limits)
        charge_limits(task);
    else
        task_queue(task, false);
}

void task_admit(struct task *task)
{
    const struct entry *entry = &task->entry;
    find_root(task);
    if (entry->duty == DUTY_RELINK) {
        task_relink(task);
    } else if (is_barred(task)) {
        task_conclude(task, STATE_SKIPPED, entry->reason);
    } else {
        struct candidate candidate = {.url = &entry->url,
                                      .root = task->root,
                                      .depth = entry->claim.depth,
                                      .role = task->role,
                                      .commands_passed = task->commands_passed};
        task->asked = admit(task->crawl, task->origin, &candidate);
        task->origin->has_pages |= task->asked.ruling != RULING_REFUSED && !is_asset(task->role);
        obey(task, &task->asked);
    }
}
