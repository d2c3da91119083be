/* The loop: each turn sends what may be sent, asks the frontier for more, and commits what is finished. */
#include "base/log.h"
#include "crawl/crawl_private.h"
#include "fetch/browser/locate.h"
#include "render/render.h"

enum {
    TICK = 50, /* milliseconds */
    TICKS_PER_COMMIT = 5,
    MAX_SAMPLES = 600,
    /* Answers that are being worked on. No more is requested while either is reached. */
    MAX_WORKING = 192,
    MAX_WORKING_MEMORY = 48 << 20,
};

static void tell_progress(struct crawl *crawl, enum crawl_stage stage)
{
    const struct tally *tally = &crawl->tally;
    struct progress progress = {
        .stage = stage,
        .run = crawl->run,
        .seconds = (double)(uv_now(&crawl->network.loop) - crawl->started_at) / 1000,
        .pages = crawl->pages,
        .bytes = client_bytes_received(crawl->network.client),
        .queued = tally->pending - MIN(tally->pending, crawl->tasks[LEG_FINISHED]),
        .failed = tally->states[STATE_FAILED],
        .login = sessions_state(crawl->sessions),
        .logins = sessions_login_count(crawl->sessions),
        .latest_url = buf_str(&crawl->latest_url),
    };
    crawl->observe(crawl->observer_context, &progress);
    if (stage == STAGE_FETCHING &&
        progress.seconds < VEC_LAST(&crawl->samples)->seconds + crawl->sample_interval)
        return;
    /* The longer the crawl, the farther apart its moments are. */
    if (crawl->samples.count == MAX_SAMPLES) {
        crawl->samples.count /= 2;
        crawl->sample_interval = progress.seconds / (double)crawl->samples.count;
        for (size_t i = 0; i < crawl->samples.count; i++)
            crawl->samples.items[i] = crawl->samples.items[2 * i];
    }
    VEC_PUSH(&crawl->samples,
             (struct progress_sample){progress.seconds, progress.pages, progress.bytes, progress.logins});
}

static void batch_served(void *context, struct batch *batch)
{
    struct crawl *crawl = context;
    if (crawl->cluster)
        cluster_batch_served(crawl->cluster, batch);
    refill_receive(crawl, batch);
    if (crawl->batcher.has_failed)
        return;
    if (batch->commits || batch->surveys)
        crawl->tally = batch->tally;
    if (batch->surveys)
        crawl->is_finished = batch->tally.pending == 0 && !crawl->all_tasks.count;
    /* Work that others hold shows no sooner by asking at once, so an empty survey waits for a tick. */
    crawl->may_survey |= !batch->surveys && (batch->completions.count || batch->requeued.count);
}

static void survey(struct crawl *crawl)
{
    struct batch *batch = &crawl->batcher.next;
    postponed_repeat(crawl);
    VEC_EACH (id, &crawl->to_repeat)
        BATCH_ADD(batch, requeued, *id);
    crawl->to_repeat.count = 0;
    crawl->may_survey = false;
    batch->surveys = true;
}

static bool has_room_for_pages(const struct crawl *crawl)
{
    return crawl->tasks[LEG_WORKING] < MAX_WORKING && crawl->working_memory < MAX_WORKING_MEMORY &&
           committer_has_room(&crawl->committer) && render_has_room(crawl->network.render_context);
}

static void take_working_turn(struct crawl *crawl)
{
    struct batcher *batcher = &crawl->batcher;
    reading_take_turn(crawl);
    scheduler_dispatch(&crawl->network.scheduler, has_room_for_pages(crawl));
    if (!batcher->is_busy && committer_has_room(&crawl->committer))
        refill_make_lease_requests(crawl);
    bool expects_nothing = batcher_is_idle(batcher) && !crawl->tasks[LEG_WORKING];
    sessions_settle(crawl->sessions, expects_nothing);
    committer_take_turn(crawl, expects_nothing && crawl->all_tasks.count == crawl->tasks[LEG_FINISHED]);
    if (expects_nothing && !crawl->all_tasks.count && crawl->may_survey)
        survey(crawl);
    if (crawl->cluster)
        cluster_take_turn(crawl->cluster);
}

/* What was fetched and confirmed is still written and committed, unless that is what failed. */
static bool take_stopping_turn(struct crawl *crawl)
{
    struct committer *committer = &crawl->committer;
    render_context_close(crawl->network.render_context);
    bool is_quiet = network_is_quiet(&crawl->network) && batcher_is_idle(&crawl->batcher);
    committer_take_turn(crawl, is_quiet);
    bool is_stuck = committer->has_failed || crawl->batcher.has_failed;
    return is_quiet && pool_load(committer->thread) == 0 && (committer_is_idle(committer) || is_stuck);
}

static void take_turn(void *context)
{
    struct crawl *crawl = context;
    if (!network_is_stopping(&crawl->network) && !crawl->is_finished)
        take_working_turn(crawl);
    else if (take_stopping_turn(crawl))
        uv_stop(&crawl->network.loop);
    batcher_serve(&crawl->batcher);
}

static void tick(uv_timer_t *ticker)
{
    struct crawl *crawl = ticker->data;
    crawl->committer.is_due |= ++crawl->ticks % TICKS_PER_COMMIT == 0;
    crawl->may_survey = true;
    if (!network_is_stopping(&crawl->network))
        sessions_settle(crawl->sessions, crawl->ticks % TICKS_PER_COMMIT == 0);
    scheduler_request_turn(&crawl->network.scheduler);
    tell_progress(crawl, STAGE_FETCHING);
}

static void interrupted(uv_async_t *interruption)
{
    struct crawl *crawl = interruption->data;
    network_stop_with(&crawl->network, (enum fault)atomic_load(&crawl->interrupted_by), "interrupted");
}

void crawl_interrupt(struct crawl *crawl, enum fault fault)
{
    atomic_store(&crawl->interrupted_by, fault);
    frontier_interrupt(crawl->frontier);
    uv_async_send(&crawl->interruption);
}

static bool start_machinery(struct crawl *crawl, struct error *error)
{
    struct network *network = &crawl->network;
    network->settings = crawl->settings;
    network->spool = crawl->folder.spool;
    network->scheduler.context = crawl;
    network->scheduler.take_turn = take_turn;
    network->scheduler.send_page = task_send_next;
    if (!network_init(network, NULL, NULL, error))
        return false;
    network->render_context = render_context_new(crawl);
    crawl->batcher.network = network;
    crawl->batcher.frontier = crawl->frontier;
    crawl->batcher.hooks = (struct batcher_hooks){crawl, refill_lease, batch_served};
    batcher_init(&crawl->batcher);
    crawl->cluster = frontier_is_shared(crawl->frontier) ? cluster_new(crawl) : NULL;
    crawl->committer.thread = pool_new(&network->loop, 1);
    uv_timer_init(&network->loop, &crawl->ticker);
    uv_async_init(&network->loop, &crawl->interruption, interrupted);
    crawl->ticker.data = crawl->interruption.data = crawl;
    return true;
}

struct crawl *crawl_new(const struct settings *settings, progress_observer *observe, void *context,
                        struct error *error)
{
    struct crawl *crawl = mem_zeroed(1, sizeof *crawl);
    crawl->settings = settings;
    crawl->network.settings = settings;
    crawl->formats = settings->output.formats & ~(unsigned)FORMAT_WACZ; /* that is made of the WARC files */
    crawl->observe = observe;
    crawl->observer_context = context;
    crawl->scope = scope_new(&settings->scope, settings->has_credentials);
    crawl->traps = settings->scope.no_trap_limits ? NULL : traps_new();
    seen_init(&crawl->seen);
    if (browser_check(settings, error) && folder_init(&crawl->folder, settings, error) &&
        crawl_open_state(crawl, error) && start_machinery(crawl, error))
        return crawl;
    crawl_free(crawl);
    return NULL;
}

bool crawl_run(struct crawl *crawl, struct summary *summary, struct error *error)
{
    struct network *network = &crawl->network;
    uv_update_time(&network->loop);
    crawl->started_at = uv_now(&network->loop);
    VEC_PUSH(&crawl->samples, (struct progress_sample){0});
    uv_timer_start(&crawl->ticker, tick, 0, TICK);
    uv_run(&network->loop, UV_RUN_DEFAULT);
    uv_timer_stop(&crawl->ticker);
    tell_progress(crawl, STAGE_FINISHING);

    seen_release(&crawl->seen); /* the finish can use the memory */
    bool is_complete = !network_is_stopping(network);
    bool ok = crawl_finish(crawl, is_complete, summary, error);
    uv_update_time(&network->loop);
    summary->seconds = (double)(uv_now(&network->loop) - crawl->started_at) / 1000;
    if (!is_complete)
        *error = network->failure;
    return ok && is_complete;
}

static void stop_machinery(struct crawl *crawl)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&crawl->filter_processes, slot));)
        if (slot->value)
            filter_process_free(slot->value);
    map_release(&crawl->filter_processes);
    if (crawl->committer.thread) {
        uv_close((uv_handle_t *)&crawl->ticker, NULL);
        uv_close((uv_handle_t *)&crawl->interruption, NULL);
        pool_free(crawl->committer.thread);
        batcher_release(&crawl->batcher);
    }
    cluster_free(crawl->cluster);
    sessions_free(crawl->sessions);
    render_context_free(crawl->network.render_context);
    network_release(&crawl->network);
}

void crawl_free(struct crawl *crawl)
{
    while (crawl->all_tasks.first)
        task_free(CONTAINER_OF(crawl->all_tasks.first, struct task, among_all));
    VEC_EACH (origin, &crawl->origins)
        origin_release(*origin);
    stop_machinery(crawl);
    if (crawl->output)
        output_close(crawl->output);
    if (crawl->frontier)
        frontier_close(crawl->frontier);
    folder_release(&crawl->folder);
    if (crawl->traps)
        traps_free(crawl->traps);
    scope_free(crawl->scope);
    roots_release(&crawl->roots);
    seen_release(&crawl->seen);
    VEC_RELEASE(&crawl->to_repeat);
    map_release(&crawl->postponed);
    VEC_RELEASE(&crawl->samples);
    buf_release(&crawl->committer.mark);
    buf_release(&crawl->latest_url);
    arena_release(&crawl->arena);
    free(crawl);
}
