/* Decides when each origin gets its next request: its connections, its delay, its pauses, in round robin. */
#pragma once

#include "base/map.h"
#include "base/pool.h"
#include "model/exchange.h"
#include "model/settings.h"
#include "request/concurrency.h"

/* The requests that wait for one origin, and its pace. */
struct origin_queue {
    struct scheduler *scheduler;
    str origin;
    struct share *share;           /* in a shared job */
    struct list internal_requests; /* jobs whose `done` sends a request; they go before pages */
    struct list pages;             /* for `send_page` */
    void *owner;                   /* the crawl's own data on this origin */

    unsigned in_flight;
    unsigned window;                /* requests that may be in flight now: the lesser of the next two */
    struct concurrency concurrency; /* by the origin's latency */
    unsigned busy_limit;            /* lower while the origin says that it is busy */
    unsigned answers;               /* since that last changed */
    bool is_saturated;              /* requests wait for others to end */
    uint64_t delay;                 /* milliseconds */
    uint64_t next_at;
    uint64_t requests; /* so far */

    /* In a shared job: until when it asks to have its origin to itself, and whether that is so. */
    uint64_t exclusive_access_until;
    bool has_exclusive_access;

    struct outage *outage; /* NULL until a page has worked */
    struct job *probe;     /* while it is set, nothing else is sent */

    struct list_node node;
    bool is_runnable, is_paused;
};

struct scheduler_hooks {
    /* Called once in each loop iteration in which something happened. It should call scheduler_dispatch(). */
    void (*poll)(struct scheduler *scheduler);
    /* Takes the queue's first page. False if that has to wait for a later scheduler_wake(). */
    bool (*send_page)(struct origin_queue *queue);
};

/* A limit from outside the process. False holds back all of the queue's requests until a scheduler_wake(). */
struct send_gate {
    bool (*may_send)(void *context, struct origin_queue *queue);
    void *context;
};

struct scheduler {
    uv_loop_t *loop;
    const struct network_settings *settings;
    struct scheduler_hooks hooks;
    struct send_gate gate;
    unsigned capacity, in_flight; /* of all queues together */
    struct map queues;
    struct list runnable;
    size_t internal_waiting;
    uv_idle_t idle;
};

void scheduler_init(struct scheduler *scheduler, uv_loop_t *loop, const struct network_settings *settings,
                    struct scheduler_hooks hooks);
void scheduler_set_send_gate(struct scheduler *scheduler, struct send_gate gate);
/* Run the loop afterwards, to let its handles close. */
void scheduler_release(struct scheduler *scheduler);

struct origin_queue *scheduler_queue(struct scheduler *scheduler, str origin);
void scheduler_request_poll(struct scheduler *scheduler);
/* The queue may have something to send. */
void scheduler_wake(struct origin_queue *queue);
void scheduler_add_internal(struct origin_queue *queue, struct job *internal);
void scheduler_dispatch(struct scheduler *scheduler, bool has_room_for_pages);

/* Each request is counted between these two. */
void scheduler_begin_request(struct origin_queue *queue, struct latency_sample *sample);
void scheduler_end_request(struct origin_queue *queue, struct latency_sample *sample,
                           const struct response *response);
/* Books one more request of a challenge, and returns the milliseconds that it must wait. */
uint64_t scheduler_book_round(struct origin_queue *queue);
/* Whether no other worker sends to the queue's origin. If not, asks for that, and the queue is woken later.
 */
bool scheduler_seek_exclusive_access(struct origin_queue *queue);
void scheduler_end_exclusive_access(struct origin_queue *queue);
void scheduler_raise_delay(struct origin_queue *queue, double seconds);
void scheduler_pause(struct origin_queue *queue, double seconds);
/* For an origin whose requests are no longer really sent. */
void scheduler_drop_pace(struct origin_queue *queue);

/* Makes the job the queue's next request, and holds back all others until scheduler_end_probing(). */
void scheduler_probe(struct origin_queue *queue, struct job *probe);
void scheduler_end_probing(struct origin_queue *queue);

/* `fire` is not called once the scheduler is released. */
void scheduler_call_later(struct scheduler *scheduler, double seconds, void (*fire)(void *), void *argument);
