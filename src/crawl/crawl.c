/* A run's life: it builds the parts, and each turn of its loop sends, refills and commits what it can. */
#include "crawl/crawl.h"

#include <signal.h>

#include "crawl/finish.h"
#include "crawl/pipeline.h"
#include "crawl/redirects.h"
#include "fetch/browser/locate.h"

enum {
    TICK = 50, /* milliseconds */
    TICKS_PER_COMMIT = 5,
    MAX_SAMPLES = 600,
};

struct crawl {
    const struct settings *settings;
    struct scope *scope;
    struct routes *routes;
    struct crawl_state state;
    struct roots roots;
    struct seen_cache seen;

    struct network network;
    struct batcher batcher;
    struct sessions *sessions;
    struct render_context *render; /* NULL with --no-render */
    struct cluster *cluster;       /* NULL unless the job is shared */

    struct origins origins;
    struct budget budget;
    struct refill refill;
    struct admission admission;
    struct variants variants;
    struct linker linker;
    struct learned learned;
    struct committer committer;
    struct pipeline pipeline;

    struct {
        uv_timer_t ticker;
        uv_async_t interruption;
        uv_signal_t status_signal;
        uint64_t ticks, started_at;
        atomic_int interrupted_by;
        bool may_look_for_work;
    } loop;

    struct {
        progress_observer *observe;
        void *context;
        VEC(struct progress_sample) samples;
        double sample_interval;
    } progress;
    struct summary summary;
};

/* --- Progress. --- */

static double seconds_so_far(const struct crawl *crawl)
{
    return (double)(uv_now(&crawl->network.loop) - crawl->loop.started_at) / 1000;
}

/* The longer the crawl, the farther apart its samples are. */
static void add_sample(struct crawl *crawl, const struct progress *now)
{
    if (crawl->progress.samples.count == MAX_SAMPLES) {
        size_t count = crawl->progress.samples.count /= 2;
        crawl->progress.sample_interval = now->seconds / (double)count;
        for (size_t i = 0; i < count; i++)
            crawl->progress.samples.items[i] = crawl->progress.samples.items[2 * i];
    }
    VEC_PUSH(&crawl->progress.samples,
             (struct progress_sample){now->seconds, now->pages, now->bytes, now->logins});
}

static void report_progress(struct crawl *crawl, enum crawl_stage stage)
{
    const struct tally *tally = &crawl->state.tally;
    struct progress now = {
        .stage = stage,
        .run = crawl->state.run,
        .seconds = seconds_so_far(crawl),
        .pages = crawl->pipeline.pages,
        .bytes = client_bytes_received(crawl->network.client),
        .queued = tally->pending - MIN(tally->pending, crawl->budget.tasks.in[TASK_COMMIT]),
        .failed = tally->states[STATE_FAILED],
        .login = sessions_state(crawl->sessions),
        .logins = sessions_login_count(crawl->sessions),
        .latest_url = buf_str(&crawl->pipeline.latest_url),
    };
    crawl->progress.observe(crawl->progress.context, &now);
    if (stage != STAGE_FETCHING ||
        now.seconds >= VEC_LAST(&crawl->progress.samples)->seconds + crawl->progress.sample_interval)
        add_sample(crawl, &now);
}

static void log_status(uv_signal_t *handle, int number)
{
    (void)number;
    pipeline_log_tasks(&((struct crawl *)handle->data)->pipeline);
}

/* --- The loop. --- */

static void take_lease(void *context, struct batch *batch, const struct entry *entry)
{
    pipeline_lease(&((struct crawl *)context)->pipeline, entry, &batch->leased);
}

/* Those that move on by themselves. */
static size_t active_tasks(const struct crawl *crawl)
{
    return crawl->pipeline.tasks.count - crawl->budget.tasks.in[TASK_QUARANTINE];
}

static void look_for_end(struct crawl *crawl, const struct batch *batch)
{
    if (!batch->origins.count && !active_tasks(crawl) && !network_is_stopping(&crawl->network))
        quarantine_decide(&crawl->pipeline.quarantine);
    crawl->network.is_finished = batch->tally.pending == 0 && !crawl->pipeline.tasks.count;
}

static void batch_served(void *context, struct batch *batch)
{
    struct crawl *crawl = context;
    if (crawl->batcher.has_failed)
        network_stop(&crawl->network, &crawl->batcher.error);
    if (crawl->cluster)
        cluster_batch_served(crawl->cluster, batch);
    pipeline_start(&crawl->pipeline, &batch->leased);
    refill_batch_served(&crawl->refill, batch);
    if (crawl->batcher.has_failed)
        return;
    if (batch->commits || batch->lists_origins)
        crawl->state.tally = batch->tally;
    /* Work that other workers hold shows no sooner by asking again at once, so that waits for a tick. */
    if (batch->lists_origins)
        look_for_end(crawl, batch);
    else if (batch->completions.count || batch->requeued.count)
        crawl->loop.may_look_for_work = true;
}

static void wake(void *context)
{
    scheduler_request_poll(&((struct crawl *)context)->network.scheduler);
}

static void found_sitemap(void *context, const struct first_request *sitemap)
{
    struct crawl *crawl = context;
    struct batch *batch = &crawl->batcher.next;
    struct url url = url_copy(&batch->arena, sitemap->url);
    struct add_request *request = ARENA_NEW(&batch->arena, struct add_request);
    *request = roots_sitemap_request(&crawl->roots, sitemap->root, &url);
    request->discovery.from_public = sitemap->from_public;
    BATCH_ADD(batch, additions, request);
    refill_expect_work(&crawl->refill, origins_get(&crawl->origins, url_origin(&url)), PRIORITY_CONTENT);
}

static void work(void *context)
{
    struct crawl *crawl = context;
    pipeline_poll(&crawl->pipeline);
    scheduler_dispatch(&crawl->network.scheduler,
                       budget_allows_request(&crawl->budget) && render_has_room(crawl->render));
    if (!crawl->batcher.is_busy)
        refill_request_leases(&crawl->refill);
    bool is_idle = batcher_is_idle(&crawl->batcher) && !budget_working_tasks(&crawl->budget);
    sessions_poll(crawl->sessions, is_idle);
    size_t tasks = active_tasks(crawl);
    crawl->committer.is_due |= is_idle && tasks && tasks == crawl->budget.tasks.in[TASK_COMMIT];
    committer_poll(&crawl->committer);
    if (is_idle && !tasks && crawl->loop.may_look_for_work) {
        crawl->loop.may_look_for_work = false;
        admission_repeat_postponed(&crawl->admission);
        refill_request_origins(&crawl->refill);
    }
    if (crawl->cluster)
        cluster_poll(crawl->cluster, crawl->pipeline.tasks.count > 0);
    batcher_serve(&crawl->batcher);
}

/* What was fetched and confirmed is still written and committed, unless that is what failed. */
static bool drain(void *context)
{
    struct crawl *crawl = context;
    render_context_close(crawl->render);
    bool is_quiet = network_is_quiet(&crawl->network) && batcher_is_idle(&crawl->batcher);
    crawl->committer.is_due |= is_quiet;
    committer_poll(&crawl->committer);
    bool is_done = is_quiet && committer_is_done(&crawl->committer);
    batcher_serve(&crawl->batcher);
    return is_done;
}

static void tick(uv_timer_t *ticker)
{
    struct crawl *crawl = ticker->data;
    bool is_commit_tick = ++crawl->loop.ticks % TICKS_PER_COMMIT == 0;
    crawl->committer.is_due |= is_commit_tick;
    crawl->loop.may_look_for_work = true;
    if (!network_is_stopping(&crawl->network))
        sessions_poll(crawl->sessions, is_commit_tick);
    wake(crawl);
    report_progress(crawl, STAGE_FETCHING);
}

static void interrupted(uv_async_t *interruption)
{
    struct crawl *crawl = interruption->data;
    network_stop_with(&crawl->network, (enum fault)atomic_load(&crawl->loop.interrupted_by), "interrupted");
}

void crawl_interrupt(struct crawl *crawl, enum fault fault)
{
    atomic_store(&crawl->loop.interrupted_by, fault);
    frontier_interrupt(crawl->state.frontier);
    uv_async_send(&crawl->loop.interruption);
}

/* --- Building it. --- */

static bool start_services(struct crawl *crawl, struct error *error)
{
    struct network *network = &crawl->network;
    if (!network_init(network, crawl->settings, crawl->state.folder.spool,
                      (struct network_hooks){work, drain, pipeline_send_next, NULL, crawl}, error))
        return false;
    batcher_init(&crawl->batcher, &network->loop, crawl->state.frontier,
                 (struct batcher_hooks){crawl, take_lease, batch_served, wake});
    struct session_hooks hooks = {.context = crawl, .opened = origin_opened, .resolved = pipeline_confirmed};
    crawl->sessions = sessions_new(network, &hooks);
    crawl->render = render_context_new(&(struct render_options){
        network, crawl->sessions, &crawl->budget.quota_used, admission_check_script, &crawl->admission});
    uv_timer_init(&network->loop, &crawl->loop.ticker);
    uv_async_init(&network->loop, &crawl->loop.interruption, interrupted);
    uv_signal_init(&network->loop, &crawl->loop.status_signal);
    uv_signal_start(&crawl->loop.status_signal, log_status, SIGUSR1);
    crawl->loop.ticker.data = crawl->loop.interruption.data = crawl->loop.status_signal.data = crawl;
    return true;
}

static void connect_parts(struct crawl *c)
{
    const struct settings *settings = c->settings;
    c->budget.quota = settings->network.quota;
    c->origins = (struct origins){
        .network = &c->network, .sessions = c->sessions, .found_sitemap = found_sitemap, .context = c};
    c->refill = (struct refill){.origins = &c->origins, .batcher = &c->batcher, .budget = &c->budget};
    c->admission =
        (struct admission){.network = &c->network,
                           .scope = c->scope,
                           .routes = c->routes,
                           .origins = &c->origins,
                           .budget = &c->budget,
                           .limits = {.roots = &c->roots, .refill = &c->refill, .batcher = &c->batcher}};
    c->linker = (struct linker){.admission = &c->admission,
                                .routes = c->routes,
                                .roots = &c->roots,
                                .seen = &c->seen,
                                .refill = &c->refill,
                                .formats = settings_version_formats(settings),
                                .no_rewrite = settings->output.no_rewrite};
    c->variants.refill = &c->refill;
    c->learned = (struct learned){.network = &c->network,
                                  .variants = &c->variants,
                                  .batcher = &c->batcher,
                                  .sessions = c->sessions,
                                  .routes = c->routes,
                                  .roots = &c->roots,
                                  .budget = &c->budget};
    c->committer = (struct committer){.network = &c->network,
                                      .output = c->state.output,
                                      .batcher = &c->batcher,
                                      .budget = &c->budget,
                                      .learned = &c->learned,
                                      .accounts = c->state.accounts,
                                      .committed = pipeline_committed,
                                      .thread = pool_new(&c->network.loop, 1)};
    c->pipeline = (struct pipeline){
        .network = &c->network,
        .parts = c->state.folder.parts,
        .sessions = c->sessions,
        .render = c->render,
        .batcher = &c->batcher,
        .budget = &c->budget,
        .refill = &c->refill,
        .admission = &c->admission,
        .variants = &c->variants,
        .parser = {&c->network, &c->linker, &c->budget},
        .outcomes = {settings, &c->linker, &c->roots, &c->budget, &c->network.vault, .summary = &c->summary},
        .missing = {.admission = &c->admission, .resume = pipeline_judge},
        .linker = &c->linker,
        .committer = &c->committer};
    c->pipeline.quarantine = (struct quarantine){.network = &c->network,
                                                 .budget = &c->budget,
                                                 .state = &c->state,
                                                 .drop_response = pipeline_drop_response,
                                                 .release = pipeline_resume_quarantined};
}

static bool begin_run(struct crawl *crawl, struct error *error)
{
    struct crawl_state *state = &crawl->state;
    bool has_redirects = state_resumes_alone(state) && state->tally.states[STATE_REDIRECT];
    if (!roots_add_to_frontier(&crawl->roots, state->frontier, error) ||
        !learned_load(&crawl->learned, state, error) ||
        !quarantine_resume(&crawl->pipeline.quarantine, error) ||
        (has_redirects && !redirects_load(&crawl->seen, &crawl->refill, state->frontier, error)) ||
        !frontier_commit(state->frontier, error))
        return false;
    if (frontier_is_shared(state->frontier))
        crawl->refill.cluster = crawl->cluster = cluster_new(&(struct cluster_options){
            &crawl->network, &crawl->batcher, crawl->sessions, &crawl->budget.quota_used, learned_publish,
            learned_receive, &crawl->learned});
    return true;
}

static bool is_allowed_action(const void *scope, const struct url *url)
{
    return scope_allows_action(scope, url);
}

struct crawl *crawl_new(const struct settings *settings, progress_observer *observe, void *context,
                        struct error *error)
{
    struct crawl *crawl = mem_zeroed(1, sizeof *crawl);
    crawl->settings = settings;
    crawl->progress.observe = observe;
    crawl->progress.context = context;
    crawl->scope = scope_new(&settings->scope, settings->has_credentials);
    crawl->routes = routes_new((struct routes_options){.guards_actions = settings->has_credentials,
                                                       .limits_traps = !settings->scope.no_trap_limits,
                                                       .skips_views = settings->scope.skips_views,
                                                       .skips_assets = settings->scope.skips_assets,
                                                       .is_preview = settings->scope.is_preview,
                                                       .is_allowed = is_allowed_action,
                                                       .context = crawl->scope});
    crawl->roots = (struct roots){.settings = &settings->scope, .scope = crawl->scope};
    seen_init(&crawl->seen);
    if (browser_check(settings, error) && state_open(&crawl->state, settings, crawl->scope, error) &&
        start_services(crawl, error)) {
        connect_parts(crawl);
        if (begin_run(crawl, error))
            return crawl;
    }
    crawl_free(crawl);
    return NULL;
}

/* --- Running it. --- */

static bool finish(struct crawl *crawl, struct error *error)
{
    const char *cookie_file = crawl->settings->auth.save_cookies;
    enum fault fault = crawl->network.failure.fault;
    crawl->summary.tally = crawl->state.tally;
    crawl->summary.bytes = client_bytes_received(crawl->network.client);
    crawl->summary.logins = sessions_login_count(crawl->sessions);
    /* Cookies that opened nothing must not replace a file of good ones. */
    bool has_saved =
        !cookie_file || fault == FAULT_LOGIN || sessions_save_cookies(crawl->sessions, cookie_file, error);
    if (fault == FAULT_NONE)
        parts_remove_unused(crawl->state.folder.parts);
    if (fault == FAULT_SITE)
        return state_restart_run(&crawl->state, error) && has_saved;
    /* An interrupted crawl has no time for a report, and one with a local fault has no means. */
    if (fault >= FAULT_LOCAL)
        return has_saved;
    struct run_info info = {.samples = crawl->progress.samples.items,
                            .sample_count = crawl->progress.samples.count,
                            .started_at = crawl->state.run.started_at,
                            .is_complete = fault == FAULT_NONE};
    return (!crawl->cluster || cluster_leave(crawl->cluster, error)) &&
           finish_run(&(struct finish){crawl->settings, &crawl->state, &crawl->roots, crawl->sessions,
                                       &crawl->summary, .info = info},
                      error) &&
           has_saved;
}

bool crawl_run(struct crawl *crawl, struct summary *summary, struct error *error)
{
    struct network *network = &crawl->network;
    uv_update_time(&network->loop);
    crawl->loop.started_at = uv_now(&network->loop);
    VEC_PUSH(&crawl->progress.samples, (struct progress_sample){0});
    uv_timer_start(&crawl->loop.ticker, tick, 0, TICK);
    network_run(network);
    uv_timer_stop(&crawl->loop.ticker);
    report_progress(crawl, STAGE_FINISHING);

    seen_release(&crawl->seen); /* the finish can use the memory */
    bool ok = finish(crawl, error);
    uv_update_time(&network->loop);
    crawl->summary.seconds = seconds_so_far(crawl);
    *summary = crawl->summary;
    crawl->summary = (struct summary){0};
    if (network_is_stopping(network))
        *error = network->failure;
    return ok && !network_is_stopping(network);
}

static void stop_services(struct crawl *crawl)
{
    pipeline_release(&crawl->pipeline);
    origins_release(&crawl->origins);
    admission_release(&crawl->admission);
    variants_release(&crawl->variants);
    refill_release(&crawl->refill);
    committer_release(&crawl->committer);
    uv_close((uv_handle_t *)&crawl->loop.ticker, NULL);
    uv_close((uv_handle_t *)&crawl->loop.interruption, NULL);
    uv_close((uv_handle_t *)&crawl->loop.status_signal, NULL);
    batcher_release(&crawl->batcher);
    cluster_free(crawl->cluster);
    sessions_free(crawl->sessions);
    render_context_free(crawl->render);
}

void crawl_free(struct crawl *crawl)
{
    if (!crawl)
        return;
    if (crawl->sessions)
        stop_services(crawl);
    network_release(&crawl->network);
    state_close(&crawl->state);
    routes_free(crawl->routes);
    roots_release(&crawl->roots);
    scope_free(crawl->scope);
    seen_release(&crawl->seen);
    VEC_RELEASE(&crawl->progress.samples);
    free(crawl);
}
