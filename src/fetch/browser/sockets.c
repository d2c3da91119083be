/*
 * The login browser's WebSockets, which it cannot intercept. A script stops them in the page and its workers.
 * A worker whose page goes away runs on without waiting for that, so its own script comes with a policy too.
 */
#include "fetch/browser/attempt.h"
#include "fetch/browser/scripts.h"

/* A worker waits before its first statement until it is let go. */
static void attach_to_workers(struct login_attempt *attempt, const char *session, json_t *filter)
{
    devtools_send(attempt->devtools, session, "Target.setAutoAttach",
                  json_pack("{sb sb sb so}", "autoAttach", 1, "waitForDebuggerOnStart", 1, "flatten", 1,
                            "filter", filter));
}

static void attach_to_children(struct login_attempt *attempt, const char *session)
{
    attach_to_workers(attempt, session, json_pack("[{ss}]", "type", "worker"));
}

void sockets_watch(struct login_attempt *attempt)
{
    attempt->workers = json_object();
    attach_to_children(attempt, attempt->session);
    attach_to_workers(attempt, NULL,
                      json_pack("[{ss} {ss}]", "type", "shared_worker", "type", "service_worker"));
}

static void add_ban(const struct login_attempt *attempt, struct buf *script)
{
    json_t *host = json_from_text(url_host(&attempt->start));
    buf_printf(script, "(%.*s)(", STR_ARG(SOCKETS_JS));
    json_append(script, host);
    buf_add(script, S(", \"" NO_SOCKETS_POLICY "\")"));
    json_decref(host);
}

static void run_in_workers(struct login_attempt *attempt, str script)
{
    for (void *each = json_object_iter(attempt->workers); each;
         each = json_object_iter_next(attempt->workers, each))
        devtools_evaluate(attempt->devtools, json_object_iter_key(each), script, NULL, attempt);
}

void sockets_forbid_new(struct login_attempt *attempt)
{
    if (attempt->forbids_sockets)
        return;
    attempt->forbids_sockets = true;
    struct buf script = {0};
    add_ban(attempt, &script);
    devtools_send(attempt->devtools, attempt->session, "Page.addScriptToEvaluateOnNewDocument",
                  json_pack("{so sb}", "source", json_from_text(buf_str(&script)), "runImmediately", 1));
    run_in_workers(attempt, buf_str(&script));
    buf_release(&script);
}

void sockets_mute(struct login_attempt *attempt)
{
    str script = S("globalThis[Symbol.for('hallpass.WebSocket')].prototype.send = () => {}");
    devtools_evaluate(attempt->devtools, attempt->session, script, NULL, attempt);
    run_in_workers(attempt, script);
}

bool sockets_need_policy(const struct login_attempt *attempt, const struct url *url, str type)
{
    return attempt->forbids_sockets && str_is_one_of(type, "Script Other") &&
           login_site_has(&attempt->start, url);
}

void sockets_add_policy(struct login_attempt *attempt, const json_t *paused)
{
    json_t *reply = json_pack("{sO}", "requestId", json_object_get(paused, "requestId"));
    json_t *headers = json_object_get(paused, "responseHeaders");
    if (json_integer_value(json_object_get(paused, "responseStatusCode")) / 100 != 2 || !headers) {
        devtools_send(attempt->devtools, NULL, "Fetch.continueRequest", reply);
        return;
    }
    json_array_append_new(
        headers, json_pack("{ss ss}", "name", "Content-Security-Policy", "value", NO_SOCKETS_POLICY));
    json_object_set(reply, "responseHeaders", headers);
    json_object_set(reply, "responseCode", json_object_get(paused, "responseStatusCode"));
    devtools_send(attempt->devtools, NULL, "Fetch.continueResponse", reply);
}

static void worker_started(struct login_attempt *attempt, const char *session)
{
    json_object_set_new(attempt->workers, session, json_null());
    attach_to_children(attempt, session);
    devtools_send(attempt->devtools, session, "Network.enable", NULL); /* its socket may be the login's */
    if (attempt->forbids_sockets) {
        devtools_send(attempt->devtools, session, "Debugger.enable", NULL);
        devtools_send(attempt->devtools, session, "Debugger.setInstrumentationBreakpoint",
                      json_pack("{ss}", "instrumentation", "beforeScriptExecution"));
    }
    devtools_send(attempt->devtools, session, "Runtime.runIfWaitingForDebugger", NULL);
}

struct paused_worker {
    struct devtools *devtools;
    const char *session;
};

/* Only after the ban has run, since a worker takes this command ahead of a script that waits. */
static void resume_worker(void *context, json_t *result)
{
    (void)result;
    const struct paused_worker *worker = context;
    devtools_send(worker->devtools, worker->session, "Debugger.disable", NULL);
}

/* Any earlier, a worker's globals are not ready, and touching them crashes the browser. */
static void worker_paused(struct login_attempt *attempt, const char *session)
{
    struct buf script = {0};
    add_ban(attempt, &script);
    struct paused_worker *worker = ARENA_NEW(&attempt->arena, struct paused_worker);
    *worker = (struct paused_worker){attempt->devtools, arena_cstr(&attempt->arena, str_of(session))};
    devtools_call(attempt->devtools, session, "Runtime.evaluate",
                  json_pack("{so}", "expression", json_from_text(buf_str(&script))), resume_worker, worker);
    buf_release(&script);
}

void sockets_handle_event(struct login_attempt *attempt, str session, str method, json_t *params)
{
    const char *child = json_text_at(params, "sessionId").ptr;
    str type = json_text_at(json_object_get(params, "targetInfo"), "type");
    if (str_eq(method, S("Target.attachedToTarget")) && str_ends(type, S("worker")))
        worker_started(attempt, child);
    else if (str_eq(method, S("Target.detachedFromTarget")))
        json_object_del(attempt->workers, child);
    else if (str_eq(method, S("Debugger.paused")))
        worker_paused(attempt, session.ptr);
}
