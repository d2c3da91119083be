#include "fetch/browser/tab.h"

#include "base/hash.h"
#include "base/uv_close.h"
#include "fetch/browser/browser.h"
#include "fetch/browser/cookies.h"
#include "fetch/browser/intercept.h"
#include "fetch/browser/rest.h"
#include "fetch/browser/scripts.h"
#include "fetch/browser/storage.h"

enum {
    PAGES_PER_TAB = 250, /* then its process is replaced, with whatever the pages have leaked */
    CAPTURE_LIMIT_MS = 5000,
    WINDOW_WIDTH = 1280,
    WINDOW_HEIGHT = 1024,
};

static void time_ran_out(uv_timer_t *timer);
static void load_page(struct tab *tab);

uint64_t tab_time_limit(const struct tab *tab)
{
    return (uint64_t)(tab->host->settings->browser.render_timeout * 1000);
}

void tab_restart_clock(struct tab *tab)
{
    uv_timer_start(&tab->limit, time_ran_out, tab_time_limit(tab), 0);
}

static void command(struct tab *tab, const char *method, json_t *params)
{
    devtools_send(tab->host->devtools, tab->session, method, params);
}

void tab_call_page(struct tab *tab, const char *method, json_t *argument, devtools_reply *reply,
                   void *context)
{
    struct buf script = {0};
    buf_printf(&script, "__hallpass.%s(", method);
    json_append(&script, argument);
    buf_add_char(&script, ')');
    devtools_evaluate(tab->host->devtools, tab->session, buf_str(&script), reply, context);
    buf_release(&script);
    json_decref(argument);
}

static void reset_page(struct tab *tab)
{
    tab->state = TAB_IDLE;
    tab->explore_until = 0;
    tab->is_in_overtime = false;
    uv_timer_stop(&tab->limit);
    devtools_forget(tab->host->devtools, tab);
    rest_forget(tab);
    intercept_abandon(tab);
    json_object_clear(tab->loads);
    map_release(&tab->paths);
    tab->paths = (struct map){0};
}

static struct rendering *drop_page(struct tab *tab)
{
    struct rendering *rendering = tab->rendering;
    tab->rendering = NULL;
    reset_page(tab);
    mover_end(&tab->mover);
    return rendering;
}

static void report(struct tab *tab, enum tab_outcome outcome)
{
    tab->host->report(tab->host, tab, outcome, drop_page(tab));
}

static void fail_page(struct tab *tab, const char *cause)
{
    if (tab->rendering) {
        tab->rendering->result = RENDERING_FAILED;
        error_format(&tab->rendering->problem, FAULT_INCOMPLETE, "%s", cause);
    }
    bool is_blocked = tab->pages > 1 && (tab->state == TAB_LEAVING || tab->state == TAB_ARRIVING);
    report(tab, tab->state == TAB_OPENING ? TAB_OPEN_FAILED : is_blocked ? TAB_BLOCKED : TAB_SPENT);
}

static void captured(void *context, json_t *result)
{
    struct tab *tab = context;
    const json_t *snapshot = devtools_value(result), *html = json_object_get(snapshot, "html");
    if (!json_is_string(html) || json_string_length(html) > RENDER_SIZE_LIMIT) {
        fail_page(tab, "the rendered page could not be read from the browser");
        return;
    }
    if (!mover_accept(&tab->mover, hash64(json_text_at(snapshot, "words"), 0),
                      tab->rendering->result == RENDERING_SETTLED)) {
        reset_page(tab);
        load_page(tab);
        return;
    }
    if (!tab->mover.has_moved)
        tab->failures_at_load = tab->rendering->failures;
    tab->rendering->failures |= tab->failures_at_load;
    buf_add(&tab->rendering->html, (str){json_string_value(html), json_string_length(html)});
    buf_add(&tab->rendering->unused, json_text_at(snapshot, "unused"));
    tab->rendering->is_blank = json_true_at(snapshot, "isBlank");
    tab->rendering->awaits_stream = json_true_at(snapshot, "awaitsStream");
    tab->rendering->blocks_on_requests = json_true_at(snapshot, "blocksOnRequests");
    tab->rendering->was_used = tab->mover.has_moved || json_true_at(snapshot, "isExtended");
    tab->rendering->looks_unfinished = json_true_at(snapshot, "looksUnfinished");
    tab->rendering->text_length = (size_t)json_integer_value(json_object_get(snapshot, "textLength"));
    bool is_reusable =
        tab->rendering->result == RENDERING_SETTLED && tab->pages < PAGES_PER_TAB && !tab->own_context[0];
    report(tab, is_reusable ? TAB_READY : TAB_SPENT);
}

static void take_snapshot(struct tab *tab)
{
    tab->holds_application = tab->mover.has_moved || tab->mover.place;
    json_t *orders = json_pack("{sb so}", "livesOn", tab->holds_application, "landing",
                               json_from_text(buf_str(&tab->rendering->landing)));
    tab_call_page(tab, "snapshot", orders, captured, tab);
}

static void storage_arrived(void *context, json_t *result)
{
    struct tab *tab = context;
    storage_take(result, &tab->rendering->url, &tab->rendering->last_storage);
    take_snapshot(tab);
}

static void replay_storage_arrived(void *context, json_t *result)
{
    struct buf *storage = &((struct tab *)context)->rendering->replay_storage;
    storage->len = 0;
    buf_add(storage, str_of(json_string_value(devtools_value(result))));
}

void tab_capture(struct tab *tab, enum rendering_result result)
{
    tab->state = TAB_CAPTURING;
    tab->rendering->result = result;
    rest_forget(tab);
    /* A page that never became idle most likely hangs; one that did may be large, and slow to write out. */
    uint64_t limit =
        result == RENDERING_SETTLED ? tab_time_limit(tab) : MIN(tab_time_limit(tab), CAPTURE_LIMIT_MS);
    uv_timer_start(&tab->limit, time_ran_out, limit, 0);
    if (tab->host->settings->output.formats & FORMAT_WARC)
        storage_read_for_replay(tab->host->devtools, tab->session, replay_storage_arrived, tab);
    if (tab->rendering->wants_storage) {
        storage_read(tab->host->devtools, tab->session, storage_arrived, tab);
    } else {
        storage_mask_tokens(tab->host->devtools, tab->session);
        take_snapshot(tab);
    }
}

static void explain_timeout(struct tab *tab)
{
    struct error *problem = &tab->rendering->problem;
    if (!tab->requests.first) {
        error_format(problem, FAULT_INCOMPLETE, "it did not come to rest; --render-timeout allows it longer");
        return;
    }
    const struct url *url = &CONTAINER_OF(tab->requests.first, struct page_request, node)->request.url;
    error_format(
        problem, FAULT_INCOMPLETE,
        "it was still waiting for %.*s; --exclude refuses that request, and --render-timeout waits longer",
        STR_ARG(url_without_query(url)));
}

static void time_ran_out(uv_timer_t *timer)
{
    struct tab *tab = timer->data;
    if (tab->state != TAB_RUNNING) {
        fail_page(tab, "the page hangs in the browser; --render-timeout allows it longer");
    } else if (!tab->is_in_overtime && tab->rendering->give_up_polls(tab->rendering)) {
        tab->is_in_overtime = true;
        tab_restart_clock(tab);
    } else {
        explain_timeout(tab);
        tab_capture(tab, RENDERING_TIMED_OUT);
    }
}

void tab_hold_clock(struct tab *tab, bool is_held)
{
    tab->held += is_held ? 1 : -1;
    if (tab->state == TAB_CAPTURING)
        return;
    if (is_held && tab->held == 1) {
        tab->time_left = uv_timer_get_due_in(&tab->limit);
        uv_timer_stop(&tab->limit);
    } else if (tab->held == 0) {
        uv_timer_start(&tab->limit, time_ran_out, tab->time_left, 0);
    }
}

static void frame_navigated(struct tab *tab, json_t *params)
{
    if (tab->state != TAB_ARRIVING || json_object_get(json_object_get(params, "frame"), "parentId"))
        return;
    tab->state = TAB_RUNNING;
    tab->has_new_requests = true;
    tab_note_traffic(tab);
}

static void dialog_opened(struct tab *tab, json_t *params)
{
    bool is_leaving = str_eq(json_text_at(params, "type"), S("beforeunload"));
    command(tab, "Page.handleJavaScriptDialog", json_pack("{sb}", "accept", is_leaving));
}

static void crashed(struct tab *tab, json_t *params)
{
    (void)params;
    report(tab, tab->state == TAB_OPENING ? TAB_OPEN_FAILED : TAB_CRASHED);
}

void tab_handle_event(struct tab *tab, str method, json_t *params)
{
    static const struct {
        str method;
        void (*handle)(struct tab *tab, json_t *params);
    } handlers[] = {
        {S_INIT("Fetch.requestPaused"), intercept_request},
        {S_INIT("Network.requestWillBeSent"), rest_load_began},
        {S_INIT("Network.loadingFinished"), rest_load_ended},
        {S_INIT("Network.loadingFailed"), rest_load_ended},
        {S_INIT("Page.frameNavigated"), frame_navigated},
        {S_INIT("Page.javascriptDialogOpening"), dialog_opened},
        {S_INIT("Inspector.targetCrashed"), crashed},
        {S_INIT("Inspector.detached"), crashed},
    };
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        if (str_eq(method, handlers[i].method))
            handlers[i].handle(tab, params);
}

static void navigated(void *context, json_t *result)
{
    if (!result || json_text_at(result, "errorText").len)
        fail_page(context, "the browser would not open the page");
}

static void navigate(void *context, json_t *result)
{
    (void)result;
    struct tab *tab = context;
    tab->holds_application = false;
    json_t *params = json_pack("{ss}", "url", tab->rendering->url.href.ptr);
    devtools_call(tab->host->devtools, tab->session, "Page.navigate", params, navigated, tab);
}

static void load_page(struct tab *tab)
{
    tab->state = TAB_LEAVING;
    tab_restart_clock(tab);
    if (tab->holds_application)
        devtools_evaluate(tab->host->devtools, tab->session, S("__hallpass.leave()"), navigate, tab);
    else
        navigate(tab, NULL);
}

static void move_to_page(struct tab *tab)
{
    tab->state = TAB_RUNNING;
    tab->has_new_requests = true;
    tab_restart_clock(tab);
    rest_call_page(tab, "move", json_from_text(tab->rendering->url.href), NULL);
    tab_note_traffic(tab);
}

/* These two tell whether the tab has got something new. */
static bool give_cookies(struct tab *tab, struct jar *jar)
{
    json_t *cookies = cookies_for_scripts(jar);
    bool are_new = !json_equal(cookies, tab->cookies);
    json_decref(tab->cookies);
    tab->cookies = cookies;
    if (are_new)
        command(tab, "Network.setCookies", json_pack("{sO}", "cookies", cookies));
    return are_new;
}

static bool give_storage(struct tab *tab, struct web_storage storage)
{
    uint64_t hash = hash64(storage.json, storage.login);
    bool is_new = storage.json.len && hash != tab->storage_hash;
    if (is_new)
        storage_restore(tab->host->devtools, tab->session, storage.json, storage.login);
    tab->storage_hash = hash;
    return is_new;
}

void tab_render(struct tab *tab, struct rendering *rendering)
{
    tab->rendering = rendering;
    tab->pages++;
    if (!rendering->is_anonymous && give_cookies(tab, rendering->jar(rendering)))
        tab->mover.place = 0;
    if (!rendering->is_anonymous && give_storage(tab, rendering->storage(rendering)))
        tab->mover.place = 0;
    bool may_move = rendering->is_shell && rendering->judge_controls && !rendering->is_patient;
    if (mover_begin(&tab->mover, &tab->host->trials,
                    may_move ? move_place_of(&rendering->url, rendering->content) : 0))
        move_to_page(tab);
    else
        load_page(tab);
}

static void prepared(void *context, json_t *result)
{
    struct tab *tab = context;
    if (result && tab->rendering)
        tab_render(tab, tab->rendering);
    else
        report(tab, result ? TAB_READY : TAB_OPEN_FAILED);
}

static void attached(void *context, json_t *result)
{
    struct tab *tab = context;
    if (!devtools_copy_id(tab->session, result, "sessionId")) {
        report(tab, TAB_OPEN_FAILED);
        return;
    }
    command(tab, "Page.enable", NULL);
    command(tab, "Network.enable", json_pack("{si si}", "maxTotalBufferSize", 0, "maxResourceBufferSize", 0));
    command(tab, "Emulation.setDeviceMetricsOverride",
            json_pack("{si si si sb}", "width", WINDOW_WIDTH, "height", WINDOW_HEIGHT, "deviceScaleFactor", 1,
                      "mobile", 0));
    command(tab, "Fetch.enable", NULL);
    json_t *source = json_sprintf("(%.*s)(%.*s, %.*s, %.*s)", STR_ARG(SETTLE_JS), STR_ARG(SNAPSHOT_JS),
                                  STR_ARG(CONTROLS_JS), STR_ARG(EXPLORE_JS));
    devtools_call(tab->host->devtools, tab->session, "Page.addScriptToEvaluateOnNewDocument",
                  json_pack("{so}", "source", source), prepared, tab);
}

static void created(void *context, json_t *result)
{
    struct tab *tab = context;
    if (devtools_copy_id(tab->target, result, "targetId"))
        devtools_attach(tab->host->devtools, tab->target, attached, tab);
    else
        report(tab, TAB_OPEN_FAILED);
}

static struct tab *tab_alloc(struct tab_host *host)
{
    struct tab *tab = mem_zeroed(1, sizeof *tab);
    tab->host = host;
    tab->loads = json_object();
    tab->cookies = json_array();
    uv_timer_init(host->loop, &tab->limit);
    uv_timer_init(host->loop, &tab->unread);
    tab->limit.data = tab->unread.data = tab;
    uv_timer_start(&tab->limit, time_ran_out, BROWSER_START_LIMIT_MS, 0);
    return tab;
}

struct tab *tab_new(struct tab_host *host)
{
    struct tab *tab = tab_alloc(host);
    /* A hidden tab has no toolbar to update and draws nothing, which halves the work for a page. */
    json_t *params = json_pack("{ss ss sb sb}", "url", "about:blank", "browserContextId",
                               host->browser_context, "hidden", 1, "background", 1);
    devtools_call(host->devtools, NULL, "Target.createTarget", params, created, tab);
    return tab;
}

static void context_created(void *context, json_t *result)
{
    struct tab *tab = context;
    if (!devtools_copy_id(tab->own_context, result, "browserContextId")) {
        report(tab, TAB_OPEN_FAILED);
        return;
    }
    json_t *params = json_pack("{ss ss}", "url", "about:blank", "browserContextId", tab->own_context);
    devtools_call(tab->host->devtools, NULL, "Target.createTarget", params, created, tab);
}

struct tab *tab_new_isolated(struct tab_host *host, struct rendering *rendering)
{
    struct tab *tab = tab_alloc(host);
    tab->rendering = rendering;
    devtools_call(host->devtools, NULL, "Target.createBrowserContext", NULL, context_created, tab);
    return tab;
}

static void first_timer_closed(uv_handle_t *timer)
{
    struct tab *tab = timer->data;
    uv_close((uv_handle_t *)&tab->unread, free_handle_data);
}

struct rendering *tab_free(struct tab *tab)
{
    struct rendering *rendering = drop_page(tab);
    devtools_send(tab->host->devtools, NULL, "Target.closeTarget",
                  json_pack("{ss}", "targetId", tab->target));
    if (tab->own_context[0])
        devtools_send(tab->host->devtools, NULL, "Target.disposeBrowserContext",
                      json_pack("{ss}", "browserContextId", tab->own_context));
    json_decref(tab->loads);
    json_decref(tab->cookies);
    uv_close((uv_handle_t *)&tab->limit, first_timer_closed);
    return rendering;
}
