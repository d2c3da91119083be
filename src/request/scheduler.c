#include "request/scheduler.h"

#include <assert.h>

#include "base/log.h"
#include "request/retry.h"
#include "request/timer.h"

enum {
    MAX_PAUSE = 3600, /* seconds, whatever Retry-After or Crawl-delay ask for */
    NOTABLE_PAUSE = 10,
    ANSWERS_TO_WIDEN = 16,
    MAX_EXCLUSIVE_ACCESS = 60, /* seconds, besides the delays of its few requests */
};

static uint64_t milliseconds(double seconds)
{
    return seconds > 0 ? (uint64_t)(seconds * 1000) + 1 : 0; /* the loop's clock rounds down */
}

static void run_poll(uv_idle_t *handle)
{
    struct scheduler *scheduler = handle->data;
    uv_idle_stop(handle);
    scheduler->hooks.poll(scheduler);
}

void scheduler_request_poll(struct scheduler *scheduler)
{
    uv_idle_start(&scheduler->idle, run_poll);
}

void scheduler_init(struct scheduler *scheduler, uv_loop_t *loop, const struct network_settings *settings,
                    struct scheduler_hooks hooks)
{
    *scheduler =
        (struct scheduler){.loop = loop, .settings = settings, .hooks = hooks, .idle.data = scheduler};
    uv_idle_init(loop, &scheduler->idle);
}

void scheduler_release(struct scheduler *scheduler)
{
    uv_close((uv_handle_t *)&scheduler->idle, NULL);
    timers_cancel(scheduler->loop, scheduler);
    map_release(&scheduler->queues);
}

void scheduler_set_send_gate(struct scheduler *scheduler, struct send_gate gate)
{
    scheduler->gate = gate;
}

struct origin_queue *scheduler_queue(struct scheduler *scheduler, str origin)
{
    struct map_slot *slot = map_put(&scheduler->queues, origin);
    if (!slot->value) {
        struct origin_queue *queue = slot->value = ARENA_NEW(&scheduler->queues.keys, struct origin_queue);
        queue->scheduler = scheduler;
        queue->origin = slot->key;
        queue->window = queue->busy_limit = scheduler->settings->connections;
        concurrency_init(&queue->concurrency, queue->window);
        queue->delay = milliseconds(scheduler->settings->delay);
    }
    return slot->value;
}

void scheduler_call_later(struct scheduler *scheduler, double seconds, void (*fire)(void *), void *argument)
{
    timer_start(scheduler->loop, scheduler, milliseconds(seconds), fire, argument);
}

void scheduler_wake(struct origin_queue *queue)
{
    if (!queue->is_runnable && !queue->is_paused) {
        queue->is_runnable = true;
        list_append(&queue->scheduler->runnable, &queue->node);
    }
    scheduler_request_poll(queue->scheduler);
}

void scheduler_add_internal(struct origin_queue *queue, struct job *internal)
{
    list_append(&queue->internal_requests, &internal->node);
    queue->scheduler->internal_waiting++;
    scheduler_wake(queue);
}

void scheduler_probe(struct origin_queue *queue, struct job *probe)
{
    queue->probe = probe;
    list_prepend(&queue->internal_requests, &probe->node);
    queue->scheduler->internal_waiting++;
    scheduler_wake(queue);
}

void scheduler_end_probing(struct origin_queue *queue)
{
    queue->probe = NULL;
    scheduler_wake(queue);
}

static bool has_work(const struct origin_queue *queue)
{
    if (queue->probe)
        return queue->internal_requests.first == &queue->probe->node;
    return queue->internal_requests.first || queue->pages.first;
}

static bool has_free_slot(struct origin_queue *queue)
{
    const struct send_gate *gate = &queue->scheduler->gate;
    return queue->in_flight < queue->window && (!gate->may_send || gate->may_send(gate->context, queue));
}

static void end_pause(void *argument)
{
    struct origin_queue *queue = argument;
    queue->is_paused = false;
    scheduler_wake(queue);
}

/* Sends at most one request, and returns whether the queue should be served again. */
static bool serve_queue(struct origin_queue *queue, bool has_room_for_pages)
{
    struct scheduler *scheduler = queue->scheduler;
    uint64_t now = uv_now(scheduler->loop);
    if (!has_work(queue) || !has_free_slot(queue)) {
        queue->is_saturated = has_work(queue);
        return false;
    }
    if (now < queue->next_at) {
        queue->is_paused = true;
        timer_start(scheduler->loop, scheduler, queue->next_at - now, end_pause, queue);
        return false;
    }
    if (!queue->internal_requests.first)
        return !has_room_for_pages || scheduler->hooks.send_page(queue);
    struct job *internal = CONTAINER_OF(list_shift(&queue->internal_requests), struct job, node);
    scheduler->internal_waiting--;
    internal->done(internal);
    return true;
}

void scheduler_dispatch(struct scheduler *scheduler, bool has_room_for_pages)
{
    /* Without room for pages, one pass over the queues finds their internal requests. */
    size_t remaining = has_room_for_pages            ? SIZE_MAX
                       : scheduler->internal_waiting ? scheduler->runnable.count
                                                     : 0;
    for (; remaining && scheduler->runnable.first && scheduler->in_flight < scheduler->capacity;
         remaining--) {
        struct origin_queue *queue =
            CONTAINER_OF(list_shift(&scheduler->runnable), struct origin_queue, node);
        queue->is_runnable = false;
        if (serve_queue(queue, has_room_for_pages) && !queue->is_runnable) {
            queue->is_runnable = true;
            list_append(&scheduler->runnable, &queue->node);
        }
    }
}

uint64_t scheduler_book_round(struct origin_queue *queue)
{
    if (queue->delay)
        uv_update_time(queue->scheduler->loop);
    uint64_t now = uv_now(queue->scheduler->loop);
    uint64_t start = MAX(now, queue->next_at);
    queue->next_at = start + queue->delay;
    return start - now;
}

void scheduler_begin_request(struct origin_queue *queue, struct latency_sample *sample)
{
    *sample = (struct latency_sample){.sent_at = uv_now(queue->scheduler->loop),
                                      .is_saturated =
                                          queue->is_saturated && queue->window == queue->concurrency.limit};
    queue->requests++;
    queue->in_flight++;
    queue->scheduler->in_flight++;
    scheduler_book_round(queue);
}

bool scheduler_seek_exclusive_access(struct origin_queue *queue)
{
    queue->exclusive_access_until =
        uv_now(queue->scheduler->loop) + milliseconds(MAX_EXCLUSIVE_ACCESS) + 4 * queue->delay;
    return !queue->scheduler->gate.may_send || queue->has_exclusive_access;
}

void scheduler_end_exclusive_access(struct origin_queue *queue)
{
    queue->exclusive_access_until = 0;
    queue->has_exclusive_access = false;
}

void scheduler_pause(struct origin_queue *queue, double seconds)
{
    uint64_t until = uv_now(queue->scheduler->loop) + milliseconds(MIN(seconds, MAX_PAUSE));
    queue->next_at = MAX(queue->next_at, until);
}

void scheduler_raise_delay(struct origin_queue *queue, double seconds)
{
    queue->delay = MAX(queue->delay, milliseconds(MIN(seconds, MAX_PAUSE)));
    scheduler_pause(queue, seconds);
}

void scheduler_drop_pace(struct origin_queue *queue)
{
    queue->delay = queue->next_at = 0;
}

static void follow_busy_answers(struct origin_queue *queue, const struct response *response)
{
    if (response_says_busy(response)) {
        double pause = response_retry_after(response);
        if (pause >= NOTABLE_PAUSE && queue->next_at <= uv_now(queue->scheduler->loop) + queue->delay)
            log_info("The server asks for a pause; waiting %.0f s.", MIN(pause, MAX_PAUSE));
        scheduler_pause(queue, pause);
        queue->busy_limit = MAX(queue->window / 2, 1);
        queue->answers = 0;
    } else if (queue->busy_limit < queue->scheduler->settings->connections &&
               ++queue->answers >= ANSWERS_TO_WIDEN) {
        queue->busy_limit++;
        queue->answers = 0;
    }
}

static void follow_latency(struct origin_queue *queue, struct latency_sample *sample,
                           const struct response *response)
{
    if (!queue->scheduler->settings->follows_latency || response->result != TRANSFER_OK ||
        response_is_worth_retrying(response))
        return;
    sample->arrived_at = uv_now(queue->scheduler->loop);
    sample->latency = response->latency;
    concurrency_add_sample(&queue->concurrency, sample);
}

void scheduler_end_request(struct origin_queue *queue, struct latency_sample *sample,
                           const struct response *response)
{
    assert(queue->in_flight > 0);
    queue->in_flight--;
    queue->scheduler->in_flight--;
    follow_busy_answers(queue, response);
    follow_latency(queue, sample, response);
    queue->window = MIN(queue->busy_limit, queue->concurrency.limit);
    scheduler_wake(queue);
}
