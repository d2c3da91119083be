#include <sys/resource.h>
#include <unistd.h>

#include "base/uv_close.h"
#include "fetch/address.h"
#include "fetch/handle.h"

enum {
    WANTED_FILES = 8192,
    RESERVED_FILES = 96,    /* for the state, the outputs and the pool */
    FILES_PER_TRANSFER = 4, /* its socket, a spool file, and two connections that are kept for reuse */
    MAX_TRANSFERS = 512,
    NUDGE_MS = 4,
    TRICKLE_TIMEOUTS = 5, /* over this many times --timeout, a transfer must keep to TRICKLE_RATE */
    TRICKLE_RATE = 32,    /* bytes a second */
};

static unsigned transfers_within_file_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = {MIN(limit.rlim_max, (rlim_t)WANTED_FILES), limit.rlim_max};
    if (raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    rlim_t spare = limit.rlim_cur - MIN(limit.rlim_cur * 3 / 4, (rlim_t)RESERVED_FILES);
    return (unsigned)MAX(1, MIN(spare / FILES_PER_TRANSFER, (rlim_t)MAX_TRANSFERS));
}

static uint64_t timeout_ms(const struct fetcher *fetcher)
{
    return (uint64_t)(fetcher->settings->timeout * 1000);
}

static double latency_of(const struct handle *handle)
{
    curl_off_t asked = 0, answered = 0; /* microseconds */
    curl_easy_getinfo(handle->easy, CURLINFO_PRETRANSFER_TIME_T, &asked);
    curl_easy_getinfo(handle->easy, CURLINFO_STARTTRANSFER_TIME_T, &answered);
    return (double)MAX(answered - asked, 0) / 1000;
}

static void deliver(struct handle *handle)
{
    struct fetcher *fetcher = handle->fetcher;
    struct transfer *transfer = handle->transfer;
    struct response *response = transfer->response;
    fetcher->bytes_in_memory -= handle->progress.bytes_in_memory;
    resume_finish(handle);
    if (response->result == TRANSFER_OK)
        body_seal(&response->body);
    else
        body_release(&response->body);
    response->time = time(NULL);
    response->latency = latency_of(handle);
    if (handle->option_result)
        handle_free(handle);
    else
        list_prepend(&fetcher->idle[handle->kind], &handle->node);
    transfer->done(transfer);
}

static void on_watchdog(uv_timer_t *timer);

static void run_watchdog_within(struct fetcher *fetcher, uint64_t milliseconds)
{
    uv_timer_t *watchdog = &fetcher->watchdog;
    uint64_t period = MAX(10, MIN(timeout_ms(fetcher) / 8, 1000));
    if (!uv_is_active((uv_handle_t *)watchdog) || milliseconds < uv_timer_get_due_in(watchdog))
        uv_timer_start(watchdog, on_watchdog, MIN(milliseconds, period), period);
}

/* The running transfers keep the loop alive through the watchdog; sockets and libcurl's timers never do. */
static void stop_idle_watchdog(struct fetcher *fetcher)
{
    if (!fetcher->running.count && !fetcher->stopped.count)
        uv_timer_stop(&fetcher->watchdog);
}

static void deliver_later(struct handle *handle, uint64_t milliseconds)
{
    struct fetcher *fetcher = handle->fetcher;
    handle->deliver_at = uv_now(fetcher->watchdog.loop) + milliseconds;
    list_append(&fetcher->stopped, &handle->node);
    run_watchdog_within(fetcher, milliseconds);
}

static void stop(struct handle *handle)
{
    engine_remove(handle->engine, handle->easy);
    list_remove(&handle->fetcher->running, &handle->node);
    receive_flush(handle);
    deliver_later(handle, 0);
}

static void check_progress(struct handle *handle, uint64_t now)
{
    struct transfer_progress *progress = &handle->progress;
    uint64_t timeout = timeout_ms(handle->fetcher);
    uint64_t period = now - progress->period_start;
    bool was_overdue = progress->is_overdue;
    progress->is_overdue = now - progress->received_at > timeout;
    uint64_t patience = (uint64_t)(handle->transfer->request->long_poll_after * 1000);
    if (patience && progress->is_connected && now - progress->received_at > patience) {
        outcome_fail(handle, TRANSFER_PERMANENT_FAILURE, "it is taken for a long poll");
        handle->transfer->response->is_long_poll = true;
        stop(handle);
    } else if (progress->is_overdue && !was_overdue) {
        /* This process may have been suspended, so the sockets are read once more. */
        progress->period_start = now;
        run_watchdog_within(handle->fetcher, NUDGE_MS);
    } else if (progress->is_overdue) {
        outcome_fail(handle, TRANSFER_FAILED, "%s within %g seconds; --timeout allows more",
                     progress->is_connected ? "no progress" : "no connection",
                     handle->fetcher->settings->timeout);
        stop(handle);
    } else if (period > TRICKLE_TIMEOUTS * timeout && progress->period_bytes * 1000 < TRICKLE_RATE * period) {
        outcome_fail(handle, TRANSFER_PERMANENT_FAILURE,
                     "the answer trickles in at under %d bytes a second; a longer --timeout allows more",
                     TRICKLE_RATE);
        stop(handle);
    } else if (period > TRICKLE_TIMEOUTS * timeout) {
        progress->period_start = now;
        progress->period_bytes = 0;
    }
}

void fetcher_nudge_soon(struct fetcher *fetcher)
{
    run_watchdog_within(fetcher, NUDGE_MS);
}

static void nudge(struct fetcher *fetcher)
{
    LIST_EACH (node, &fetcher->running) {
        struct handle *handle = CONTAINER_OF(node, struct handle, node);
        if (handle->progress.needs_nudges) {
            /* The end of a pause makes libcurl look at the transfer again. */
            curl_easy_pause(handle->easy, CURLPAUSE_SEND);
            curl_easy_pause(handle->easy, CURLPAUSE_CONT);
            fetcher_nudge_soon(fetcher);
        }
    }
}

static void on_watchdog(uv_timer_t *timer)
{
    struct fetcher *fetcher = timer->data;
    nudge(fetcher);
    uint64_t now = poller_clock(fetcher->poller);
    for (struct list_node *node = fetcher->running.first, *next; node && timeout_ms(fetcher); node = next) {
        next = node->next;
        check_progress(CONTAINER_OF(node, struct handle, node), now);
    }
    struct list stopped = list_take(&fetcher->stopped);
    for (struct list_node *node; (node = list_shift(&stopped));) {
        struct handle *handle = CONTAINER_OF(node, struct handle, node);
        if (handle->deliver_at <= uv_now(timer->loop) || fetcher->is_cancelled)
            deliver(handle);
        else
            deliver_later(handle, handle->deliver_at - uv_now(timer->loop));
    }
    stop_idle_watchdog(fetcher);
}

static void launch(struct handle *handle)
{
    struct fetcher *fetcher = handle->fetcher;
    struct transfer *transfer = handle->transfer;
    uint64_t now = poller_clock(fetcher->poller);
    handle->progress = (struct transfer_progress){.received_at = now, .period_start = now};
    handle->engine = transfer->channel ? transfer->channel->engine : fetcher->engine;
    handle_prepare(handle);
    if (transfer->route.proxy && transfer->public_only &&
        !host_looks_public(url_host(&transfer->request->url)))
        connection_refuse_address(handle);
    else if (handle->option_result)
        outcome_fail(handle, TRANSFER_PERMANENT_FAILURE, "libcurl cannot make this request: %s",
                     curl_easy_strerror(handle->option_result));
    else if (!transfer->response->result && !engine_add(handle->engine, handle->easy))
        outcome_fail(handle, TRANSFER_LOCAL_FAULT,
                     "libcurl cannot start a transfer; memory may have run out");
    if (transfer->response->result) {
        deliver_later(handle, 0);
        return;
    }
    list_append(&fetcher->running, &handle->node);
    run_watchdog_within(fetcher, UINT64_MAX);
}

/*
 * libcurl repeats a request whose kept connection had closed, five times at most. Version 7 counts those over
 * the handle's whole life, and starts afresh only when it gives up.
 */
static bool ran_out_of_retries(struct handle *handle, CURLcode code)
{
    bool is_early =
        code == CURLE_SEND_ERROR && strstr(handle->error_text, "Connection died") && !handle->is_repeated;
    handle->is_repeated |= is_early;
    return is_early;
}

void fetcher_resume(struct handle *handle)
{
    if (handle->transfer->response->result) {
        deliver_later(handle, 0);
        return;
    }
    receive_reset(handle);
    launch(handle);
}

static void on_finished(CURL *easy, CURLcode code)
{
    char *private = NULL;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &private);
    struct handle *handle = (void *)private;
    struct fetcher *fetcher = handle->fetcher;
    list_remove(&fetcher->running, &handle->node);
    receive_flush(handle);
    if (handle->kind == HANDLE_HTTP_WITH_JAR)
        large_cookies_finish(handle);
    if (workaround_fetch_issuer(handle, code))
        return;
    if (ran_out_of_retries(handle, code) || workaround_fall_back(handle, code) ||
        (handle->kind == HANDLE_FTP && !ftp_finish(handle, code))) {
        receive_reset(handle);
        launch(handle);
        return;
    }
    if (handle->kind == HANDLE_GOPHER)
        gopher_finish(handle, code);
    else if (handle->kind != HANDLE_FTP)
        outcome_finish(handle, code);
    /* A small body arrives in one piece, so --limit-rate can only hold back what follows it. */
    if (poller_debt(fetcher->poller))
        deliver_later(handle, poller_debt(fetcher->poller));
    else
        deliver(handle);
    stop_idle_watchdog(fetcher);
}

static enum handle_kind kind_for(const struct transfer *transfer)
{
    const struct url *url = &transfer->request->url;
    if (transfer->opens_tunnel)
        return HANDLE_TUNNEL;
    if (url_is_http(url))
        return transfer->jar ? HANDLE_HTTP_WITH_JAR : HANDLE_HTTP;
    if (url->scheme == SCHEME_GOPHER)
        return HANDLE_GOPHER;
    return url->scheme == SCHEME_FTP && route_has_http_proxy(&transfer->route) ? HANDLE_HTTP : HANDLE_FTP;
}

void fetcher_start(struct fetcher *fetcher, struct transfer *transfer)
{
    enum handle_kind kind = kind_for(transfer);
    struct list_node *idle = list_shift(&fetcher->idle[kind]);
    struct handle *handle = idle ? CONTAINER_OF(idle, struct handle, node) : handle_new(fetcher, kind);
    handle->transfer = transfer;
    handle->ftp_step = handle->issuer_fetches = 0;
    handle->ftp_exists = false;
    handle->is_repeated = false;
    transfer->connection_lost = transfer->proxy_refused = false;
    transfer->has_advanced = transfer->refuses_ranges = false;
    transfer->channel_binding = (str){0};
    launch(handle);
}

void fetcher_cancel_all(struct fetcher *fetcher)
{
    fetcher->is_cancelled = true;
    if (fetcher->stopped.count)
        run_watchdog_within(fetcher, 0);
    while (fetcher->running.first) {
        struct handle *handle = CONTAINER_OF(fetcher->running.first, struct handle, node);
        outcome_fail(handle, TRANSFER_CANCELLED, "cancelled");
        stop(handle);
    }
}

struct fetcher *fetcher_new(uv_loop_t *loop, const struct network_settings *settings, const char *spool,
                            struct error *error)
{
    CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT);
    if (code) {
        fail_with(error, FAULT_LOCAL, "cannot start libcurl: %s", curl_easy_strerror(code));
        return NULL;
    }
    /* With CURLOPT_NOSIGNAL, a TLS write to a closed connection would otherwise end the program. */
    signal(SIGPIPE, SIG_IGN);
    struct fetcher *fetcher = mem_alloc(sizeof *fetcher);
    *fetcher =
        (struct fetcher){.settings = settings, .spool = spool, .capacity = transfers_within_file_limit()};
    fetcher->poller = poller_new(loop, settings->limit_rate, on_finished);
    fetcher->engine = engine_new(fetcher->poller, 2 * fetcher->capacity);
    if (settings->total_connections)
        fetcher->capacity = MIN(fetcher->capacity, settings->total_connections);
    uv_timer_init(loop, &fetcher->watchdog);
    fetcher->watchdog.data = fetcher;
    return fetcher;
}

void fetcher_free(struct fetcher *fetcher)
{
    if (!fetcher)
        return;
    for (size_t kind = 0; kind < HANDLE_KIND_COUNT; kind++)
        for (struct list_node *node; (node = list_shift(&fetcher->idle[kind]));)
            handle_free(CONTAINER_OF(node, struct handle, node));
    engine_free(fetcher->engine);
    poller_free(fetcher->poller);
    map_release(&fetcher->ftp_servers);
    map_release(&fetcher->http1_origins);
    map_release(&fetcher->weak_group_origins);
    trust_release(&fetcher->trust);
    uv_close((uv_handle_t *)&fetcher->watchdog, free_handle_data);
    curl_global_cleanup();
}

unsigned fetcher_capacity(const struct fetcher *fetcher)
{
    return fetcher->capacity;
}

uint64_t fetcher_bytes_received(const struct fetcher *fetcher)
{
    return fetcher->bytes_received;
}

void fetcher_set_rate(struct fetcher *fetcher, uint64_t rate)
{
    poller_set_rate(fetcher->poller, rate);
}

struct channel *channel_new(struct fetcher *fetcher)
{
    struct channel *channel = mem_alloc(sizeof *channel);
    *channel = (struct channel){.engine = engine_new(fetcher->poller, 1), .tunnel = CURL_SOCKET_BAD};
    return channel;
}

void channel_free(struct channel *channel)
{
    if (channel->tunnel != CURL_SOCKET_BAD)
        close(channel->tunnel);
    engine_free(channel->engine);
    free(channel);
}
