#include "request/scheduler.h"

#include "base/log.h"
#include "fetch/http_date.h"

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

static void run_turn(uv_idle_t *handle)
{
    struct scheduler *scheduler = handle->data;
    uv_idle_stop(handle);
    scheduler->take_turn(scheduler->context);
}

void scheduler_request_turn(struct scheduler *scheduler)
{
    uv_idle_start(&scheduler->turn, run_turn);
}

void scheduler_init(struct scheduler *scheduler)
{
    uv_idle_init(scheduler->loop, &scheduler->turn);
    uv_timer_init(scheduler->loop, &scheduler->alarm);
    scheduler->turn.data = scheduler->alarm.data = scheduler;
}

void scheduler_release(struct scheduler *scheduler)
{
    uv_close((uv_handle_t *)&scheduler->turn, NULL);
    uv_close((uv_handle_t *)&scheduler->alarm, NULL);
    map_release(&scheduler->queues);
}

struct origin_queue *scheduler_queue(struct scheduler *scheduler, str origin)
{
    struct map_slot *slot = map_put(&scheduler->queues, origin);
    if (!slot->value) {
        struct origin_queue *queue = slot->value = ARENA_NEW(&scheduler->queues.keys, struct origin_queue);
        queue->scheduler = scheduler;
        queue->origin = slot->key;
        queue->window = scheduler->settings->connections;
        queue->delay = milliseconds(scheduler->settings->delay);
    }
    return slot->value;
}

static struct nap *nap_of(struct list_node *node)
{
    return CONTAINER_OF(node, struct nap, node);
}

static void end_naps(uv_timer_t *alarm)
{
    struct scheduler *scheduler = alarm->data;
    uint64_t now = uv_now(scheduler->loop);
    while (scheduler->naps.first && nap_of(scheduler->naps.first)->until <= now) {
        struct nap *nap = nap_of(list_shift(&scheduler->naps));
        nap->wake(nap);
    }
    if (scheduler->naps.first)
        uv_timer_start(alarm, end_naps, nap_of(scheduler->naps.first)->until - now, 0);
}

/* Naps are kept in order. Most are equally long, so the search from the back ends at once. */
static void nap_for(struct scheduler *scheduler, struct nap *nap, uint64_t duration,
                    void (*wake)(struct nap *))
{
    nap->until = uv_now(scheduler->loop) + duration;
    nap->wake = wake;
    struct list_node *earlier = scheduler->naps.last;
    while (earlier && nap_of(earlier)->until > nap->until)
        earlier = earlier->previous;
    list_insert_after(&scheduler->naps, earlier, &nap->node);
    if (!earlier)
        uv_timer_start(&scheduler->alarm, end_naps, duration, 0);
}

void scheduler_nap(struct scheduler *scheduler, struct nap *nap, double seconds, void (*wake)(struct nap *))
{
    nap_for(scheduler, nap, milliseconds(seconds), wake);
}

void scheduler_wake(struct origin_queue *queue)
{
    if (!queue->is_runnable && !queue->is_napping) {
        queue->is_runnable = true;
        list_append(&queue->scheduler->runnable, &queue->node);
    }
    scheduler_request_turn(queue->scheduler);
}

void scheduler_add_internal(struct origin_queue *queue, struct job *internal)
{
    list_append(&queue->internal_requests, &internal->node);
    queue->scheduler->internal_waiting++;
    scheduler_wake(queue);
}

static void end_queue_nap(struct nap *nap)
{
    struct origin_queue *queue = CONTAINER_OF(nap, struct origin_queue, nap);
    queue->is_napping = false;
    scheduler_wake(queue);
}

/* Sends at most one request, and tells whether the lane wants another turn. */
static bool serve_queue(struct origin_queue *queue, bool has_room_for_pages)
{
    struct scheduler *scheduler = queue->scheduler;
    uint64_t now = uv_now(scheduler->loop);
    if (queue->in_flight >= queue->window || !(queue->internal_requests.first || queue->pages.first))
        return false;
    if (scheduler->may_send && !scheduler->may_send(scheduler->gate, queue))
        return false;
    if (now < queue->next_at) {
        queue->is_napping = true;
        nap_for(scheduler, &queue->nap, queue->next_at - now, end_queue_nap);
        return false;
    }
    if (!queue->internal_requests.first)
        return !has_room_for_pages || scheduler->send_page(queue);
    struct job *internal = CONTAINER_OF(list_shift(&queue->internal_requests), struct job, node);
    scheduler->internal_waiting--;
    internal->done(internal);
    return true;
}

void scheduler_dispatch(struct scheduler *scheduler, bool has_room_for_pages)
{
    /* Without room for pages, one pass over the lanes finds their errands. */
    size_t turns = has_room_for_pages            ? SIZE_MAX
                   : scheduler->internal_waiting ? scheduler->runnable.count
                                                 : 0;
    for (; turns && scheduler->runnable.first && scheduler->in_flight < scheduler->capacity; turns--) {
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

void scheduler_begin_request(struct origin_queue *queue)
{
    queue->requests++;
    queue->in_flight++;
    queue->scheduler->in_flight++;
    scheduler_book_round(queue);
}

bool scheduler_seek_exclusive_access(struct origin_queue *queue)
{
    queue->exclusive_access_until =
        uv_now(queue->scheduler->loop) + milliseconds(MAX_EXCLUSIVE_ACCESS) + 4 * queue->delay;
    return !queue->scheduler->may_send || queue->is_alone;
}

void scheduler_end_exclusive_access(struct origin_queue *queue)
{
    queue->exclusive_access_until = 0;
    queue->is_alone = false;
}

static void pause_queue(struct origin_queue *queue, double seconds)
{
    uint64_t until = uv_now(queue->scheduler->loop) + milliseconds(MIN(seconds, MAX_PAUSE));
    queue->next_at = MAX(queue->next_at, until);
}

void scheduler_raise_delay(struct origin_queue *queue, double seconds)
{
    queue->delay = MAX(queue->delay, milliseconds(MIN(seconds, MAX_PAUSE)));
    pause_queue(queue, seconds);
}

static bool says_busy(const struct response *response)
{
    return response->result == TRANSFER_OK && (response->status == 429 || response->status == 503);
}

/* In seconds; 0 where the response does not pause its origin. */
static double pause_asked_for(const struct response *response)
{
    if (!says_busy(response))
        return 0;
    str value = str_trim(headers_get(&response->headers, S("Retry-After")));
    uint64_t seconds = 0;
    int64_t moment = 0;
    if (str_to_u64(value, &seconds))
        return (double)seconds;
    if (http_date_parse(value, &moment))
        return (double)MAX(moment - response->time, 0);
    return response->status == 429 ? 1 : 0;
}

void scheduler_end_request(struct origin_queue *queue, const struct response *response)
{
    queue->in_flight--;
    queue->scheduler->in_flight--;
    if (says_busy(response)) {
        double pause = pause_asked_for(response);
        if (pause >= NOTABLE_PAUSE && queue->next_at <= uv_now(queue->scheduler->loop) + queue->delay)
            log_info("The server asks for a pause; waiting %.0f s.", MIN(pause, MAX_PAUSE));
        pause_queue(queue, pause);
        queue->window = MAX(queue->window / 2, 1);
        queue->answers = 0;
    } else if (queue->window < queue->scheduler->settings->connections &&
               ++queue->answers >= ANSWERS_TO_WIDEN) {
        queue->window++;
        queue->answers = 0;
    }
    scheduler_wake(queue);
}

bool response_is_worth_retrying(const struct response *response)
{
    int status = response->status;
    if (response->result != TRANSFER_OK)
        return response->result == TRANSFER_FAILED;
    return status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505);
}

double retry_back_off(const struct response *response, unsigned retry)
{
    /* A paused origin needs no second wait, and the refused request should be its first afterwards. */
    if (retry == 1 && pause_asked_for(response) > 0)
        return 0;
    return 0.25 * (1U << MIN(retry, 8));
}
