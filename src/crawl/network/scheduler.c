#include "crawl/network/scheduler.h"

#include "base/log.h"
#include "fetch/http_date.h"

enum {
    LONGEST_PAUSE = 3600, /* seconds, whatever Retry-After or Crawl-delay ask for */
    NOTABLE_PAUSE = 10,
    ANSWERS_TO_WIDEN = 16,
    LONGEST_SOLITUDE = 60, /* seconds, besides the delays of its few requests */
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
    map_release(&scheduler->lanes);
}

struct lane *scheduler_lane(struct scheduler *scheduler, str origin)
{
    struct map_slot *slot = map_put(&scheduler->lanes, origin);
    if (!slot->value) {
        struct lane *lane = slot->value = ARENA_NEW(&scheduler->lanes.keys, struct lane);
        lane->scheduler = scheduler;
        lane->origin = slot->key;
        lane->window = scheduler->settings->connections;
        lane->delay = milliseconds(scheduler->settings->delay);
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

void scheduler_wake(struct lane *lane)
{
    if (!lane->is_runnable && !lane->is_napping) {
        lane->is_runnable = true;
        list_append(&lane->scheduler->runnable, &lane->node);
    }
    scheduler_request_turn(lane->scheduler);
}

void scheduler_add_errand(struct lane *lane, struct job *errand)
{
    list_append(&lane->errands, &errand->node);
    lane->scheduler->errands_waiting++;
    scheduler_wake(lane);
}

static void end_lane_nap(struct nap *nap)
{
    struct lane *lane = CONTAINER_OF(nap, struct lane, nap);
    lane->is_napping = false;
    scheduler_wake(lane);
}

/* Sends at most one request, and tells whether the lane wants another turn. */
static bool serve_lane(struct lane *lane, bool has_room_for_pages)
{
    struct scheduler *scheduler = lane->scheduler;
    uint64_t now = uv_now(scheduler->loop);
    if (lane->in_flight >= lane->window || !(lane->errands.first || lane->pages.first))
        return false;
    if (scheduler->may_send && !scheduler->may_send(lane))
        return false;
    if (now < lane->next_at) {
        lane->is_napping = true;
        nap_for(scheduler, &lane->nap, lane->next_at - now, end_lane_nap);
        return false;
    }
    if (!lane->errands.first)
        return !has_room_for_pages || scheduler->send_page(lane);
    struct job *errand = CONTAINER_OF(list_shift(&lane->errands), struct job, node);
    scheduler->errands_waiting--;
    errand->done(errand);
    return true;
}

void scheduler_dispatch(struct scheduler *scheduler, bool has_room_for_pages)
{
    /* Without room for pages, one pass over the lanes finds their errands. */
    size_t turns = has_room_for_pages ? SIZE_MAX : scheduler->errands_waiting ? scheduler->runnable.count : 0;
    for (; turns && scheduler->runnable.first && scheduler->in_flight < scheduler->capacity; turns--) {
        struct lane *lane = CONTAINER_OF(list_shift(&scheduler->runnable), struct lane, node);
        lane->is_runnable = false;
        if (serve_lane(lane, has_room_for_pages) && !lane->is_runnable) {
            lane->is_runnable = true;
            list_append(&scheduler->runnable, &lane->node);
        }
    }
}

uint64_t scheduler_book_round(struct lane *lane)
{
    if (lane->delay)
        uv_update_time(lane->scheduler->loop);
    uint64_t now = uv_now(lane->scheduler->loop);
    uint64_t start = MAX(now, lane->next_at);
    lane->next_at = start + lane->delay;
    return start - now;
}

void scheduler_begin_request(struct lane *lane)
{
    lane->requests++;
    lane->in_flight++;
    lane->scheduler->in_flight++;
    scheduler_book_round(lane);
}

bool scheduler_seek_solitude(struct lane *lane)
{
    lane->solitude_until = uv_now(lane->scheduler->loop) + milliseconds(LONGEST_SOLITUDE) + 4 * lane->delay;
    return !lane->scheduler->may_send || lane->is_alone;
}

void scheduler_end_solitude(struct lane *lane)
{
    lane->solitude_until = 0;
    lane->is_alone = false;
}

static void pause_lane(struct lane *lane, double seconds)
{
    uint64_t until = uv_now(lane->scheduler->loop) + milliseconds(MIN(seconds, LONGEST_PAUSE));
    lane->next_at = MAX(lane->next_at, until);
}

void scheduler_raise_delay(struct lane *lane, double seconds)
{
    lane->delay = MAX(lane->delay, milliseconds(MIN(seconds, LONGEST_PAUSE)));
    pause_lane(lane, seconds);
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

void scheduler_end_request(struct lane *lane, const struct response *response)
{
    lane->in_flight--;
    lane->scheduler->in_flight--;
    if (says_busy(response)) {
        double pause = pause_asked_for(response);
        if (pause >= NOTABLE_PAUSE && lane->next_at <= uv_now(lane->scheduler->loop) + lane->delay)
            log_info("The server asks for a pause; waiting %.0f s.", MIN(pause, LONGEST_PAUSE));
        pause_lane(lane, pause);
        lane->window = MAX(lane->window / 2, 1);
        lane->answers = 0;
    } else if (lane->window < lane->scheduler->settings->connections && ++lane->answers >= ANSWERS_TO_WIDEN) {
        lane->window++;
        lane->answers = 0;
    }
    scheduler_wake(lane);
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
