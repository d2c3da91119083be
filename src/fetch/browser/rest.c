#include "fetch/browser/rest.h"

enum {
    UNREAD_LIMIT_MS = 1000, /* for a page to read answers that it has been given */
    EXPLORE_FACTOR = 4,     /* times the page's time limit, for exploring that opens no record */
};

void rest_forget(struct tab *tab)
{
    devtools_forget(tab->host->devtools, &tab->loads);
    uv_timer_stop(&tab->unread);
}

static void stepped(void *loads, json_t *result);
static void await_rest(struct tab *tab);

void rest_call_page(struct tab *tab, const char *method, json_t *argument, devtools_reply *reply)
{
    tab_call_page(tab, method, argument, reply, &tab->loads);
}

static void settled(void *loads, json_t *result)
{
    struct tab *tab = CONTAINER_OF(loads, struct tab, loads);
    /* A page that cannot be asked cannot be captured either, which is reported then. */
    const json_t *state = devtools_value(result);
    if (json_true_at(state, "hasTimers")) {
        rest_call_page(tab, "skipToTimer", json_null(), NULL);
        await_rest(tab);
        return;
    }
    uint64_t now = uv_now(tab->host->loop);
    json_int_t records = json_integer_value(json_object_get(state, "records"));
    if (!tab->explore_until || records > tab->records)
        tab->explore_until = now + EXPLORE_FACTOR * tab_time_limit(tab);
    tab->records = records;
    if (!tab->rendering->judge_controls || now > tab->explore_until) {
        tab_capture(tab, RENDERING_SETTLED);
        return;
    }
    tab_restart_clock(tab); /* each step has its own */
    rest_call_page(tab, "explore", json_string(""), stepped);
}

static void await_rest(struct tab *tab)
{
    json_int_t patience = tab->rendering->is_patient ? (json_int_t)tab_time_limit(tab) / 2 : 0;
    json_t *orders = json_pack("{sb sI sb}", "hasNewRequests", tab->has_new_requests, "patience", patience,
                               "isShell", tab->rendering->is_shell);
    tab->has_new_requests = false;
    rest_call_page(tab, "settle", orders, settled);
}

/* The answer is an outline of controls to judge, or true after a click or a scroll. */
static void stepped(void *loads, json_t *result)
{
    struct tab *tab = CONTAINER_OF(loads, struct tab, loads);
    const json_t *answer = devtools_value(result);
    if (json_is_string(answer)) {
        struct buf verdicts = {0};
        tab->rendering->judge_controls(tab->rendering, str_of(json_string_value(answer)), &verdicts);
        rest_call_page(tab, "explore", json_from_text(verdicts.len ? buf_str(&verdicts) : S("a")), stepped);
        buf_release(&verdicts);
    } else if (json_is_true(answer)) {
        await_rest(tab);
    } else {
        tab_capture(tab, RENDERING_SETTLED);
    }
}

static void give_up_on_loads(uv_timer_t *timer)
{
    struct tab *tab = timer->data;
    json_object_clear(tab->loads);
    tab_note_traffic(tab);
}

/* The page reports its loads on the same channel as its being idle, so none can begin unnoticed. */
void tab_note_traffic(struct tab *tab)
{
    rest_forget(tab);
    if (tab->state != TAB_RUNNING || tab->requests.count)
        return;
    if (json_object_size(tab->loads)) {
        uv_timer_start(&tab->unread, give_up_on_loads, UNREAD_LIMIT_MS, 0);
        return;
    }
    await_rest(tab);
}

void rest_load_began(struct tab *tab, json_t *params)
{
    /* A worker's script has no loader, and its end is reported to the worker. */
    if (tab->state != TAB_RUNNING || !json_text_at(params, "loaderId").len)
        return;
    json_object_set_new(tab->loads, json_text_at(params, "requestId").ptr, json_null());
    tab_note_traffic(tab);
}

void rest_load_ended(struct tab *tab, json_t *params)
{
    if (json_object_del(tab->loads, json_text_at(params, "requestId").ptr) == 0)
        tab_note_traffic(tab);
}
