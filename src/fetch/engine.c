#include "fetch/engine.h"

#include <assert.h>
#include <unistd.h>

#include "base/list.h"
#include "base/vec.h"

enum {
    BURST_MS = 20 /* how far transfers may run ahead of the rate */
};

/*
 * libcurl drops a socket after each request and asks for it again at the next. An adopted socket stays in the
 * kernel's poll set meanwhile, which saves several system calls a request.
 */
struct watcher {
    uv_poll_t poll;
    struct list_node parking;
    struct engine *engine;
    curl_socket_t fd;
    int wanted, polled; /* enum uv_poll_event */
    bool is_adopted, is_open, is_parked;
};

struct poller {
    uv_loop_t *loop;
    void (*finished)(CURL *easy, CURLcode code);
    VEC(struct watcher *) watchers; /* by descriptor */

    uint64_t rate;
    double paid_until;  /* the loop's time at which the bytes so far are within the rate */
    struct list parked; /* watchers that wait for that time */
    uv_timer_t resume;
    uint64_t parked_at, parked_ms;
};

struct engine {
    struct poller *poller;
    CURLM *multi;
    uv_timer_t timer;
    bool is_cancelling;
};

static void free_owner(uv_handle_t *handle)
{
    free(handle->data);
}

uint64_t poller_debt(const struct poller *poller)
{
    double ahead = poller->paid_until - (double)uv_now(poller->loop);
    return ahead > BURST_MS ? (uint64_t)ahead : 0;
}

void poller_set_rate(struct poller *poller, uint64_t rate)
{
    poller->rate = rate;
}

void poller_charge(struct poller *poller, size_t bytes)
{
    if (poller->rate)
        poller->paid_until = MAX(poller->paid_until, (double)uv_now(poller->loop) - BURST_MS) +
                             1000.0 * (double)bytes / (double)poller->rate;
}

uint64_t poller_clock(const struct poller *poller)
{
    bool is_held = uv_is_active((const uv_handle_t *)&poller->resume);
    return (is_held ? poller->parked_at : uv_now(poller->loop)) - poller->parked_ms;
}

static void act(struct engine *engine, curl_socket_t fd, int events)
{
    int count;
    curl_multi_socket_action(engine->multi, fd, events, &count);
    for (CURLMsg *message; engine->multi && (message = curl_multi_info_read(engine->multi, &count));) {
        CURL *easy = message->easy_handle;
        CURLcode code = message->data.result;
        curl_multi_remove_handle(engine->multi, easy);
        engine->poller->finished(easy, code);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events);

static void poll_for(struct watcher *watcher, int events)
{
    if (events == watcher->polled)
        return;
    watcher->polled = events;
    if (events)
        uv_poll_start(&watcher->poll, events, on_ready);
    else
        uv_poll_stop(&watcher->poll);
}

static void on_resume(uv_timer_t *timer)
{
    struct poller *poller = timer->data;
    poller->parked_ms += uv_now(poller->loop) - poller->parked_at;
    for (struct list_node *node; !poller_debt(poller) && (node = list_shift(&poller->parked));) {
        struct watcher *watcher = CONTAINER_OF(node, struct watcher, parking);
        watcher->is_parked = false;
        poll_for(watcher, watcher->wanted);
    }
    if (poller->parked.count) {
        poller->parked_at = uv_now(poller->loop);
        uv_timer_start(timer, on_resume, poller_debt(poller), 0);
    }
}

static void hold_until_paid(struct poller *poller)
{
    if (uv_is_active((uv_handle_t *)&poller->resume))
        return;
    poller->parked_at = uv_now(poller->loop);
    uv_timer_start(&poller->resume, on_resume, poller_debt(poller), 0);
}

static void park(struct poller *poller, struct watcher *watcher)
{
    poll_for(watcher, 0);
    watcher->is_parked = true;
    list_append(&poller->parked, &watcher->parking);
    hold_until_paid(poller);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    struct watcher *watcher = poll->data;
    if (status < 0)
        watcher->polled = 0; /* libuv has stopped it */
    if (!watcher->wanted) {
        poll_for(watcher, 0);
        return;
    }
    if (poller_debt(watcher->engine->poller)) {
        park(watcher->engine->poller, watcher);
        return;
    }
    /* After an error, libcurl learns the cause by trying the socket. */
    if (status < 0)
        events = watcher->wanted;
    act(watcher->engine, watcher->fd,
        (events & UV_READABLE ? CURL_CSELECT_IN : 0) | (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
    if (status < 0 && watcher->is_open && !watcher->is_parked)
        poll_for(watcher, watcher->wanted);
}

static struct watcher *watcher_for(struct poller *poller, curl_socket_t fd)
{
    while (poller->watchers.count <= (size_t)fd)
        VEC_PUSH(&poller->watchers, NULL);
    struct watcher **slot = &poller->watchers.items[fd];
    if (!*slot) {
        *slot = mem_zeroed(1, sizeof **slot);
        (*slot)->fd = fd;
    }
    return *slot;
}

static void forget_socket(struct poller *poller, curl_socket_t fd)
{
    struct watcher *watcher = (size_t)fd < poller->watchers.count ? poller->watchers.items[fd] : NULL;
    if (!watcher)
        return;
    poller->watchers.items[fd] = NULL;
    if (watcher->is_parked)
        list_remove(&poller->parked, &watcher->parking);
    if (watcher->is_open) {
        watcher->is_open = false;
        uv_close((uv_handle_t *)&watcher->poll, free_owner);
    } else {
        free(watcher);
    }
}

void engine_adopt_socket(struct engine *engine, curl_socket_t fd)
{
    forget_socket(engine->poller, fd);
    struct watcher *watcher = watcher_for(engine->poller, fd);
    watcher->engine = engine;
    watcher->is_adopted = true;
}

int poller_close_socket(void *poller, curl_socket_t fd)
{
    forget_socket(poller, fd);
    return close(fd);
}

static int on_interest(CURL *easy, curl_socket_t fd, int what, void *context, void *socket_context)
{
    (void)easy, (void)socket_context;
    struct engine *engine = context;
    struct watcher *watcher = watcher_for(engine->poller, fd);
    if (what == CURL_POLL_REMOVE) {
        watcher->wanted = 0;
        if (!watcher->is_adopted)
            forget_socket(engine->poller, fd);
        else if (engine->is_cancelling) /* libcurl closes a socket that is still connecting without telling */
            poll_for(watcher, 0);
        return 0;
    }
    if (!watcher->is_open) {
        /* Reporting a failure would end all of the engine's transfers. This way one of them times out. */
        if (uv_poll_init_socket(engine->poller->loop, &watcher->poll, fd) != 0)
            return 0;
        uv_unref((uv_handle_t *)&watcher->poll);
        watcher->poll.data = watcher;
        watcher->is_open = true;
    }
    watcher->engine = engine;
    watcher->wanted = (what & CURL_POLL_IN ? UV_READABLE : 0) | (what & CURL_POLL_OUT ? UV_WRITABLE : 0);
    if (!watcher->is_parked)
        poll_for(watcher, watcher->wanted);
    return 0;
}

static void on_timer(uv_timer_t *timer)
{
    struct engine *engine = timer->data;
    uint64_t debt = poller_debt(engine->poller);
    if (debt) {
        hold_until_paid(engine->poller);
        uv_timer_start(timer, on_timer, debt, 0);
    } else {
        act(engine, CURL_SOCKET_TIMEOUT, 0);
    }
}

static int on_timeout_change(CURLM *multi, long milliseconds, void *context)
{
    (void)multi;
    struct engine *engine = context;
    if (milliseconds < 0)
        uv_timer_stop(&engine->timer);
    else
        uv_timer_start(&engine->timer, on_timer, (uint64_t)milliseconds, 0);
    return 0;
}

static void init_quiet_timer(uv_loop_t *loop, uv_timer_t *timer, void *owner)
{
    uv_timer_init(loop, timer);
    uv_unref((uv_handle_t *)timer);
    timer->data = owner;
}

struct engine *engine_new(struct poller *poller, unsigned kept_connections)
{
    struct engine *engine = mem_alloc(sizeof *engine);
    *engine = (struct engine){.poller = poller, .multi = mem_checked(curl_multi_init())};
    init_quiet_timer(poller->loop, &engine->timer, engine);
    bool failed = curl_multi_setopt(engine->multi, CURLMOPT_SOCKETFUNCTION, on_interest) ||
                  curl_multi_setopt(engine->multi, CURLMOPT_SOCKETDATA, engine) ||
                  curl_multi_setopt(engine->multi, CURLMOPT_TIMERFUNCTION, on_timeout_change) ||
                  curl_multi_setopt(engine->multi, CURLMOPT_TIMERDATA, engine) ||
                  curl_multi_setopt(engine->multi, CURLMOPT_MAXCONNECTS, (long)kept_connections);
    assert(!failed); /* every libcurl has these */
    return engine;
}

void engine_free(struct engine *engine)
{
    curl_multi_cleanup(engine->multi);
    engine->multi = NULL;
    uv_close((uv_handle_t *)&engine->timer, free_owner);
}

bool engine_add(struct engine *engine, CURL *easy)
{
    return curl_multi_add_handle(engine->multi, easy) == CURLM_OK;
}

void engine_remove(struct engine *engine, CURL *easy)
{
    engine->is_cancelling = true;
    curl_multi_remove_handle(engine->multi, easy);
    engine->is_cancelling = false;
}

curl_socket_t engine_only_socket(const struct engine *engine)
{
    VEC_EACH (watcher, &engine->poller->watchers)
        if (*watcher && (*watcher)->is_adopted && (*watcher)->engine == engine)
            return (*watcher)->fd;
    return CURL_SOCKET_BAD;
}

struct poller *poller_new(uv_loop_t *loop, uint64_t rate, void (*finished)(CURL *easy, CURLcode code))
{
    struct poller *poller = mem_alloc(sizeof *poller);
    *poller = (struct poller){.loop = loop, .rate = rate, .finished = finished};
    init_quiet_timer(loop, &poller->resume, poller);
    return poller;
}

void poller_free(struct poller *poller)
{
    for (size_t fd = 0; fd < poller->watchers.count; fd++)
        forget_socket(poller, (curl_socket_t)fd);
    VEC_RELEASE(&poller->watchers);
    uv_close((uv_handle_t *)&poller->resume, free_owner);
}
