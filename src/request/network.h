/* What every request needs, be it a page's or an errand's: the loop, the pool, the client and the pace. */
#pragma once

#include "request/client.h"
#include "request/scheduler.h"
#include "request/secrets/secrets.h"

struct page;

/* With --render: takes an internal request's page, and calls `done` when it is read again. False if it need
 * not. */
struct render_hook {
    bool (*render)(void *context, struct page *page, struct job *job, void (*done)(struct job *));
    void *context;
};

struct network {
    const struct settings *settings;
    const char *spool;
    uv_loop_t loop;
    struct pool *pool;
    struct client *client;
    struct scheduler scheduler;
    struct vault vault;
    struct render_hook render_hook;
    struct jar *public_jar; /* for the origins that no identity covers */

    struct error failure; /* why all work is to stop; its fault is FAULT_NONE until then */
};

/* Set `settings`, `spool` and the scheduler's callbacks first. Release it even if this fails. */
bool network_init(struct network *network, void (*trace)(void *context, str line), void *context,
                  struct error *error);
void network_release(struct network *network);

/* Cancels all requests. The first cause is the one that is kept. */
void network_stop(struct network *network, const struct error *cause);
PRINTF_LIKE(3, 4) void network_stop_with(struct network *network, enum fault fault, const char *format, ...);
/* Stops if a call's answer says that no request can go on, and tells whether the network has stopped. */
bool network_stops_at(struct network *network, const struct call *call);

static inline bool network_is_stopping(const struct network *network)
{
    return network->failure.fault != FAULT_NONE;
}

/* Whether nothing is in flight or in the pool. */
bool network_is_quiet(const struct network *network);
/* How many threads can compute at once. */
unsigned network_worker_count(void);
