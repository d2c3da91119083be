/*
 * The one way in. A URL is judged when it is found, so that its links can be rewritten and its refusal
 * listed, and again when it is leased, so that updates obey today's rules and pending verdicts survive a
 * crash.
 */
#include "base/log.h"
#include "crawl/crawl_private.h"

struct verdict admit(struct crawl *crawl, struct origin *origin, struct candidate *candidate)
{
    candidate->robots = origin ? origin->robots : NULL;
    return scope_judge(crawl->scope, candidate);
}

void task_refuse(struct task *task, str reason)
{
    task_end_trial(task);
    if (task->entry.discovery.role == ROLE_START)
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
        task_refuse(task, scope_reason(task->crawl->scope, task->asked.command, reason));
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
                       task->entry.discovery.depth, referrer);
}

static void ask_command(struct task *task)
{
    struct batcher *batcher = &task->crawl->batcher;
    task->looked_up = ARENA_NEW(&task->arena, struct entry);
    BATCH_ADD(&batcher->next, lookups,
              (struct lookup){&task->entry.discovery.referrer, 1, &task->arena, task->looked_up});
    batcher_wait(batcher, &task->job, referrer_found);
}

/* A URL whose start URL is no longer given goes by the first one's rules. */
static void find_root(struct task *task)
{
    struct discovery *discovery = &task->entry.discovery;
    size_t root = roots_find(&task->crawl->roots, discovery->root);
    task->root = root == STR_NONE ? 0 : root;
    task->role = root == STR_NONE && discovery->role == ROLE_START ? ROLE_PAGE : discovery->role;
}

static bool is_barred(const struct task *task)
{
    return entry_ends_session(&task->entry) && !scope_allows_action(task->crawl->scope, &task->entry.url);
}

static void admit_again(struct job *job)
{
    task_admit(task_of(job));
}

static void wait_for_origin(struct task *task)
{
    struct newcomer newcomer = {&task->entry.url, task->root, task->entry.discovery.from_public, &task->job};
    task->job.done = admit_again;
    origin_prepare(task->origin, &newcomer, task->origin->is_open);
}

/* An origin that cannot be reached takes no place under a limit. */
static void fail_with_origin(struct task *task)
{
    task_end_trial(task);
    task_conclude(task, STATE_FAILED, task->origin->failure);
}

static void obey(struct task *task, const struct verdict *verdict)
{
    struct origin *origin = task->origin;
    bool has_limits = verdict->host_limit || verdict->url_limit;
    if (verdict->ruling == RULING_REFUSED)
        task_refuse(task, verdict->reason);
    else if (origin->failure.len)
        fail_with_origin(task);
    else if (verdict->ruling == RULING_NEEDS_COMMAND)
        ask_command(task);
    else if (task_needs_trial(task))
        task_begin_trial(task);
    else if (verdict->ruling == RULING_NEEDS_ROBOTS || !origin->is_open)
        wait_for_origin(task);
    else if (has_limits)
        task_limit_check(task);
    else
        task_queue(task, false);
}

/* A page with a validator is no command, and its referrer may answer 304 and never vouch for it again. */
static bool is_vouched(const struct entry *entry)
{
    return entry->discovery.is_vouched || entry->version.etag.len || entry->version.last_modified.len;
}

void task_admit(struct task *task)
{
    const struct entry *entry = &task->entry;
    find_root(task);
    if (entry->pending == PENDING_RELINK) {
        task_relink(task);
    } else if (is_barred(task)) {
        task_conclude(task, STATE_SKIPPED, entry->reason);
    } else {
        struct candidate candidate = {.url = &entry->url,
                                      .root = task->root,
                                      .depth = entry->discovery.depth,
                                      .role = task->role,
                                      .is_vouched = is_vouched(entry),
                                      .commands_passed = task->commands_passed};
        task->asked = admit(task->crawl, task->origin, &candidate);
        task->origin->has_pages |= task->asked.ruling != RULING_REFUSED && !task_is_asset(task);
        obey(task, &task->asked);
    }
}
