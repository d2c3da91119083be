/* A task's last steps: output is prepared in the pool and synced in a batch before the task completes. */
#include "crawl/crawl_private.h"
#include "render/render.h"
#include "request/secrets/capture.h"

enum {
    MEMORY_TO_COMMIT = 4 << 20,
    MAX_MEMORY = 12 << 20,
};

/* On any thread. The mirror's file and the list must agree, so a file that is kept keeps its list. */
static void pack_links(struct task *task)
{
    struct attempt *attempt = task->attempt;
    struct outlinks *out = &attempt->outlinks;
    bool keeps_file = (task->entry.version.formats & FORMAT_MIRROR) && !(attempt->formats & FORMAT_MIRROR);
    if (task->entry.state == STATE_REDIRECT)
        task->entry.redirect = out->count ? out->items[0].id : 0;
    else if (task->entry.state != STATE_STORED || keeps_file || !page_succeeded(task_page(task)))
        return;
    outlinks_pack(out);
    task->entry.links = arena_str(&task->arena, buf_str(&out->list));
    buf_release(&out->list);
}

static void prepare_output(struct job *job)
{
    struct task *task = task_of(job);
    struct attempt *attempt = task->attempt;
    struct page *page = task_page(task);
    struct capture capture = {
        .entry = &task->entry,
        .previous = &attempt->previous,
        .formats = attempt->formats,
        .request = &page->call.request,
        .response = &page->call.response,
        .content = page->content,
        .served = page->served.size && !page->render_job ? &page->served : NULL,
        .document = page->is_parsed ? &page->document : NULL,
        .targets = attempt->outlinks.targets,
    };
    struct masked_capture masked = {0};
    struct error error;
    render_job_add_to_capture(page->render_job, &capture);
    pack_links(task);
    if (!capture_mask(&capture, page, &task->crawl->network, &masked, &error) ||
        !output_prepare(task->crawl->output, &capture, &task->pending_write, &error))
        attempt->failure = error_copy(&error);
    masked_capture_release(&masked);
    if (!page->render_job) /* the network thread has better things to do than to free it */
        page_release(page);
}

static void output_prepared(struct job *job)
{
    struct task *task = task_of(job);
    if (task->attempt->failure) {
        network_stop(&task->crawl->network, task->attempt->failure);
        task_enter(task, LEG_HELD);
    } else {
        task_finish(task);
    }
}

void task_write(struct task *task)
{
    struct crawl *crawl = task->crawl;
    crawl->pages++;
    if (task->attempt->formats & FORMAT_WARC)
        render_job_prepare_archive(task_page(task)->render_job);
    if (task->attempt->formats || (crawl->formats & FORMAT_WARC && task->attempt->is_captured)) {
        pool_submit(crawl->network.pool, &task->job, prepare_output, output_prepared);
    } else {
        pack_links(task);
        task_finish(task);
    }
}

static void remember_fate(struct seen_cache *seen, const struct entry *entry)
{
    struct cached_url *slot = seen_get(seen, seen_key(seen, &entry->url));
    if (slot) {
        seen_set_target(slot, entry->state, PENDING_NONE, entry->version.formats, entry->version.suffix);
        slot->is_settled = true;
        slot->is_action |= entry_ends_session(entry);
    }
}

void task_finish(struct task *task)
{
    struct crawl *crawl = task->crawl;
    struct commit_group *batch = &crawl->committer.gathering;
    if (task->entry.pending == PENDING_FETCH) {
        remember_fate(&crawl->seen, &task->entry);
        crawl->latest_url.len = 0;
        buf_add(&crawl->latest_url, task->entry.url.href);
    }
    task_pass_turn(task);
    task_end_attempt(task);
    task_enter(task, LEG_FINISHED);
    list_append(&batch->tasks, &task->job.node);
    task_count_read_memory(task, output_pending_write_size(task->pending_write));
    batch->memory += sizeof *task + task->arena.size + task->read_memory;
}

static struct crawl *crawl_of(struct job *job)
{
    return CONTAINER_OF(job, struct crawl, committer.job);
}

static void sync_output(struct job *job)
{
    struct committer *committer = &crawl_of(job)->committer;
    VEC(struct pending_write *) pending_writes = {0};
    LIST_EACH (node, &committer->committing.tasks) {
        struct task *task = CONTAINER_OF(node, struct task, job.node);
        VEC_PUSH(&pending_writes, task->pending_write);
        task->pending_write = NULL;
    }
    committer->mark.len = 0;
    output_commit(crawl_of(job)->output, pending_writes.items, pending_writes.count, &committer->mark,
                  &committer->error);
    VEC_RELEASE(&pending_writes);
}

static void committed(struct job *job)
{
    struct committer *committer = &crawl_of(job)->committer;
    for (struct list_node *node; (node = list_shift(&committer->committing.tasks));)
        task_free(CONTAINER_OF(node, struct task, job.node));
    committer->committing.memory = 0;
    committer->is_busy = false;
}

/* What has been learned along the way lasts together with the pages that taught it. */
static void note_lessons(struct crawl *crawl)
{
    struct buf note = {0};
    if (sessions_save(crawl->sessions, &note)) {
        batcher_write_metadata(&crawl->batcher, META_LOGINS, buf_str(&note));
        if (crawl->cluster)
            batcher_publish(&crawl->batcher,
                            (struct message){.topic = S(META_LOGINS), .body = buf_str(&note)});
    }
    if (crawl->traps && traps_cut_count(crawl->traps) != crawl->committer.trap_cuts_saved) {
        crawl->committer.trap_cuts_saved = traps_cut_count(crawl->traps);
        note.len = 0;
        traps_save_cuts(crawl->traps, &note);
        batcher_write_metadata(&crawl->batcher, META_TRAPS, buf_str(&note));
    }
    if (crawl->roots.moves.len != crawl->committer.moves_saved) {
        crawl->committer.moves_saved = crawl->roots.moves.len;
        batcher_write_metadata(&crawl->batcher, META_MOVES, buf_str(&crawl->roots.moves));
    }
    if (crawl->settings->network.quota) {
        note.len = 0;
        buf_add_u64(&note, crawl->quota_used);
        batcher_write_metadata(&crawl->batcher, META_QUOTA, buf_str(&note));
    }
    buf_release(&note);
}

static void output_synced(struct job *job)
{
    struct crawl *crawl = crawl_of(job);
    struct committer *committer = &crawl->committer;
    struct batcher *batcher = &crawl->batcher;
    committer->has_failed = committer->error.fault != FAULT_NONE;
    if (committer->has_failed) {
        network_stop(&crawl->network, &committer->error);
        scheduler_request_turn(&crawl->network.scheduler);
        return;
    }
    LIST_EACH (node, &committer->committing.tasks)
        BATCH_ADD(&batcher->next, completions, &CONTAINER_OF(node, struct task, job.node)->entry);
    batcher_write_own_metadata(batcher, META_CHECKPOINT, buf_str(&committer->mark));
    note_lessons(crawl);
    batcher->next.commits = true;
    batcher_wait(batcher, job, committed);
}

void committer_take_turn(struct crawl *crawl, bool is_urgent)
{
    struct committer *committer = &crawl->committer;
    bool is_due = is_urgent || committer->is_due || committer->gathering.memory >= MEMORY_TO_COMMIT;
    if (committer->is_busy || !committer->gathering.tasks.count || !is_due || crawl->batcher.has_failed)
        return;
    committer->is_busy = true;
    committer->is_due = false;
    committer->committing = committer->gathering;
    committer->gathering = (struct commit_group){0};
    pool_submit(committer->thread, &committer->job, sync_output, output_synced);
}

bool committer_has_room(const struct committer *committer)
{
    return committer->gathering.memory < MAX_MEMORY;
}

bool committer_is_light(const struct committer *committer)
{
    return committer->gathering.memory < MEMORY_TO_COMMIT && committer->committing.memory < MAX_MEMORY;
}

bool committer_is_idle(const struct committer *committer)
{
    return !committer->is_busy && !committer->gathering.tasks.count;
}
