/*
 * Reads answers in bounded memory. Most are read side by side. One that is large, or comes while memory is
 * short, waits for a turn that one task has at a time, since it may take all the memory meant for pages.
 */
#include <malloc.h>

#include "crawl/crawl_private.h"
#include "request/secrets/capture.h"

enum {
    MAX_MEMORY = 40 << 20,    /* of what has been read and is not yet committed */
    SLIGHT_PAGE = 128 * 1024, /* it need not keep the turn */
};

void task_read_secrets(struct task *task)
{
    const struct settings *settings = task->crawl->settings;
    secrets_read_page(task_page(task), settings,
                      task->role == ROLE_START && settings->scope.roots.count == 1);
    page_mask_text(task_page(task), settings);
}

static void parse(struct task *task, bool is_memory_limited)
{
    struct page *page = task_page(task);
    page->is_memory_limited = is_memory_limited;
    page_parse(page, &task->crawl->network);
    page->is_memory_limited = false;
    task->attempt->needs_turn = is_memory_limited && page->document.has_too_many_links;
    if (task->attempt->needs_turn) {
        page_forget_document(page);
        return;
    }
    task_read_secrets(task);
    if (page_succeeded(page))
        task_prepare_links(task, page->document.links.items, page->document.links.count);
    task_count_read_memory(task, page_memory(page));
}

static void decode(struct task *task)
{
    struct page *page = task_page(task);
    if (page->content == &page->call.response.body)
        page_decode(page, &task->crawl->network);
}

static void read_modestly(struct job *job)
{
    struct task *task = task_of(job);
    struct page *page = task_page(task);
    bool has_room = atomic_load(&task->crawl->reading.memory) < MAX_MEMORY;
    /* A spooled body that is decoded or not to be parsed takes time, and next to no memory. */
    if (has_room || page->content->path)
        decode(task);
    task->attempt->needs_turn = page_is_large(page) || (!has_room && !page->content->path);
    if (!task->attempt->needs_turn)
        parse(task, true);
    if (task->attempt->needs_turn)
        task_count_read_memory(task, page->own_content.memory.capacity);
}

static void read_fully(struct job *job)
{
    decode(task_of(job));
    parse(task_of(job), false);
}

static void read_in_turn(struct job *job)
{
    struct task *task = task_of(job);
    if (task->read_memory <= SLIGHT_PAGE)
        task_pass_turn(task);
    else
        task->attempt->visit.blocks_others = true;
    task_confirm(task);
}

static void read_or_put_off(struct job *job)
{
    struct task *task = task_of(job);
    if (task->attempt->needs_turn) {
        list_append(&task->crawl->reading.waiting, &job->node);
        scheduler_request_turn(&task->crawl->network.scheduler);
    } else {
        task_confirm(task);
    }
}

void task_read(struct task *task)
{
    if (task_page(task)->call.response.body.size) {
        pool_submit(task->crawl->network.pool, &task->job, read_modestly, read_or_put_off);
    } else {
        read_fully(&task->job); /* there is too little to be worth a trip to the pool */
        task_confirm(task);
    }
}

void task_count_read_memory(struct task *task, size_t memory)
{
    if (memory != task->read_memory)
        atomic_fetch_add(&task->crawl->reading.memory, memory - task->read_memory);
    task->read_memory = memory;
}

void task_pass_turn(struct task *task)
{
    struct reading *reading = &task->crawl->reading;
    if (reading->turn != task)
        return;
    reading->turn = NULL;
    reading->has_much_to_return |= task->read_memory >= MAX_MEMORY / 2;
}

void reading_take_turn(struct crawl *crawl)
{
    struct reading *reading = &crawl->reading;
    if (reading->turn || !committer_is_light(&crawl->committer))
        return;
    /* What one thread has freed is of no use to the next. */
    if (reading->has_much_to_return)
        malloc_trim(0);
    reading->has_much_to_return = false;
    if (reading->waiting.first) {
        reading->turn = CONTAINER_OF(list_shift(&reading->waiting), struct task, job.node);
        pool_submit(crawl->network.pool, &reading->turn->job, read_fully, read_in_turn);
    }
}
