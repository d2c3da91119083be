#include "crawl/commit.h"

#include <assert.h>

#include "render/render.h"
#include "request/replayable.h"
#include "request/secrets/capture.h"

/* A failure that leaves the copy in place must not hide it in a replay either. */
static bool changes_nothing(const struct task *task)
{
    const struct entry *entry = &task->entry;
    if (entry->state == STATE_STORED)
        return false;
    return entry_is_current(entry) ||
           (entry->status == task->last_status && entry->redirect == task->last_redirect);
}

void committer_prepare_output(const struct committer *committer, struct task *task)
{
    struct attempt *attempt = task->attempt;
    struct page *page = task_page(task);
    struct request sent = page->call.request;
    sent.url = url_without_route(&page->arena, &sent.url);
    struct capture capture = {
        .entry = &task->entry,
        .previous = &attempt->previous,
        .formats = attempt->formats,
        .request = &sent,
        .changes_nothing = changes_nothing(task),
        .response = &page->call.response,
        .content = page->content,
        .served = page->served.size && !page->is_rendered ? &page->served : NULL,
        .document = page->is_parsed ? &page->document : NULL,
        .targets = attempt->outlinks.targets,
    };
    struct masked_capture masked = {0};
    struct decoded_responses decoded = {0};
    bool is_archived = committer->network->settings->output.formats & FORMAT_WARC;
    struct error error;
    render_job_add_to_capture(attempt->render_job, &capture);
    if (!capture_mask(&capture, page, committer->network, &masked, &error) ||
        (is_archived && !capture_make_replayable(&capture, committer->network->spool, &decoded, &error)) ||
        !output_prepare(committer->output, &capture, &task->pending_write, &error))
        attempt->failure = error_copy(&error);
    decoded_responses_release(&decoded);
    masked_capture_release(&masked);
    page_release(page); /* here, to spare the network thread */
}

void committer_add(struct committer *committer, struct task *task)
{
    assert(!task->attempt);
    const struct entry *entry = &task->entry;
    if (task->is_copied_page && entry->version.file_owner && !entry_is_current(entry))
        output_prepare_withdrawal(committer->output, entry, &task->pending_write);
    list_append(&committer->gathering, &task->job.node);
    budget_count_parsed(committer->budget, task, output_pending_write_size(task->pending_write));
    committer->budget->gathered_memory += sizeof *task + task->arena.size + task->parsed_memory;
}

static struct committer *committer_of(struct job *job)
{
    return CONTAINER_OF(job, struct committer, job);
}

static void sync_output(struct job *job)
{
    struct committer *committer = committer_of(job);
    VEC(struct pending_write *) writes = {0};
    LIST_EACH (node, &committer->committing) {
        VEC_PUSH(&writes, task_at(node)->pending_write);
        task_at(node)->pending_write = NULL;
    }
    committer->checkpoint.len = 0;
    output_commit(committer->output, writes.items, writes.count, &committer->checkpoint, &committer->error);
    VEC_RELEASE(&writes);
}

static void state_committed(struct job *job)
{
    struct committer *committer = committer_of(job);
    for (struct list_node *node; (node = list_shift(&committer->committing));)
        committer->committed(task_at(node));
    committer->budget->committing_memory = 0;
}

static void output_synced(struct job *job)
{
    struct committer *committer = committer_of(job);
    struct batcher *batcher = committer->batcher;
    if (committer->error.fault) {
        network_stop(committer->network, &committer->error);
        scheduler_request_poll(&committer->network->scheduler);
        return;
    }
    LIST_EACH (node, &committer->committing) {
        BATCH_ADD(&batcher->next, completions, &task_at(node)->entry);
        if (committer->accounts.len && task_at(node)->entry.state == STATE_STORED) {
            batcher_write_metadata(batcher, META_ACCOUNTS, committer->accounts);
            committer->accounts.len = 0;
        }
    }
    batcher_write_own_metadata(batcher, META_CHECKPOINT, buf_str(&committer->checkpoint));
    learned_save(committer->learned);
    batcher->next.commits = true;
    batcher_wait(batcher, job, state_committed);
}

void committer_poll(struct committer *committer)
{
    struct budget *budget = committer->budget;
    if (committer->committing.count || !committer->gathering.count || committer->batcher->has_failed ||
        !(committer->is_due || budget_wants_commit(budget)))
        return;
    committer->is_due = false;
    committer->committing = list_take(&committer->gathering);
    budget->committing_memory = budget->gathered_memory;
    budget->gathered_memory = 0;
    pool_submit(committer->thread, &committer->job, sync_output, output_synced);
}

bool committer_is_done(const struct committer *committer)
{
    if (pool_load(committer->thread))
        return false;
    return committer->error.fault || committer->batcher->has_failed ||
           (!committer->committing.count && !committer->gathering.count);
}

void committer_release(struct committer *committer)
{
    pool_free(committer->thread);
    buf_release(&committer->checkpoint);
}
