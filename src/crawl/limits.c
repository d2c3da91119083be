/*
 * The host and URL limits, which the frontier counts. A URL is charged once the whole chain accepts it, which
 * takes its origin's robots.txt. So that no origin past the host limit is contacted even for that, a new one
 * is first tried, and no more are on trial at once than there are places left.
 */
#include "crawl/crawl_private.h"

/* Of one start URL. */
struct limit_trials {
    uint64_t count;
    struct list waiting;
};

static void limit_check(struct task *task, bool is_dry_run, void (*done)(struct job *))
{
    struct batcher *batcher = &task->crawl->batcher;
    const struct verdict *verdict = &task->asked;
    task->limit_check = ARENA_NEW(&task->arena, struct limit_check);
    *task->limit_check = (struct limit_check){
        .id = task->entry.id,
        .root = task->crawl->roots.ids[task->root],
        .origin = task->origin->name,
        .host_limit = verdict->host_limit ? verdict->host_limit->number : 0,
        .url_limit = verdict->url_limit ? verdict->url_limit->number : 0,
        .may_add_origin = !task_is_asset(task), /* a banner must not take a site's place */
        .is_dry_run = is_dry_run,
    };
    BATCH_ADD(&batcher->next, limit_checks, task->limit_check);
    batcher_wait(batcher, &task->job, done);
}

static void refuse(struct task *task)
{
    bool lacks_place = task->limit_check->result == LIMIT_HOSTS_EXCEEDED;
    if (lacks_place && task_is_asset(task))
        VEC_PUSH(&task->origin->early_assets, task->entry.id);
    const struct filter *limit = lacks_place ? task->asked.host_limit : task->asked.url_limit;
    task_refuse(task, scope_reason(task->crawl->scope, limit, S("")));
}

static void charged(struct job *job)
{
    struct task *task = task_of(job);
    if (task->limit_check->result != LIMIT_PASSED) {
        refuse(task);
        return;
    }
    VEC_EACH (id, &task->origin->early_assets)
        VEC_PUSH(&task->crawl->to_repeat, *id);
    task->origin->early_assets.count = 0;
    task_end_trial(task);
    task_queue(task, false);
}

void task_limit_check(struct task *task)
{
    limit_check(task, false, charged);
}

static struct limit_trials *trials_of(const struct task *task)
{
    struct crawl *crawl = task->crawl;
    if (!crawl->roots.trials)
        crawl->roots.trials = mem_zeroed(crawl->settings->scope.roots.count, sizeof *crawl->roots.trials);
    return &crawl->roots.trials[task->root];
}

static void tried(struct job *job)
{
    struct task *task = task_of(job);
    struct limit_trials *trials = trials_of(task);
    if (task->limit_check->result != LIMIT_PASSED) {
        refuse(task);
    } else if (task->origin->is_opening || trials->count < task->limit_check->places_left) {
        task->is_on_trial = !task->origin->is_opening;
        trials->count += task->is_on_trial;
        task_admit(task);
    } else {
        list_append(&trials->waiting, &job->node);
    }
}

bool task_needs_trial(const struct task *task)
{
    return task->asked.host_limit && !task->origin->is_opening && !task->is_on_trial &&
           task->role != ROLE_START;
}

void task_begin_trial(struct task *task)
{
    limit_check(task, true, tried);
}

void task_end_trial(struct task *task)
{
    if (!task->is_on_trial)
        return;
    struct limit_trials *trials = trials_of(task);
    task->is_on_trial = false;
    if (--trials->count)
        return;
    for (struct list_node *node; (node = list_shift(&trials->waiting));)
        task_begin_trial(CONTAINER_OF(node, struct task, job.node));
}
