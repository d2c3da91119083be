/* What every request needs, for a page or an internal one: the loop, the pool, the client, the scheduler. */
#pragma once

#include "request/client.h"
#include "request/scheduler.h"
#include "request/secrets/secrets.h"

struct page;

/* Renders an internal request's page, and then calls `done`. False if there is no need. */
struct render_hook {
    bool (*render)(void *context, struct page *page, struct job *job, void (*done)(struct job *));
    void *context;
};

struct network_hooks {
    /* Called once in each loop iteration in which something happened, until the run finishes or stops. */
    void (*work)(void *context);
    /* Called in its place from then on, until it returns true. NULL waits for network_is_quiet(). */
    bool (*drain)(void *context);
    bool (*send_page)(struct origin_queue *queue); /* see `struct scheduler_hooks` */
    void (*trace)(void *context, str line);        /* see `struct client_options` */
    void *context;
};

struct network {
    struct network_hooks hooks;
    const struct settings *settings;
    const char *spool;
    uv_loop_t loop;
    struct pool *pool;
    struct client *client;
    struct scheduler scheduler;
    VEC(struct outage *) outages; /* one for each origin that has worked */
    struct vault vault;
    struct render_hook render_hook;
    struct map rendered_origins; /* these two: see rendered_sites.h */
    struct buf applications;
    struct jar *public_jar; /* for the origins that no identity covers */

    bool is_finished;     /* its user has no more work */
    struct error failure; /* why all work is to stop; its fault is FAULT_NONE until then */
};

/* Release it even if this fails. */
bool network_init(struct network *network, const struct settings *settings, const char *spool,
                  struct network_hooks hooks, struct error *error);
/* Runs the loop until the work has finished or stopped, and has drained. */
void network_run(struct network *network);
void network_release(struct network *network);

/* Cancels all requests. The first cause is the one that is kept. */
void network_stop(struct network *network, const struct error *cause);
PRINTF_LIKE(3, 4) void network_stop_with(struct network *network, enum fault fault, const char *format, ...);
/* Stops if a call's answer says that no request can go on, and returns whether the network has stopped. */
bool network_stops_at(struct network *network, const struct call *call);

static inline bool network_is_stopping(const struct network *network)
{
    return network->failure.fault != FAULT_NONE;
}

/* Whether nothing is in flight or in the pool. */
bool network_is_quiet(const struct network *network);
/* How many threads can compute at once. */
unsigned network_worker_count(void);
