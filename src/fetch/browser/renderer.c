#include "fetch/browser/renderer.h"

#include "base/log.h"
#include "base/uv_close.h"
#include "fetch/browser/browser.h"
#include "fetch/browser/tab.h"

enum {
    MAX_FAILED_STARTS = 3
};

struct renderer {
    struct tab_host host;
    struct profile *profile;
    struct browser *browser;
    struct list tabs;
    struct list waiting;
    uv_timer_t timer;       /* keeps callbacks out of the caller's calls */
    unsigned failed_starts; /* of the browser, since it last opened a tab */
    struct error failure;   /* why there is no browser, for good */
};

static void dispatch(uv_timer_t *timer);

static void schedule_dispatch(struct renderer *renderer)
{
    uv_timer_start(&renderer->timer, dispatch, 0, 0);
}

static struct tab *tab_of(struct list_node *node)
{
    return CONTAINER_OF(node, struct tab, node);
}

/* A page gets a second try, because another page may have been to blame. */
static void interrupt(struct renderer *renderer, struct rendering *rendering)
{
    if (rendering->was_interrupted) {
        rendering->result = RENDERING_FAILED;
        error_format(&rendering->problem, FAULT_INCOMPLETE, "the browser crashed twice on this page");
        rendering->done(rendering);
        return;
    }
    rendering->was_interrupted = true;
    list_prepend(&renderer->waiting, &rendering->node);
}

static void stop_browser(struct renderer *renderer)
{
    for (struct list_node *node; (node = list_shift(&renderer->tabs));) {
        struct rendering *rendering = tab_free(tab_of(node));
        if (rendering)
            interrupt(renderer, rendering);
    }
    browser_free(renderer->browser);
    profile_free(renderer->profile);
    renderer->browser = NULL;
    renderer->profile = NULL;
    renderer->host.devtools = NULL;
}

static void browser_ended(void *context, const struct error *failure)
{
    struct renderer *renderer = context;
    if (++renderer->failed_starts < MAX_FAILED_STARTS)
        log_line(failure ? LOG_VERBOSE : LOG_WARNING, "the browser stopped working, and is started again");
    else if (failure)
        renderer->failure = *failure;
    else
        error_format(&renderer->failure, FAULT_LOCAL,
                     "the browser keeps failing; --browser-path names another Chromium or Chrome");
    stop_browser(renderer);
    schedule_dispatch(renderer);
}

static void tab_reported(struct tab_host *host, struct tab *tab, enum tab_outcome outcome,
                         struct rendering *rendering)
{
    struct renderer *renderer = CONTAINER_OF(host, struct renderer, host);
    if (outcome == TAB_OPEN_FAILED) {
        if (rendering)
            list_prepend(&renderer->waiting, &rendering->node);
        struct error failure;
        error_format(&failure, FAULT_LOCAL, NO_WINDOW_MESSAGE);
        browser_ended(renderer, &failure);
        return;
    }
    renderer->failed_starts = 0;
    if (outcome != TAB_READY) {
        list_remove(&renderer->tabs, &tab->node);
        tab_free(tab);
    }
    schedule_dispatch(renderer);
    if (outcome == TAB_BLOCKED)
        list_prepend(&renderer->waiting, &rendering->node);
    else if (outcome == TAB_CRASHED && rendering)
        interrupt(renderer, rendering);
    else if (rendering)
        rendering->done(rendering);
}

static void route_event(void *context, str session, str method, json_t *params)
{
    struct renderer *renderer = context;
    LIST_EACH (node, &renderer->tabs) {
        if (session.len && str_eq(session, str_of(tab_of(node)->session))) {
            tab_handle_event(tab_of(node), method, params);
            return;
        }
    }
}

static void anchor_opened(void *context, json_t *result)
{
    struct renderer *renderer = context;
    if (!result) {
        browser_ended(renderer, NULL);
        return;
    }
    renderer->host.devtools = browser_devtools(renderer->browser);
    schedule_dispatch(renderer);
}

/* The browser opens hidden tabs only beside an ordinary one. */
static void context_created(void *context, json_t *result)
{
    struct renderer *renderer = context;
    devtools_copy_id(renderer->host.browser_context, result, "browserContextId");
    json_t *params =
        json_pack("{ss ss}", "url", "about:blank", "browserContextId", renderer->host.browser_context);
    devtools_call(browser_devtools(renderer->browser), NULL, "Target.createTarget", params, anchor_opened,
                  renderer);
}

static struct browser *launch(struct renderer *renderer)
{
    struct buf user_agent = {0};
    buf_printf(&user_agent, "--user-agent=%s", renderer->host.settings->network.user_agent);
    const char *const flags[] = {
        /* What is not intercepted goes to a proxy that cannot be found, and WebRTC may use nothing else. */
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--proxy-server=http://nowhere.invalid",
        "--proxy-bypass-list=<-loopback>",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        /* A page's frames stay in its process, where its tab intercepts their requests. */
        "--disable-site-isolation-trials",
        "--blink-settings=imagesEnabled=false,lazyLoadEnabled=false",
        "--disable-remote-fonts",
        "--disable-gpu",
        "--js-flags=--optimize-for-size", /* collects what earlier pages have left sooner */
        "--mute-audio",
        "--disable-background-timer-throttling",
        "--disable-renderer-backgrounding",
        "--disable-ipc-flooding-protection",
        buf_cstr(&user_agent),
        NULL,
    };
    struct browser_launch options = {
        .settings = renderer->host.settings,
        .profile = renderer->profile,
        .headless = true,
        .flags = flags,
        .event = route_event,
        .ended = browser_ended,
        .context = renderer,
    };
    struct browser *browser = browser_new(renderer->host.loop, &options, &renderer->failure);
    buf_release(&user_agent);
    return browser;
}

/* The pages run in a context of their own, which keeps what they store in memory. */
static void start_browser(struct renderer *renderer)
{
    renderer->profile =
        profile_new(renderer->host.loop, &renderer->host.settings->browser, &renderer->failure);
    renderer->browser = renderer->profile ? launch(renderer) : NULL;
    if (renderer->browser)
        devtools_call(browser_devtools(renderer->browser), NULL, "Target.createBrowserContext", NULL,
                      context_created, renderer);
}

static void isolate_anonymous_pages(struct renderer *renderer)
{
    struct list waiting = list_take(&renderer->waiting);
    for (struct list_node *node; (node = list_shift(&waiting));) {
        struct rendering *rendering = CONTAINER_OF(node, struct rendering, node);
        if (rendering->is_anonymous)
            list_append(&renderer->tabs, &tab_new_isolated(&renderer->host, rendering)->node);
        else
            list_append(&renderer->waiting, node);
    }
}

static void hand_out_pages(struct renderer *renderer)
{
    size_t opening = 0;
    isolate_anonymous_pages(renderer);
    LIST_EACH (node, &renderer->tabs) {
        struct tab *tab = tab_of(node);
        if (tab->state == TAB_OPENING && !tab->rendering)
            opening++;
        if (tab->state == TAB_IDLE && renderer->waiting.count)
            tab_render(tab, CONTAINER_OF(list_shift(&renderer->waiting), struct rendering, node));
    }
    for (; opening < renderer->waiting.count && renderer->tabs.count < renderer->host.settings->browser.tabs;
         opening++)
        list_append(&renderer->tabs, &tab_new(&renderer->host)->node);
}

static void fail_all(struct renderer *renderer)
{
    stop_browser(renderer);
    struct list waiting = list_take(&renderer->waiting);
    for (struct list_node *node; (node = list_shift(&waiting));) {
        struct rendering *rendering = CONTAINER_OF(node, struct rendering, node);
        rendering->result = RENDERING_NO_BROWSER;
        rendering->problem = renderer->failure;
        rendering->done(rendering);
    }
}

static void dispatch(uv_timer_t *timer)
{
    struct renderer *renderer = timer->data;
    if (!renderer->browser && renderer->waiting.count && !renderer->failure.fault)
        start_browser(renderer);
    if (renderer->failure.fault)
        fail_all(renderer);
    else if (renderer->host.devtools)
        hand_out_pages(renderer);
}

struct renderer *renderer_new(uv_loop_t *loop, const struct settings *settings)
{
    struct renderer *renderer = mem_zeroed(1, sizeof *renderer);
    renderer->host = (struct tab_host){.loop = loop, .settings = settings, .report = tab_reported};
    uv_timer_init(loop, &renderer->timer);
    renderer->timer.data = renderer;
    return renderer;
}

void renderer_free(struct renderer *renderer)
{
    if (!renderer)
        return;
    for (struct list_node *node; (node = list_shift(&renderer->tabs));)
        tab_free(tab_of(node));
    stop_browser(renderer);
    map_release(&renderer->host.trials.by_place);
    uv_close((uv_handle_t *)&renderer->timer, free_handle_data);
}

void renderer_submit(struct renderer *renderer, struct rendering *rendering)
{
    rendering->was_interrupted = false;
    list_append(&renderer->waiting, &rendering->node);
    schedule_dispatch(renderer);
}
