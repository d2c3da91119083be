#include "crawl/budget.h"

#include <assert.h>
#include <malloc.h>

#include "model/watermarks.h"

static bool is_working(enum task_state state)
{
    return state >= TASK_PARSE && state <= TASK_WRITE && state != TASK_CONFIRM;
}

static void count_priority(const struct task *task, int step)
{
    struct task_counts *counts = &task->origin->tasks;
    enum priority priority = entry_priority(&task->entry);
    if (task->state <= TASK_QUEUED)
        counts->prefetched[priority] += step;
    if (task->state <= TASK_WAIT_IDS && task->state != TASK_RETRY_WAIT)
        counts->unfinished[priority] += step;
}

void budget_remove_task(struct budget *budget, struct task *task)
{
    assert(budget->tasks.in[task->state] && task->origin->tasks.in[task->state]);
    budget->tasks.in[task->state]--;
    task->origin->tasks.in[task->state]--;
    count_priority(task, -1);
    if (task->attempt) {
        budget->working_memory -= task->attempt->working_memory;
        task->attempt->working_memory = 0;
    }
}

void budget_add_task(struct budget *budget, struct task *task)
{
    budget->tasks.in[task->state]++;
    task->origin->tasks.in[task->state]++;
    count_priority(task, 1);
    if (task->attempt && is_working(task->state)) {
        task->attempt->working_memory = page_memory(task_page(task));
        budget->working_memory += task->attempt->working_memory;
    }
}

void budget_count_parsed(struct budget *budget, struct task *task, size_t memory)
{
    if (memory != task->parsed_memory)
        atomic_fetch_add(&budget->parsed_memory, memory - task->parsed_memory);
    task->parsed_memory = memory;
}

void budget_count_unsettled(struct budget *budget, struct task *task, uint64_t bytes)
{
    budget->unsettled_bytes += bytes - task->attempt->unsettled_bytes;
    task->attempt->unsettled_bytes = bytes;
}

size_t budget_working_tasks(const struct budget *budget)
{
    return tasks_between(&budget->tasks, TASK_PARSE, TASK_WRITE) - budget->tasks.in[TASK_CONFIRM];
}

size_t budget_lease_room(const struct budget *budget)
{
    size_t leased = tasks_between(&budget->tasks, TASK_LEASED, TASK_RETRY_WAIT);
    return budget->gathered_memory < MAX_UNCOMMITTED_MEMORY ? MAX_PREFETCHED - MIN(leased, MAX_PREFETCHED)
                                                            : 0;
}

bool budget_allows_request(const struct budget *budget)
{
    return budget_working_tasks(budget) < MAX_WORKING && budget->working_memory < MAX_WORKING_MEMORY &&
           budget->gathered_memory < MAX_UNCOMMITTED_MEMORY;
}

bool budget_allows_parse(const struct budget *budget)
{
    return atomic_load(&budget->parsed_memory) < MAX_PARSED_MEMORY;
}

bool budget_wants_commit(const struct budget *budget)
{
    return budget->gathered_memory >= COMMIT_AT_MEMORY;
}

bool budget_is_over_quota(const struct budget *budget)
{
    return budget->quota && budget->quota_used + budget->unsettled_bytes >= budget->quota;
}

bool budget_grant_parse_alone(struct budget *budget, const struct task *task)
{
    if (budget->parsed_alone || budget_wants_commit(budget) ||
        budget->committing_memory >= MAX_UNCOMMITTED_MEMORY)
        return false;
    /* glibc's arenas are per thread, so the next thread could not reuse what the last has freed. */
    if (budget->should_trim)
        malloc_trim(0);
    budget->should_trim = false;
    budget->parsed_alone = task;
    return task != NULL;
}

void budget_end_parse_alone(struct budget *budget, const struct task *task)
{
    if (budget->parsed_alone != task)
        return;
    budget->parsed_alone = NULL;
    budget->should_trim |= task->parsed_memory >= MAX_PARSED_MEMORY / 2;
}
