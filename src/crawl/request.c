/* From a task's turn to its session's judgement: send, read, confirm. */
#include "crawl/crawl_private.h"
#include "crawl/render.h"
#include "extract/extract.h"

static struct task *task_of_visit(struct visit *visit)
{
    return CONTAINER_OF(visit, struct attempt, visit)->task;
}

void task_queue(struct task *task, bool at_front)
{
    struct lane *lane = task->origin->lane;
    task_enter(task, LEG_WAITING);
    (at_front ? list_prepend : list_append)(&lane->pages, &task->job.node);
    scheduler_wake(lane);
}

static void read_rest(struct job *job)
{
    struct task *task = task_of(job);
    struct page *page = task_page(task);
    page_parse(page, &task->crawl->network);
    if (page_succeeded(page))
        task_prepare_links(task, page->document.links.items, page->document.links.count);
}

static void confirm(struct job *job);

static void rendered(struct job *job)
{
    struct task *task = task_of(job);
    struct page *page = task_page(task);
    if (task->origin->session) /* the page's own requests belong to its answer */
        session_note_answer(task->origin->session, &task->attempt->visit);
    task_prepare_links(task, page->document.links.items, page->document.links.count);
    confirm(job);
}

static void confirm(struct job *job)
{
    struct task *task = task_of(job);
    struct visit *visit = &task->attempt->visit;
    struct studio *studio = task->crawl->network.studio;
    if (studio_wants(studio, &visit->page)) {
        struct commission commission = {
            .root = task->root, .depth = task->entry.claim.depth, .has_copy = entry_is_current(&task->entry)};
        studio_render(studio, &visit->page, &commission, job, rendered);
    } else if (network_stops_at(&task->crawl->network, &visit->page.call) && !page_succeeded(&visit->page)) {
        task_enter(task, LEG_HELD);
    } else if (task->origin->session) {
        task_enter(task, LEG_HELD);
        session_confirm(task->origin->session, visit);
    } else {
        task_settled(visit, VISIT_CONFIRMED);
    }
}

/* Spooled pages are parsed one at a time, since each may take all the memory that is meant for pages. */
void task_pass_large_turn(struct task *task)
{
    struct crawl *crawl = task->crawl;
    if (crawl->large_task != task)
        return;
    struct list_node *next = network_is_stopping(&crawl->network) ? NULL : list_shift(&crawl->large_waiting);
    crawl->large_task = next ? CONTAINER_OF(next, struct task, job.node) : NULL;
    if (next)
        pool_submit(crawl->network.pool, &crawl->large_task->job, read_rest, confirm);
}

static void read_answer(struct job *job)
{
    struct task *task = task_of(job);
    page_decode(task_page(task), &task->crawl->network);
    task->attempt->is_large = page_is_large(task_page(task));
    if (!task->attempt->is_large)
        read_rest(job);
}

static void answer_read(struct job *job)
{
    struct task *task = task_of(job);
    struct crawl *crawl = task->crawl;
    if (!task->attempt->is_large) {
        confirm(job);
    } else if (crawl->large_task) {
        list_append(&crawl->large_waiting, &job->node);
    } else {
        crawl->large_task = task;
        pool_submit(crawl->network.pool, job, read_rest, confirm);
    }
}

static void answered(struct call *call)
{
    struct page *page = page_arrived(call);
    struct visit *visit = CONTAINER_OF(page, struct visit, page);
    struct task *task = task_of_visit(visit);
    if (task->origin->session)
        session_note_answer(task->origin->session, visit);
    task_enter(task, LEG_WORKING);
    if (call->response.body.size) {
        pool_submit(task->crawl->network.pool, &task->job, read_answer, answer_read);
    } else {
        read_answer(&task->job); /* there is too little to be worth a trip to the pool */
        confirm(&task->job);
    }
}

/* Only a copy that every sink has may be kept for a 304. */
static void add_conditions(struct task *task)
{
    const struct crawl *crawl = task->crawl;
    const struct copy *copy = &task->entry.copy;
    header_list *headers = &task_page(task)->call.request.headers;
    *headers = (header_list){task->attempt->conditions, 0, COUNT_OF(task->attempt->conditions)};
    if (!entry_is_current(&task->entry) || (crawl->formats & ~copy->formats) || task->lacks_file ||
        copy->holder || crawl->settings->network.no_conditional)
        return;
    /* A page that is served unchanged may still show something new. */
    if (crawl->network.studio && str_find_nocase(copy->content_type, S("html")) != STR_NONE)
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
    page->call.public_only = task->entry.claim.from_public;
    page->call.done = answered;
    page->lane = origin->lane;
    page->is_sitemap = task->role == ROLE_SITEMAP;
    page->wants = (task->wants_print ? EXTRACT_PRINT : 0) |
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
    task->wants_print = verdict.wants_print;
    task->is_trap_judged = verdict.reason.len == 0;
    if (verdict.reason.len)
        task_conclude(task, STATE_SKIPPED, verdict.reason);
    return verdict.reason.len > 0;
}

static bool is_over_quota(struct task *task)
{
    uint64_t quota = task->crawl->settings->network.quota;
    if (!quota || task->crawl->quota_used < quota)
        return false;
    if (entry_is_current(&task->entry))
        task_finish(task); /* not having looked is no reason to withdraw a page */
    else
        task_conclude(task, STATE_SKIPPED, S("the quota is used up; a larger --quota would fetch it"));
    return true;
}

bool task_send_next(struct lane *lane)
{
    struct task *task = CONTAINER_OF(lane->pages.first, struct task, job.node);
    struct attempt *attempt = task_attempt(task);
    if (task->origin->session && !session_admits(task->origin->session, &attempt->visit))
        return false;
    list_shift(&lane->pages);
    if (!is_over_quota(task) && !is_cut_off(task))
        send_request(task);
    return true;
}
