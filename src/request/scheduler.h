/* Decides when each origin gets its next request: its connections, its delay, its pauses, and fair turns. */
#pragma once

#include "base/map.h"
#include "base/pool.h"
#include "model/exchange.h"
#include "model/settings.h"

/* A wait. Embed it in whatever waits. */
struct nap {
    struct list_node node;
    uint64_t until; /* the loop's time */
    void (*wake)(struct nap *nap);
};

/* The way to one origin. */
struct origin_queue {
    struct scheduler *scheduler;
    str origin;
    struct share *share; /* in a shared job */
    struct list
        internal_requests; /* jobs whose `done` sends a request; they go first, and nothing holds them back */
    struct list pages;     /* for `send_page` */
    void *owner;           /* the crawl's own data on this origin */

    unsigned in_flight;
    unsigned window;  /* requests that may be in flight now: fewer while the origin says that it is busy */
    unsigned answers; /* since the window last changed */
    uint64_t delay;   /* milliseconds */
    uint64_t next_at;
    uint64_t requests; /* so far */

    /* In a shared job: until when it asks to have its origin to itself, and whether that is so. */
    uint64_t exclusive_access_until;
    bool is_alone;

    struct list_node node;
    struct nap nap;
    bool is_runnable, is_napping;
};

struct scheduler {
    uv_loop_t *loop;
    const struct network_settings *settings;
    unsigned capacity; /* of all lanes together */
    unsigned in_flight;

    void *context;
    /* Once in each turn of the loop in which something has happened. It should call scheduler_dispatch(). */
    void (*take_turn)(void *context);
    /* Takes the first of the lane's pages. False if that has to wait, for a later scheduler_wake(). */
    bool (*send_page)(struct origin_queue *queue);
    /* Or NULL. False holds back all of the lane's requests, until a later scheduler_wake(). */
    bool (*may_send)(void *gate, struct origin_queue *queue);
    void *gate;

    struct map queues;
    struct list runnable, naps;
    size_t internal_waiting;
    uv_idle_t turn;
    uv_timer_t alarm;
};

/* Set the fields up to `send_page` first. */
void scheduler_init(struct scheduler *scheduler);
/* Run the loop afterwards, to let its handles close. */
void scheduler_release(struct scheduler *scheduler);

struct origin_queue *scheduler_queue(struct scheduler *scheduler, str origin);
void scheduler_request_turn(struct scheduler *scheduler);
/* The lane may have something to send. */
void scheduler_wake(struct origin_queue *queue);
void scheduler_add_internal(struct origin_queue *queue, struct job *internal);
void scheduler_dispatch(struct scheduler *scheduler, bool has_room_for_pages);

/* Each request is counted between these two. */
void scheduler_begin_request(struct origin_queue *queue);
void scheduler_end_request(struct origin_queue *queue, const struct response *response);
/* Books one more request of a challenge, and returns the milliseconds that it must wait. */
uint64_t scheduler_book_round(struct origin_queue *queue);
/* Whether no other worker sends to the lane's origin. If not, asks for that, and the lane is woken later. */
bool scheduler_seek_exclusive_access(struct origin_queue *queue);
void scheduler_end_exclusive_access(struct origin_queue *queue);
void scheduler_raise_delay(struct origin_queue *queue, double seconds);

void scheduler_nap(struct scheduler *scheduler, struct nap *nap, double seconds, void (*wake)(struct nap *));

/* Whether another try may get a better answer. */
bool response_is_worth_retrying(const struct response *response);
/* The seconds to wait before retry number `retry`, from 1. */
double retry_back_off(const struct response *response, unsigned retry);
