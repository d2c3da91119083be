/*
 * A URL's way. Each state has a function, which runs when a task enters it. That function either returns the
 * next state, or starts some work and returns WAIT; the work's callback then calls run().
 */
#include "crawl/pipeline.h"

#include <assert.h>

#include "base/log.h"
#include "crawl/own_content.h"
#include "crawl/trial.h"
#include "model/watermarks.h"
#include "request/outage.h"
#include "request/rendered_sites.h"
#include "request/retry.h"

#define WAIT TASK_STATE_COUNT

enum {
    MAX_LOGGED_PER_STATE = 10
};

static void run(struct task *task, enum task_state state);

static void begin_attempt(struct task *task)
{
    if (!task->attempt) {
        task->attempt = mem_alloc(sizeof *task->attempt);
        *task->attempt = (struct attempt){.task = task};
    }
}

static void forget_response(struct pipeline *pipeline, struct task *task)
{
    struct attempt *attempt = task->attempt;
    budget_end_parse_alone(pipeline->budget, task);
    budget_count_parsed(pipeline->budget, task, 0);
    page_release(task_page(task));
    render_job_free(attempt->render_job);
    buf_release(&attempt->outlinks.list);
    arena_release(&attempt->outlinks.labels);
    attempt->render_job = NULL;
    attempt->outlinks = (struct outlinks){0};
    attempt->wording = (struct wording){0};
    attempt->is_missing = false;
    attempt->visit.blocks_others = attempt->is_captured = false;
}

static void end_attempt(struct pipeline *pipeline, struct task *task)
{
    if (!task->attempt)
        return;
    forget_response(pipeline, task);
    free(task->attempt->failure);
    free(task->attempt);
    task->attempt = NULL;
}

/* --- Admission. --- */

static enum task_state leased(struct pipeline *pipeline, struct task *task)
{
    if (network_is_stopping(pipeline->network))
        return TASK_STOPPED;
    return task->entry.pending == PENDING_RELINK ? TASK_RELINK : TASK_ADMIT;
}

static enum task_state admit(struct pipeline *pipeline, struct task *task)
{
    switch (admission_check(pipeline->admission, &task->ticket)) {
    case ADMISSION_NEEDS_ORIGIN:
        return TASK_WAIT_ORIGIN;
    case ADMISSION_NEEDS_FILTER:
        return TASK_WAIT_FILTER;
    case ADMISSION_NEEDS_LIMIT:
        return TASK_WAIT_LIMIT;
    case ADMISSION_REFUSED:
        if (task->ticket.verdict.reason.code == REASON_ROBOTS &&
            quarantine_examine(&pipeline->quarantine, task) == QUARANTINE_WAITS)
            return TASK_QUARANTINE;
        if (task->entry.discovery.role == ROLE_START)
            log_error("%s is not fetched: %.*s", task->entry.url.href.ptr,
                      STR_ARG(task->ticket.verdict.reason.text));
        return outcome_conclude(&pipeline->outcomes, task, STATE_SKIPPED, task->ticket.verdict.reason);
    case ADMISSION_FAILED:
        return outcome_conclude(&pipeline->outcomes, task, STATE_FAILED, task->origin->failure);
    case ADMISSION_GRANTED:
        break;
    }
    return TASK_QUEUED;
}

static enum task_state wait_origin(struct pipeline *pipeline, struct task *task)
{
    admission_wait(pipeline->admission, &task->ticket, ADMISSION_NEEDS_ORIGIN);
    return WAIT;
}

static enum task_state wait_filter(struct pipeline *pipeline, struct task *task)
{
    admission_wait(pipeline->admission, &task->ticket, ADMISSION_NEEDS_FILTER);
    return WAIT;
}

static enum task_state wait_limit(struct pipeline *pipeline, struct task *task)
{
    admission_wait(pipeline->admission, &task->ticket, ADMISSION_NEEDS_LIMIT);
    return WAIT;
}

static void admission_resumed(struct ticket *ticket)
{
    run(CONTAINER_OF(ticket, struct task, ticket), TASK_ADMIT);
}

/* --- The request. --- */

static struct list_node *place_in_line(const struct list *pages, const struct task *task)
{
    struct list_node *earlier = pages->last;
    while (earlier && entry_priority(&task_at(earlier)->entry) > entry_priority(&task->entry))
        earlier = earlier->previous;
    return earlier;
}

/* A task that has been sent before goes to the front. */
static enum task_state queued(struct pipeline *pipeline, struct task *task)
{
    struct origin_queue *queue = task->origin->queue;
    if (task->attempt)
        forget_response(pipeline, task);
    list_insert_after(&queue->pages, task->attempt ? NULL : place_in_line(&queue->pages, task),
                      &task->job.node);
    scheduler_wake(queue);
    return WAIT;
}

bool pipeline_send_next(struct origin_queue *queue)
{
    struct task *task = task_at(queue->pages.first);
    if (!trial_allows(task->pipeline->admission->routes, task))
        return false;
    begin_attempt(task);
    if (task->origin->session && !session_try_admit(task->origin->session, &task->attempt->visit))
        return false;
    list_shift(&queue->pages);
    run(task, TASK_FETCH);
    return true;
}

static void fetched(struct call *call)
{
    struct page *page = page_arrived(call);
    struct task *task = CONTAINER_OF(page, struct attempt, visit.page)->task;
    if (task->origin->session)
        session_note_answer(task->origin->session, &task->attempt->visit);
    budget_count_unsettled(task->pipeline->budget, task, page_succeeded(page) ? call->response.body.size : 0);
    run(task, TASK_PARSE);
}

static enum task_state fetch(struct pipeline *pipeline, struct task *task)
{
    struct withholding withholding = admission_check_last(pipeline->admission, task);
    if (withholding.reason.code == REASON_SWITCH && task->entry.state == STATE_REDIRECT)
        return TASK_COMMIT;
    if (withholding.keeps_version && entry_is_current(&task->entry))
        return outcome_leave_unchecked(&pipeline->outcomes, task, withholding.reason);
    if (withholding.reason.code)
        return outcome_conclude(&pipeline->outcomes, task, STATE_SKIPPED, withholding.reason);
    const struct url *stand_in = own_content_stand_in(pipeline->outcomes.roots->scope, task);
    if (stand_in)
        return outcome_replace(&pipeline->outcomes, task, stand_in);
    struct first_request request = {&task->entry.url, task->root, task->entry.discovery.from_public};
    origins_refresh_robots(pipeline->refill->origins, task->origin, &request,
                           uv_now(&pipeline->network->loop));
    const struct url *page = NULL;
    enum variant_step step = variants_judge(pipeline->variants, task, &page);
    if (step != VARIANT_REQUEST)
        return step == VARIANT_WAIT ? TASK_WAIT_VARIANT : outcome_alias(&pipeline->outcomes, task, page);
    page_request_prepare(task, pipeline->network->settings, pipeline->sessions);
    trial_begin(pipeline->admission->routes, task);
    if (task->origin->session)
        session_begin_visit(task->origin->session, &task->attempt->visit);
    task_page(task)->call.parts = pipeline->parts;
    task_page(task)->call.done = fetched;
    page_send(task_page(task), pipeline->network);
    return WAIT;
}

/* variants_judge() has put it on a list, and commit() takes it off. */
static enum task_state wait_variant(struct pipeline *pipeline, struct task *task)
{
    (void)pipeline, (void)task;
    return WAIT;
}

static void retry_is_due(void *task)
{
    run(task, TASK_QUEUED);
}

static enum task_state retry_wait(struct pipeline *pipeline, struct task *task)
{
    double seconds = retry_back_off(&task_page(task)->call, &task->retries);
    if (seconds <= 0)
        return TASK_QUEUED;
    forget_response(pipeline, task);
    scheduler_call_later(&pipeline->network->scheduler, seconds, retry_is_due, task);
    return WAIT;
}

/* --- The response. --- */

static bool starts_application(const struct pipeline *pipeline, const struct task *task)
{
    const struct discovery *discovery = &task->entry.discovery;
    return task->role == ROLE_START ||
           (task->role == ROLE_PAGE && discovery->depth == 1 && discovery->redirects) ||
           site_is_application(pipeline->network, &task->entry.url);
}

static enum task_state after_parse(const struct pipeline *pipeline, const struct task *task)
{
    if (task->attempt->needs_memory)
        return TASK_WAIT_MEMORY;
    if (task_page(task)->document.is_shell && starts_application(pipeline, task))
        render_note_start(pipeline->render, task_page(task));
    return render_wants(pipeline->render, task_page(task)) ? TASK_RENDER : TASK_CONFIRM;
}

/* On any thread, once the page is parsed. */
static void compare_with_copy(struct task *task)
{
    const struct pipeline *pipeline = task->pipeline;
    if (quarantine_applies(&pipeline->quarantine, task) && !task->attempt->needs_memory &&
        page_succeeded(task_page(task)))
        task->revision = revision_of_content(task, pipeline->committer->output);
}

static void parse_in_pool(struct job *job)
{
    parse_beside_others(&task_of(job)->pipeline->parser, task_of(job));
    compare_with_copy(task_of(job));
}

static void parsed(struct job *job)
{
    run(task_of(job), after_parse(task_of(job)->pipeline, task_of(job)));
}

static enum task_state parse(struct pipeline *pipeline, struct task *task)
{
    if (task_page(task)->call.response.body.size) {
        pool_submit(pipeline->network->pool, &task->job, parse_in_pool, parsed);
        return WAIT;
    }
    parse_alone(&pipeline->parser, task); /* there is too little to be worth a trip to the pool */
    compare_with_copy(task);
    return after_parse(pipeline, task);
}

static enum task_state wait_memory(struct pipeline *pipeline, struct task *task)
{
    list_append(&pipeline->waiting_for_memory, &task->job.node);
    return WAIT;
}

void pipeline_poll(struct pipeline *pipeline)
{
    quarantine_poll(&pipeline->quarantine);
    missing_pages_poll(&pipeline->missing);
    struct list_node *first = pipeline->waiting_for_memory.first;
    struct task *task = first ? task_at(first) : NULL;
    if (budget_grant_parse_alone(pipeline->budget, task)) {
        list_shift(&pipeline->waiting_for_memory);
        run(task, TASK_PARSE_ALONE);
    }
}

static void parse_alone_in_pool(struct job *job)
{
    parse_alone(&task_of(job)->pipeline->parser, task_of(job));
    compare_with_copy(task_of(job));
}

static void parsed_alone(struct job *job)
{
    struct task *task = task_of(job);
    task->attempt->visit.blocks_others = task->parsed_memory > MAX_SMALL_PAGE;
    if (!task->attempt->visit.blocks_others)
        budget_end_parse_alone(task->pipeline->budget, task);
    parsed(job);
}

static enum task_state parse_with_all_memory(struct pipeline *pipeline, struct task *task)
{
    assert(pipeline->budget->parsed_alone == task);
    pool_submit(pipeline->network->pool, &task->job, parse_alone_in_pool, parsed_alone);
    return WAIT;
}

static void rendered(struct job *job)
{
    struct task *task = task_of(job);
    if (task->origin->session) /* the page's own requests are part of its response */
        session_note_answer(task->origin->session, &task->attempt->visit);
    parse_take_document(&task->pipeline->parser, task);
    compare_with_copy(task);
    run(task, TASK_CONFIRM);
}

static enum task_state render(struct pipeline *pipeline, struct task *task)
{
    const struct stored_version *copy = &task->entry.version;
    struct render_params params = {.root = task->root, .depth = task->entry.discovery.depth};
    if (entry_is_current(&task->entry))
        params.copy = (struct earlier_copy){copy->size, copy->failures, copy->hash};
    task->attempt->render_job = render_page(pipeline->render, task_page(task), &params, &task->job, rendered);
    return WAIT;
}

static enum task_state after_confirm(struct pipeline *pipeline, struct task *task)
{
    bool is_confirmed = task->attempt->confirmation == VISIT_CONFIRMED;
    return is_confirmed && missing_pages_suspect(&pipeline->missing, task) ? TASK_WAIT_NOTICE : TASK_JUDGE;
}

static void queue_all(struct list tasks)
{
    for (struct list_node *node; (node = list_shift(&tasks));)
        run(task_at(node), TASK_QUEUED);
}

/* It may wait for the other pages of its route, so none of them may wait for it. */
static enum task_state wait_notice(struct pipeline *pipeline, struct task *task)
{
    queue_all(variants_stop_waiting_for(pipeline->variants, task));
    missing_pages_wait(&pipeline->missing, task);
    return WAIT;
}

void pipeline_judge(struct task *task)
{
    run(task, TASK_JUDGE);
}

static enum task_state confirm(struct pipeline *pipeline, struct task *task)
{
    struct visit *visit = &task->attempt->visit;
    bool is_whole = page_succeeded(&visit->page) && visit->page.conversion.result != CONVERSION_INTERRUPTED;
    if (network_stops_at(pipeline->network, &visit->page.call) && !is_whole)
        return TASK_STOPPED;
    trial_read_answer(pipeline->linker, task);
    task->attempt->confirmation = VISIT_CONFIRMED;
    if (!task->origin->session)
        return after_confirm(pipeline, task);
    session_confirm(task->origin->session, visit);
    return WAIT;
}

void pipeline_confirmed(struct visit *visit, enum visit_result result)
{
    struct attempt *attempt = CONTAINER_OF(visit, struct attempt, visit);
    attempt->confirmation = result;
    run(attempt->task, after_confirm(attempt->task->pipeline, attempt->task));
}

static enum task_state judge(struct pipeline *pipeline, struct task *task)
{
    enum visit_result confirmation = task->attempt->confirmation;
    /* That is no answer yet, and a signed address would expire in quarantine. */
    if (confirmation == VISIT_CONFIRMED && outcome_follow_to_storage(&pipeline->outcomes, task))
        return TASK_QUEUED;
    bool is_final = confirmation == VISIT_CONFIRMED || confirmation == VISIT_LOGIN_PAGE;
    enum quarantine_result result =
        is_final ? quarantine_examine(&pipeline->quarantine, task) : QUARANTINE_PASSED;
    if (result == QUARANTINE_WAITS)
        return TASK_QUARANTINE;
    budget_count_unsettled(pipeline->budget, task, 0);
    return result == QUARANTINE_ASK_AGAIN ? TASK_QUEUED : outcome_judge(&pipeline->outcomes, task);
}

/* It may stay until all other tasks are done, so none may wait for it. */
static enum task_state wait_in_quarantine(struct pipeline *pipeline, struct task *task)
{
    queue_all(variants_stop_waiting_for(pipeline->variants, task));
    return WAIT;
}

void pipeline_drop_response(struct task *task)
{
    if (task->attempt)
        budget_count_unsettled(task->pipeline->budget, task, 0);
    end_attempt(task->pipeline, task);
}

void pipeline_resume_quarantined(struct task *task)
{
    run(task, task->attempt ? TASK_JUDGE : TASK_ADMIT);
}

/* --- Links. --- */

static void stored_links_found(struct job *job)
{
    links_prepare_stored(task_of(job)->pipeline->linker, task_of(job));
    run(task_of(job), TASK_LINKS);
}

static enum task_state relink(struct pipeline *pipeline, struct task *task)
{
    begin_attempt(task);
    links_look_up_stored(task, &pipeline->batcher->next);
    batcher_wait(pipeline->batcher, &task->job, stored_links_found);
    return WAIT;
}

static enum task_state follow_links(struct pipeline *pipeline, struct task *task)
{
    if (!links_follow(pipeline->linker, task, &pipeline->batcher->next))
        return TASK_WAIT_IDS;
    return task->entry.pending == PENDING_RELINK ? TASK_COMMIT : TASK_WRITE;
}

static void ids_arrived(struct job *job)
{
    links_take_ids(task_of(job)->pipeline->linker, task_of(job));
    run(task_of(job), TASK_LINKS);
}

static enum task_state wait_ids(struct pipeline *pipeline, struct task *task)
{
    batcher_wait(pipeline->batcher, &task->job, ids_arrived);
    return WAIT;
}

/* --- Output. --- */

static void write_in_pool(struct job *job)
{
    links_pack(task_of(job));
    committer_prepare_output(task_of(job)->pipeline->committer, task_of(job));
}

static void written(struct job *job)
{
    struct task *task = task_of(job);
    if (task->attempt->failure)
        network_stop(task->pipeline->network, task->attempt->failure);
    run(task, task->attempt->failure ? TASK_STOPPED : TASK_COMMIT);
}

static enum task_state write_output(struct pipeline *pipeline, struct task *task)
{
    struct attempt *attempt = task->attempt;
    pipeline->pages++;
    if (task->entry.state == STATE_STORED)
        outage_note_good_page(pipeline->network, task->origin->queue, &task->entry.url);
    if (attempt->formats & FORMAT_WARC)
        render_job_prepare_archive(attempt->render_job);
    if (attempt->formats || (pipeline->linker->formats & FORMAT_WARC && attempt->is_captured)) {
        pool_submit(pipeline->network->pool, &task->job, write_in_pool, written);
        return WAIT;
    }
    links_pack(task);
    return TASK_COMMIT;
}

static enum task_state commit(struct pipeline *pipeline, struct task *task)
{
    if (task->entry.pending == PENDING_FETCH) {
        queue_all(variants_conclude(pipeline->variants, task));
        quarantine_note_outcome(&pipeline->quarantine, task);
        links_note_finished(pipeline->linker, &task->entry);
        pipeline->latest_url.len = 0;
        buf_add(&pipeline->latest_url, task->entry.url.href);
    }
    end_attempt(pipeline, task);
    committer_add(pipeline->committer, task);
    return WAIT;
}

static void free_task(struct task *task)
{
    struct pipeline *pipeline = task->pipeline;
    budget_remove_task(pipeline->budget, task);
    end_attempt(pipeline, task);
    budget_count_parsed(pipeline->budget, task, 0);
    if (task->pending_write)
        output_discard(task->pending_write);
    arena_release(&task->arena);
    free(task);
}

void pipeline_committed(struct task *task)
{
    assert(task->state == TASK_COMMIT);
    list_remove(&task->pipeline->tasks, &task->among_all);
    free_task(task);
}

/* --- The machine. --- */

#define TO(state) (1U << TASK_##state)

static const struct {
    enum task_state (*enter)(struct pipeline *pipeline, struct task *task); /* NULL for a final state */
    const char *waits_for; /* NULL if a task never stays in it */
    unsigned next;
} states[TASK_STATE_COUNT] = {
    /* clang-format off */
    [TASK_LEASED]      = {leased,                NULL,                                TO(ADMIT) | TO(RELINK) | TO(STOPPED)},
    [TASK_ADMIT]       = {admit,                 NULL,                                TO(WAIT_ORIGIN) | TO(WAIT_FILTER) | TO(WAIT_LIMIT) | TO(QUEUED) | TO(QUARANTINE) | TO(COMMIT)},
    [TASK_WAIT_ORIGIN] = {wait_origin,           "its origin's login or robots.txt",  TO(ADMIT)},
    [TASK_WAIT_FILTER] = {wait_filter,           "the filter command",                TO(ADMIT)},
    [TASK_WAIT_LIMIT]  = {wait_limit,            "a place under the limits",          TO(ADMIT)},
    [TASK_WAIT_VARIANT] = {wait_variant,         "the answer to a variant of its URL", TO(QUEUED)},
    [TASK_QUEUED]      = {queued,                "a connection, a delay or a login",  TO(FETCH)},
    [TASK_RETRY_WAIT]  = {retry_wait,            "its next try",                      TO(QUEUED)},
    [TASK_FETCH]       = {fetch,                 "the server",                        TO(PARSE) | TO(WAIT_VARIANT) | TO(LINKS) | TO(COMMIT)},
    [TASK_PARSE]       = {parse,                 "the parser",                        TO(WAIT_MEMORY) | TO(RENDER) | TO(CONFIRM)},
    [TASK_WAIT_MEMORY] = {wait_memory,           "memory to be parsed in",            TO(PARSE_ALONE)},
    [TASK_PARSE_ALONE] = {parse_with_all_memory, "the parser, as a large page",       TO(RENDER) | TO(CONFIRM)},
    [TASK_RENDER]      = {render,                "the browser",                       TO(CONFIRM)},
    [TASK_CONFIRM]     = {confirm,               "proof that the login still holds",  TO(JUDGE) | TO(WAIT_NOTICE) | TO(STOPPED)},
    [TASK_WAIT_NOTICE] = {wait_notice,           "what a missing page says",          TO(JUDGE)},
    [TASK_JUDGE]       = {judge,                 NULL,                                TO(QUEUED) | TO(RETRY_WAIT) | TO(QUARANTINE) | TO(LINKS) | TO(WRITE) | TO(COMMIT)},
    [TASK_QUARANTINE]  = {wait_in_quarantine,    "proof that the site is itself",     TO(JUDGE) | TO(ADMIT)},
    [TASK_RELINK]      = {relink,                "the state, for its stored links",   TO(LINKS)},
    [TASK_LINKS]       = {follow_links,          NULL,                                TO(WAIT_IDS) | TO(WRITE) | TO(COMMIT)},
    [TASK_WAIT_IDS]    = {wait_ids,              "the state, to add its links",       TO(LINKS)},
    [TASK_WRITE]       = {write_output,          "its output to be written",          TO(COMMIT) | TO(STOPPED)},
    [TASK_COMMIT]      = {commit,                "a commit",                          0},
    [TASK_STOPPED]     = {NULL,                  "the next run",                      0},
    /* clang-format on */
};

static void change_state(struct pipeline *pipeline, struct task *task, enum task_state state)
{
    assert(states[task->state].next & 1U << state);
    bool was_at_hand = task->state <= TASK_RETRY_WAIT;
    budget_remove_task(pipeline->budget, task);
    task->state = state;
    budget_add_task(pipeline->budget, task);
    if ((was_at_hand && state >= TASK_QUEUED) || state == TASK_RETRY_WAIT || state >= TASK_WRITE)
        refill_check(pipeline->refill, task->origin);
}

/* A function that waits may have its callback run at once, so nothing here uses the task after a WAIT. */
static void run(struct task *task, enum task_state state)
{
    struct pipeline *pipeline = task->pipeline;
    while (state != WAIT) {
        change_state(pipeline, task, state);
        state = states[state].enter ? states[state].enter(pipeline, task) : WAIT;
    }
    scheduler_request_poll(&pipeline->network->scheduler);
}

void pipeline_lease(struct pipeline *pipeline, const struct entry *entry, struct list *leased_tasks)
{
    struct task *task = mem_alloc(sizeof *task);
    *task = (struct task){.pipeline = pipeline,
                          .state = TASK_LEASED,
                          .last_status = entry->status,
                          .last_redirect = entry->redirect};
    task->entry = entry_copy(&task->arena, entry);
    bool relies_on_file =
        entry->pending == PENDING_FETCH && entry->version.formats & pipeline->linker->formats & FORMAT_MIRROR;
    task->lacks_file = relies_on_file && !output_has_file(pipeline->committer->output, entry);
    list_append(leased_tasks, &task->job.node);
}

void pipeline_start(struct pipeline *pipeline, struct list *leased_tasks)
{
    struct origin *origin = NULL;
    for (struct list_node *node; (node = list_shift(leased_tasks));) {
        struct task *task = task_at(node);
        if (!origin || !str_eq(origin->name, url_origin(&task->entry.url)))
            origin = origins_get(pipeline->refill->origins, url_origin(&task->entry.url));
        task->origin = origin;
        task->is_copied_page = task->entry.pending == PENDING_FETCH && quarantine_counts(&task->entry);
        if (task->is_copied_page)
            pipeline->quarantine.pages++;
        list_append(&pipeline->tasks, &task->among_all);
        budget_add_task(pipeline->budget, task);
        admission_init_ticket(pipeline->admission, task, admission_resumed);
        run(task, states[TASK_LEASED].enter(pipeline, task));
    }
}

void pipeline_log_tasks(const struct pipeline *pipeline)
{
    log_line(LOG_ALWAYS, "Unfinished URLs at hand: %zu.", pipeline->tasks.count);
    for (unsigned state = 0; state < TASK_STATE_COUNT; state++) {
        if (!pipeline->budget->tasks.in[state])
            continue;
        assert(states[state].waits_for);
        log_line(LOG_ALWAYS, "Waiting for %s: %u", states[state].waits_for,
                 pipeline->budget->tasks.in[state]);
        unsigned logged = 0;
        LIST_EACH (node, &pipeline->tasks) {
            const struct task *task = CONTAINER_OF(node, struct task, among_all);
            if (task->state == state && (logged++ < MAX_LOGGED_PER_STATE || log_shows(LOG_VERBOSE)))
                log_line(LOG_ALWAYS, "  %s", task->entry.url.href.ptr);
        }
    }
}

void pipeline_release(struct pipeline *pipeline)
{
    for (struct list_node *node; (node = list_shift(&pipeline->tasks));)
        free_task(CONTAINER_OF(node, struct task, among_all));
    quarantine_release(&pipeline->quarantine);
    missing_pages_release(&pipeline->missing);
    buf_release(&pipeline->latest_url);
}
