/* A task's last steps: output is prepared in the pool and synced in a batch before the task completes. */
#include "crawl/crawl_private.h"
#include "crawl/render/render.h"
#include "crawl/secrets/capture.h"

enum {
    MEMORY_TO_COMMIT = 4 << 20,
    MOST_MEMORY = 12 << 20,
};

/* On any thread. The mirror's file and the list must agree, so a file that is kept keeps its list. */
static void pack_links(struct task *task)
{
    struct attempt *attempt = task->attempt;
    struct outlinks *out = &attempt->outlinks;
    bool keeps_file = (task->entry.copy.formats & FORMAT_MIRROR) && !(attempt->formats & FORMAT_MIRROR);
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
        .served = page->served.size && !page->rendition ? &page->served : NULL,
        .document = page->is_parsed ? &page->document : NULL,
        .targets = attempt->outlinks.targets,
    };
    struct masked_capture masked = {0};
    struct error error;
    rendition_add_to_capture(page->rendition, &capture);
    pack_links(task);
    if (!capture_mask(&capture, page, &task->crawl->network, &masked, &error) ||
        !output_prepare(task->crawl->output, &capture, &task->parcel, &error))
        attempt->failure = error_copy(&error);
    masked_capture_release(&masked);
    if (!page->rendition) /* the network thread has better things to do than to free it */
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
        rendition_prepare_archive(task_page(task)->rendition);
    if (task->attempt->formats || (crawl->formats & FORMAT_WARC && task->attempt->is_captured)) {
        pool_submit(crawl->network.pool, &task->job, prepare_output, output_prepared);
    } else {
        pack_links(task);
        task_finish(task);
    }
}

static void remember_fate(struct known *known, const struct entry *entry)
{
    struct cached_url *slot = known_get(known, known_key(known, &entry->url));
    if (slot) {
        known_set_fate(slot, entry->state, DUTY_NONE, entry->copy.formats, entry->copy.suffix);
        slot->is_settled = true;
        slot->is_action |= entry_ends_session(entry);
    }
}

void task_finish(struct task *task)
{
    struct crawl *crawl = task->crawl;
    struct batch *batch = &crawl->committer.gathering;
    if (task->entry.duty == DUTY_FETCH) {
        remember_fate(&crawl->known, &task->entry);
        crawl->latest_url.len = 0;
        buf_add(&crawl->latest_url, task->entry.url.href);
    }
    task_pass_turn(task);
    task_end_attempt(task);
    task_enter(task, LEG_FINISHED);
    list_append(&batch->tasks, &task->job.node);
    task_count_read_memory(task, output_parcel_size(task->parcel));
    batch->memory += sizeof *task + task->arena.size + task->read_memory;
}

static struct crawl *crawl_of(struct job *job)
{
    return CONTAINER_OF(job, struct crawl, committer.job);
}

static void sync_output(struct job *job)
{
    struct committer *committer = &crawl_of(job)->committer;
    VEC(struct parcel *) parcels = {0};
    LIST_EACH (node, &committer->committing.tasks) {
        struct task *task = CONTAINER_OF(node, struct task, job.node);
        VEC_PUSH(&parcels, task->parcel);
        task->parcel = NULL;
    }
    committer->mark.len = 0;
    output_commit(crawl_of(job)->output, parcels.items, parcels.count, &committer->mark, &committer->error);
    VEC_RELEASE(&parcels);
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
        store_note(&crawl->store, NOTE_LOGINS, buf_str(&note));
        if (crawl->cluster)
            store_tell(&crawl->store, (struct news){.topic = S(NOTE_LOGINS), .body = buf_str(&note)});
    }
    if (crawl->traps && traps_cut_count(crawl->traps) != crawl->committer.trap_cuts_saved) {
        crawl->committer.trap_cuts_saved = traps_cut_count(crawl->traps);
        note.len = 0;
        traps_save_cuts(crawl->traps, &note);
        store_note(&crawl->store, NOTE_TRAPS, buf_str(&note));
    }
    if (crawl->roots.moves.len != crawl->committer.moves_saved) {
        crawl->committer.moves_saved = crawl->roots.moves.len;
        store_note(&crawl->store, NOTE_MOVES, buf_str(&crawl->roots.moves));
    }
    if (crawl->settings->network.quota) {
        note.len = 0;
        buf_add_u64(&note, crawl->quota_used);
        store_note(&crawl->store, NOTE_QUOTA, buf_str(&note));
    }
    buf_release(&note);
}

static void output_synced(struct job *job)
{
    struct crawl *crawl = crawl_of(job);
    struct committer *committer = &crawl->committer;
    struct store *store = &crawl->store;
    committer->has_failed = committer->error.fault != FAULT_NONE;
    if (committer->has_failed) {
        network_stop(&crawl->network, &committer->error);
        scheduler_request_turn(&crawl->network.scheduler);
        return;
    }
    LIST_EACH (node, &committer->committing.tasks)
        ROUND_ADD(&store->next, completions, &CONTAINER_OF(node, struct task, job.node)->entry);
    store_own_note(store, NOTE_MARK, buf_str(&committer->mark));
    note_lessons(crawl);
    store->next.commits = true;
    store_wait(store, job, committed);
}

void committer_take_turn(struct crawl *crawl, bool is_urgent)
{
    struct committer *committer = &crawl->committer;
    bool is_due = is_urgent || committer->is_due || committer->gathering.memory >= MEMORY_TO_COMMIT;
    if (committer->is_busy || !committer->gathering.tasks.count || !is_due || crawl->store.has_failed)
        return;
    committer->is_busy = true;
    committer->is_due = false;
    committer->committing = committer->gathering;
    committer->gathering = (struct batch){0};
    pool_submit(committer->thread, &committer->job, sync_output, output_synced);
}

bool committer_has_room(const struct committer *committer)
{
    return committer->gathering.memory < MOST_MEMORY;
}

bool committer_is_light(const struct committer *committer)
{
    return committer->gathering.memory < MEMORY_TO_COMMIT && committer->committing.memory < MOST_MEMORY;
}

bool committer_is_idle(const struct committer *committer)
{
    return !committer->is_busy && !committer->gathering.tasks.count;
}
