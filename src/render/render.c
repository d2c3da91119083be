#include "base/log.h"
#include "model/media.h"
#include "render/render_private.h"
#include "request/rendered_sites.h"
#include "session/probe.h"

enum {
    PAGES_PER_TAB = 2, /* one in it, and one fetched ahead */
    MAX_WARNINGS = 20,
    MAX_FRAME_TEXT = 600, /* characters of a page that is no more than its menus */
    COLLAPSE_SIZE = 256,  /* bytes by which a page must have shrunk to be doubted; or else by a tenth */
};

#define BLANK_CAUSE "its scripts left it blank"
#define STREAM_CAUSE "it seems to get its data through a WebSocket or an event stream"

static bool render_check(void *hook_context, struct page *page, struct job *job, void (*done)(struct job *));

struct render_context *render_context_new(const struct render_options *options)
{
    struct network *network = options->network;
    if (network->settings->browser.no_render)
        return NULL;
    struct render_context *context = mem_zeroed(1, sizeof *context);
    context->crawl = *options;
    context->renderer = renderer_new(&network->loop, network->settings);
    network->render_hook = (struct render_hook){render_check, context};
    return context;
}

void render_context_close(struct render_context *context)
{
    if (!context || !context->renderer)
        return;
    renderer_free(context->renderer);
    context->renderer = NULL;
    client_cancel_all(context->crawl.network->client);
}

void render_context_free(struct render_context *context)
{
    if (!context)
        return;
    renderer_free(context->renderer);
    for (struct list_node *node; (node = list_shift(&context->checks));)
        render_job_free(CONTAINER_OF(node, struct render_job, among_checks));
    subrequests_free_all(context);
    map_release(&context->open_urls);
    map_release(&context->guarded_urls);
    map_release(&context->answered_shapes);
    map_release(&context->long_polls);
    map_release(&context->logged_refusals);
    free(context);
}

bool render_has_room(const struct render_context *context)
{
    return !context || context->pages < PAGES_PER_TAB * context->crawl.network->settings->browser.tabs;
}

bool render_wants(const struct render_context *context, const struct page *page)
{
    return context && !page->is_rendered && page_succeeded(page) && page->is_parsed &&
           page->document.kind == DOCUMENT_HTML && page->content->size &&
           url_is_http(&page->call.request.url) &&
           site_is_rendered(context->crawl.network, &page->call.request.url);
}

static void fail_page(struct page *page, const char *cause)
{
    struct response *response = &page->call.response;
    response->result = TRANSFER_PERMANENT_FAILURE;
    response->problem = arena_str(&response->arena, str_of(cause));
}

void render_note_start(struct render_context *context, struct page *start)
{
    struct error error;
    if (!context || site_render_if_shell(context->crawl.network, start, &error))
        return;
    fail_page(start, error.text);
    if (error.fault != FAULT_INCOMPLETE)
        network_stop(context->crawl.network, &error);
}

/* The server knows who asks, so the served page's signs count, unless it is a shell with none to give. */
static unsigned combine_indicators(const struct render_job *render_job, unsigned served, bool was_shell)
{
    const struct page *page = render_job->page;
    if (render_job->lost_access)
        return INDICATOR_TO_LOGIN;
    if (!was_shell)
        return served;
    /* A script may draw its logout link whatever the server has answered. */
    unsigned doubted = page->scripts == SCRIPTS_REFUSED ? INDICATORS_AUTHENTICATED : 0;
    if (render_job->was_let_in && !(page->indicators & INDICATORS_ANONYMOUS))
        served |= INDICATOR_LET_IN;
    return (served & INDICATORS_AUTHENTICATED) | (page->indicators & ~doubted);
}

static void make_routes_pages(struct page *page)
{
    VEC_EACH (link, &page->document.links) {
        if (link->role == ROLE_PAGE && link->url.href.len && fragment_is_route(link->fragment) &&
            url_same_origin(&link->url, &page->call.request.url)) {
            link->url = url_with_route(&page->arena, &link->url, link->fragment);
            link->fragment = S("");
        }
    }
}

static struct reason first_shortfall(const struct render_job *render_job)
{
    if (render_job->refusal.len && (render_job->missed_shapes.count || render_job->rendering.is_blank))
        return (struct reason){REASON_REQUEST_REFUSED, buf_str(&render_job->refusal)};
    if (render_job->defect.len)
        return (struct reason){REASON_UNFINISHED, buf_str(&render_job->defect)};
    if (render_job->rendering.awaits_stream)
        return REASON_OF(REASON_UNFINISHED, STREAM_CAUSE);
    if (render_job->rendering.is_blank && render_job->rendering.is_shell)
        return REASON_OF(REASON_UNFINISHED, BLANK_CAUSE);
    return NO_REASON;
}

/* Unused controls are named beside any other cause, since either may be what hides the content. */
static struct reason shortfall_of(struct render_job *render_job)
{
    struct reason reason = first_shortfall(render_job);
    str unused = buf_str(&render_job->rendering.unused);
    if (!reason.code && !unused.len)
        return NO_REASON;
    struct buf text = {0};
    buf_add(&text, reason.text);
    if (unused.len)
        buf_printf(&text, "%s" UNUSED_CONTROLS "%.*s", reason.code ? REASON_JOINT : "", STR_ARG(unused));
    return (struct reason){reason.code ? reason.code : REASON_UNEXPLORED,
                           arena_take_buf(&render_job->page->arena, &text)};
}

static void read_rendered(struct job *job)
{
    struct render_job *render_job = CONTAINER_OF(job, struct render_job, reading);
    struct page *page = render_job->page;
    unsigned served_indicators = page->indicators;
    bool was_shell = page->document.looks_empty;
    bool is_xml = media_type_is_xml(page->content_type);
    page->content_type = is_xml ? S("application/xhtml+xml; charset=utf-8") : S("text/html; charset=utf-8");
    page->hash = hash128(buf_str(&render_job->rendering.html), 0);
    page_replace_content(page, &render_job->rendering.html);
    render_job->rendering.html = (struct buf){0};
    page->document = (struct document){0};
    page_parse(page, render_job->context->crawl.network);
    make_routes_pages(page);
    struct response *response = &page->call.response;
    response->storage = arena_str(&response->arena, buf_str(&render_job->rendering.replay_storage));
    page->was_used = render_job->rendering.was_used;
    page->failures = render_job->rendering.failures;
    page->shortfall = shortfall_of(render_job);
    page->indicators = combine_indicators(render_job, served_indicators, was_shell);
}

static void hand_back(struct job *job)
{
    struct render_job *render_job = CONTAINER_OF(job, struct render_job, reading);
    scheduler_request_poll(&render_job->context->crawl.network->scheduler);
    struct job *waiter = render_job->job;
    void (*done)(struct job *) = render_job->done;
    if (render_job->params.is_check) {
        list_remove(&render_job->context->checks, &render_job->among_checks);
        render_job_free(render_job);
    }
    done(waiter);
}

/* Without its session it is expected to, and is fetched again after the login. */
static bool has_shrunk(const struct render_job *render_job)
{
    uint64_t before = render_job->params.copy.size;
    return !render_job->lost_access &&
           render_job->rendering.html.len + MIN(COLLAPSE_SIZE, before / 10) < before;
}

/* Why a page that has shrunk may be no more than its frame; NULL if nothing says so. */
static const char *explain_shrinking(const struct render_job *render_job)
{
    const struct rendering *rendering = &render_job->rendering;
    if (render_job->lacks_site_data)
        return "a request to its site failed or got no answer";
    if (rendering->is_blank)
        return BLANK_CAUSE;
    /* Some pages always show the signs below, so a small loss is taken for an edit. */
    if (2 * (render_job->params.copy.size - rendering->html.len) < rendering->text_length)
        return NULL;
    if (render_job->met_error)
        return "its site answered one of its requests with an error";
    if (render_job->met_void && rendering->text_length <= MAX_FRAME_TEXT)
        return "its site answered one of its requests with nothing";
    if (render_job->missed_shapes.count)
        return "one of its requests was not sent";
    return rendering->looks_unfinished ? "its scripts failed or did not finish it" : NULL;
}

/* Fails a page that may lack something which its copy has. */
static bool keep_copy(struct render_job *render_job)
{
    const struct earlier_copy *copy = &render_job->params.copy;
    if (!copy->size || render_job->context->crawl.network->settings->output.accept_changes)
        return false;
    const char *cause = NULL, *sign = "";
    if (render_job->has_new_defect &&
        !hash128_eq(hash128(buf_str(&render_job->rendering.html), 0), copy->hash)) {
        cause = buf_cstr(&render_job->defect);
    } else if (has_shrunk(render_job) && render_job->page->scripts != SCRIPTS_REFUSED) {
        cause = explain_shrinking(render_job);
        sign = ", and it came out smaller";
    }
    if (cause)
        fail_page(render_job->page, arena_printf(&render_job->page->arena,
                                                 "%s%s; --accept-changes takes it as it is", cause, sign));
    return cause != NULL;
}

static void warn_of_replay(struct render_context *context, const struct rendering *rendering)
{
    if (!rendering->blocks_on_requests || context->has_warned_of_replay ||
        !(context->crawl.network->settings->output.formats & FORMAT_WACZ))
        return;
    context->has_warned_of_replay = true;
    log_warning(
        "%.*s sends synchronous requests, which ReplayWeb.page cannot answer, so the WACZ may not replay; "
        "the mirror holds the pages as they looked",
        STR_ARG(url_origin(&rendering->url)));
}

static void take_rendered(struct render_job *render_job)
{
    struct render_context *context = render_job->context;
    struct buf *defect = &render_job->defect;
    if (render_job->rendering.result == RENDERING_TIMED_OUT)
        failure_note_timeout(render_job);
    if (keep_copy(render_job)) {
        hand_back(&render_job->reading);
        return;
    }
    warn_of_replay(context, &render_job->rendering);
    if (defect->len && !render_job->params.is_check && context->warnings++ < MAX_WARNINGS)
        log_warning("%s may lack a part: %s", render_job->rendering.url.href.ptr, buf_cstr(defect));
    pool_submit(context->crawl.network->pool, &render_job->reading, read_rendered, hand_back);
}

/* A page that is much smaller than its copy may have been taken before it asked for its data. */
static bool has_collapsed(const struct render_job *render_job)
{
    const struct rendering *rendering = &render_job->rendering;
    return rendering->result == RENDERING_SETTLED && !rendering->is_patient && has_shrunk(render_job);
}

static void render_again(struct render_job *render_job)
{
    render_job->rendering.is_patient = true;
    render_job->rendering.html.len = render_job->rendering.unused.len = render_job->defect.len = 0;
    render_job->rendering.failures = 0;
    render_job->request_count = 0;
    render_job->has_new_defect = render_job->lacks_site_data = render_job->met_error = render_job->met_void =
        false;
    map_release(&render_job->answered_shapes);
    subrequests_release(&render_job->answers);
    renderer_submit(render_job->context->renderer, &render_job->rendering);
}

static void rendered(struct rendering *rendering)
{
    struct render_job *render_job = CONTAINER_OF(rendering, struct render_job, rendering);
    struct network *network = render_job->context->crawl.network;
    if (rendering->wants_storage)
        sessions_note_renewal(
            render_job->context->crawl.sessions, &rendering->url,
            (struct web_storage){.json = buf_str(&rendering->last_storage), .login = render_job->login});
    if (has_collapsed(render_job) && !network_is_stopping(network)) {
        render_again(render_job);
        return;
    }
    render_job->context->pages--;
    scheduler_request_poll(&network->scheduler);
    if (rendering->result == RENDERING_NO_BROWSER)
        network_stop(network, &rendering->problem);
    if (network_is_stopping(network))
        return;
    if (rendering->result == RENDERING_FAILED) {
        fail_page(render_job->page, rendering->problem.text);
        hand_back(&render_job->reading);
    } else {
        take_rendered(render_job);
    }
}

static struct jar *lend_jar(struct rendering *rendering)
{
    const struct render_job *render_job = CONTAINER_OF(rendering, struct render_job, rendering);
    return sessions_jar(render_job->context->crawl.sessions, &rendering->url);
}

static struct web_storage lend_storage(struct rendering *rendering)
{
    struct render_job *render_job = CONTAINER_OF(rendering, struct render_job, rendering);
    struct web_storage storage = sessions_web_storage(render_job->context->crawl.sessions, &rendering->url);
    render_job->login = storage.login;
    rendering->landing.len = 0;
    if (render_job->params.depth <= 1 && rendering->is_shell)
        buf_add(&rendering->landing, storage.landing);
    return storage;
}

struct render_job *render_page(struct render_context *context, struct page *page,
                               const struct render_params *params, struct job *job,
                               void (*done)(struct job *))
{
    struct render_job *render_job = mem_alloc(sizeof *render_job);
    *render_job = (struct render_job){
        .context = context,
        .page = page,
        .params = *params,
        .job = job,
        .done = done,
        .rendering = {.url = page->call.request.url,
                      .headers = &page->call.response.headers,
                      .content = buf_str(&page->content->memory),
                      .is_anonymous = page->call.anonymous,
                      .is_shell = page->document.is_shell,
                      .jar = lend_jar,
                      .storage = lend_storage,
                      .judge_controls = params->is_check ? NULL : controls_judge,
                      .request = subrequest_start,
                      .give_up_polls = long_polls_give_up,
                      .done = rendered},
    };
    page->is_rendered = true;
    context->pages++;
    if (params->is_check)
        list_append(&context->checks, &render_job->among_checks);
    if (context->renderer) /* else the crawl is stopping, and the page is left for the next run */
        renderer_submit(context->renderer, &render_job->rendering);
    return render_job;
}

static bool render_check(void *hook_context, struct page *page, struct job *job, void (*done)(struct job *))
{
    struct render_context *context = hook_context;
    if (!render_wants(context, page))
        return false;
    const struct scope_settings *scope = &context->crawl.network->settings->scope;
    struct render_params params = {.root = scope->roots.count - 1, .depth = 1, .is_check = true};
    while (params.root && !url_same_origin(&scope->roots.items[params.root].url, &page->call.request.url))
        params.root--;
    render_page(context, page, &params, job, done);
    return true;
}

void render_job_prepare_archive(struct render_job *render_job)
{
    if (render_job)
        subrequests_archive(render_job);
}

void render_job_add_to_capture(const struct render_job *render_job, struct capture *capture)
{
    if (!render_job)
        return;
    capture->is_rendered = true;
    capture->side_exchanges = render_job->exchanges.items;
    capture->side_exchange_count = render_job->exchanges.count;
}

void render_job_free(struct render_job *render_job)
{
    if (!render_job)
        return;
    subrequests_release(&render_job->answers);
    VEC_RELEASE(&render_job->exchanges);
    map_release(&render_job->answered_shapes);
    map_release(&render_job->missed_shapes);
    buf_release(&render_job->defect);
    buf_release(&render_job->rendering.landing);
    buf_release(&render_job->refusal);
    buf_release(&render_job->rendering.unused);
    buf_release(&render_job->rendering.last_storage);
    buf_release(&render_job->rendering.replay_storage);
    buf_release(&render_job->rendering.html);
    free(render_job);
}
