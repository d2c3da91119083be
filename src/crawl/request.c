/* From a task's turn to its session's judgement: send, and confirm what was read. */
#include "crawl/crawl_private.h"
#include "extract/extract.h"
#include "render/render.h"

static struct task *task_of_visit(struct visit *visit)
{
    return CONTAINER_OF(visit, struct attempt, visit)->task;
}

void task_queue(struct task *task, bool at_front)
{
    struct origin_queue *queue = task->origin->queue;
    task_enter(task, LEG_WAITING);
    (at_front ? list_prepend : list_append)(&queue->pages, &task->job.node);
    scheduler_wake(queue);
}

static void rendered(struct job *job)
{
    struct task *task = task_of(job);
    struct page *page = task_page(task);
    if (task->origin->session) /* the page's own requests belong to its answer */
        session_note_answer(task->origin->session, &task->attempt->visit);
    task_read_secrets(task);
    task_prepare_links(task, page->document.links.items, page->document.links.count);
    task_confirm(task);
}

void task_confirm(struct task *task)
{
    struct visit *visit = &task->attempt->visit;
    struct render_context *render_context = task->crawl->network.render_context;
    if (render_wants(render_context, &visit->page)) {
        struct render_params params = {.root = task->root,
                                       .depth = task->entry.discovery.depth,
                                       .has_copy = entry_is_current(&task->entry)};
        render_page(render_context, &visit->page, &params, &task->job, rendered);
    } else if (network_stops_at(&task->crawl->network, &visit->page.call) && !page_succeeded(&visit->page)) {
        task_enter(task, LEG_HELD);
    } else if (task->origin->session) {
        task_enter(task, LEG_HELD);
        session_confirm(task->origin->session, visit);
    } else {
        task_settled(visit, VISIT_CONFIRMED);
    }
}

/* Without credentials this only serves to tell the user. A login page is never large. */
static void look_for_login_form(struct page *page)
{
    if (page->content->path)
        return;
    page->login = session_login_settings(NULL);
    page->wants |= EXTRACT_FORMS;
}

static void answered(struct call *call)
{
    struct page *page = page_arrived(call);
    struct visit *visit = CONTAINER_OF(page, struct visit, page);
    struct task *task = task_of_visit(visit);
    if (task->origin->session)
        session_note_answer(task->origin->session, visit);
    else if (task->role == ROLE_START)
        look_for_login_form(page);
    task->attempt->quota_awaited = page_succeeded(page) ? call->response.body.size : 0;
    task->crawl->quota_awaited += task->attempt->quota_awaited;
    task_enter(task, LEG_WORKING);
    task_read(task);
}

/* Only a copy that every sink has may be kept for a 304. */
static void add_conditions(struct task *task)
{
    const struct crawl *crawl = task->crawl;
    const struct stored_version *copy = &task->entry.version;
    header_list *headers = &task_page(task)->call.request.headers;
    *headers = (header_list){task->attempt->conditions, 0, COUNT_OF(task->attempt->conditions)};
    if (!entry_is_current(&task->entry) || (crawl->formats & ~copy->formats) || task->lacks_file ||
        copy->file_owner || crawl->settings->network.no_conditional)
        return;
    /* Members often get more than strangers, under the same date. */
    if (copy->is_anonymous && crawl->settings->has_credentials)
        return;
    /* A page that is served unchanged may still show something new. */
    if (crawl->network.render_context && str_find_nocase(copy->content_type, S("html")) != STR_NONE)
        return;
    if (copy->etag.len)
        headers->items[headers->count++] = (struct header){S("If-None-Match"), copy->etag};
    if (copy->last_modified.len)
        headers->items[headers->count++] = (struct header){S("If-Modified-Since"), copy->last_modified};
}

static void send_request(struct task *task)
{
    struct crawl *crawl = task->crawl;
    struct origin *origin = task->origin;
    struct visit *visit = &task->attempt->visit;
    struct page *page = &visit->page;
    page->call.request.url = task->entry.url;
    add_conditions(task);
    page->call.jar = sessions_jar(crawl->sessions, &task->entry.url);
    page->call.origin_crawled = origin->has_pages;
    page->call.public_only = task->entry.discovery.from_public;
    page->call.done = answered;
    page->queue = origin->queue;
    page->is_sitemap = task->role == ROLE_SITEMAP;
    page->wants = (task->wants_fingerprint ? EXTRACT_FINGERPRINT : 0) |
                  (crawl->settings->has_credentials ? EXTRACT_LABELS : 0) |
                  (crawl->formats & FORMAT_WARC ? EXTRACT_HEAD : 0) |
                  (crawl->formats & (FORMAT_JSONL | FORMAT_SOIF) ? EXTRACT_TEXT : 0);
    visit->is_page = task->role == ROLE_START || task->role == ROLE_PAGE;
    if (origin->session)
        session_begin_visit(origin->session, visit);
    task_enter(task, LEG_SENT);
    page_send(page, &crawl->network);
}

/* Traps are judged at the last moment, when the most is known of the pages before. */
static bool is_cut_off(struct task *task)
{
    if (!task->crawl->traps || task->is_trap_judged)
        return false;
    struct trap_verdict verdict = traps_judge(task->crawl->traps, &task->entry);
    task->wants_fingerprint = verdict.wants_fingerprint;
    task->is_trap_judged = verdict.reason.len == 0;
    if (verdict.reason.len)
        task_conclude(task, STATE_SKIPPED, verdict.reason);
    return verdict.reason.len > 0;
}

static bool is_over_quota(struct task *task)
{
    uint64_t quota = task->crawl->settings->network.quota;
    if (!quota || task->crawl->quota_used + task->crawl->quota_awaited < quota)
        return false;
    if (entry_is_current(&task->entry))
        task_finish(task); /* not having looked is no reason to withdraw a page */
    else
        task_conclude(task, STATE_SKIPPED, S("the quota is used up; a larger --quota would fetch it"));
    return true;
}

bool task_send_next(struct origin_queue *queue)
{
    struct task *task = CONTAINER_OF(queue->pages.first, struct task, job.node);
    struct attempt *attempt = task_attempt(task);
    if (task->origin->session && !session_admits(task->origin->session, &attempt->visit))
        return false;
    list_shift(&queue->pages);
    if (!is_over_quota(task) && !task_postpone(task) && !is_cut_off(task))
        send_request(task);
    return true;
}
