/* A task's memory, and the counts that bound how many there are. */
#include "crawl/crawl_private.h"

struct task *task_new(struct crawl *crawl, const struct entry *entry)
{
    struct task *task = mem_alloc(sizeof *task);
    *task = (struct task){.crawl = crawl};
    task->entry = entry_copy(&task->arena, entry);
    return task;
}

void task_enlist(struct task *task, struct origin *origin)
{
    task->origin = origin;
    task->leg = LEG_WAITING;
    origin->tasks[task->leg]++;
    task->crawl->tasks[task->leg]++;
    list_append(&task->crawl->all_tasks, &task->among_all);
}

static void leave_leg(struct task *task)
{
    task->origin->tasks[task->leg]--;
    task->crawl->tasks[task->leg]--;
}

static void recount_memory(struct task *task)
{
    struct attempt *attempt = task->attempt;
    task->crawl->working_memory -= attempt->memory;
    attempt->memory = task->leg == LEG_WORKING ? page_memory(&attempt->visit.page) : 0;
    task->crawl->working_memory += attempt->memory;
}

void task_enter(struct task *task, enum leg leg)
{
    bool makes_room = task->leg == LEG_WAITING || task->leg == LEG_RESTING;
    leave_leg(task);
    task->leg = leg;
    task->origin->tasks[leg]++;
    task->crawl->tasks[leg]++;
    if (task->attempt)
        recount_memory(task);
    if (makes_room)
        refill_check(task->origin);
    scheduler_request_turn(&task->crawl->network.scheduler);
}

struct attempt *task_attempt(struct task *task)
{
    if (!task->attempt) {
        task->attempt = mem_alloc(sizeof *task->attempt);
        *task->attempt = (struct attempt){.task = task};
    }
    return task->attempt;
}

void task_end_attempt(struct task *task)
{
    struct attempt *attempt = task->attempt;
    if (!attempt)
        return;
    task->crawl->working_memory -= attempt->memory;
    page_release(&attempt->visit.page);
    buf_release(&attempt->outlinks.list);
    free(attempt->failure);
    free(attempt);
    task->attempt = NULL;
}

void task_free(struct task *task)
{
    leave_leg(task);
    list_remove(&task->crawl->all_tasks, &task->among_all);
    task_end_attempt(task);
    task_count_read_memory(task, 0);
    if (task->pending_write)
        output_discard(task->pending_write);
    arena_release(&task->arena);
    free(task);
}
