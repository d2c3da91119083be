/* What the workers of a shared job do besides sharing its URLs. */
#pragma once

#include "frontier/frontier.h"

/*
 * Opens for writing. `terms` are lines that all workers must agree on; one whose lines differ is refused,
 * unless it has worked for the job before and is alone now.
 *
 * A worker that missed the end of the last run, or came only just too late for it, is given that finished run
 * by frontier_begin_run(), so that it completes its own output and starts no update.
 */
struct frontier *frontier_join(const struct state_settings *settings, const char *folder, str terms,
                               struct error *error);
/* Random bytes that belong to the job. They last as long as the frontier. */
str frontier_salt(const struct frontier *frontier);

struct worker_status {
    uint64_t number;
    str host, dir;
    bool is_self, is_working;
    bool has_finished;       /* its part of the current run */
    uint64_t silent_seconds; /* since its last heartbeat */
    uint64_t leased;
    uint64_t completed; /* in the current run */
};

/* By number; none if the frontier is not shared. */
typedef void worker_visitor(void *context, const struct worker_status *worker);
bool frontier_list_workers(struct frontier *frontier, worker_visitor *visit, void *context,
                           struct error *error);

/* --- Syncs: how workers share what is limited, and exchange messages. Shared frontiers only. --- */

enum {
    /* A worker that is silent for so long loses its leases and its grants. */
    SILENCE_LIMIT_SECONDS = 10
};

/* For a share of something limited, such as an origin's connections. It holds until the worker's next. */
struct slot_request {
    str name;
    unsigned limit;    /* the slots that there are for the whole job, as it sees it; 0 if it wants none */
    unsigned holding;  /* those that it may be using until it has the answer */
    bool is_exclusive; /* one worker at a time gets them all */
    bool yields;       /* it goes to the back of the queue */
    uint64_t pause;    /* milliseconds for which the others must not use them */

    /* The answer. */
    unsigned granted;
    bool is_contested;   /* some worker is waiting without a slot */
    uint64_t pause_left; /* what the others ask for */
};

struct message {
    str topic;
    str body;
    bool is_lasting; /* it stays for workers that come later, until a message on the same topic replaces it */
};

/* The others receive them before they can lease a URL added later, or get a slot given up later. */
bool frontier_publish(struct frontier *frontier, const struct message *messages, size_t count,
                      struct error *error);

struct sync {
    VEC(struct slot_request) slot_requests;
    uint64_t bytes; /* to add to the run's sum */

    /* The answer. */
    VEC(struct message) received; /* from the others, in order, each once */
    unsigned workers;             /* at work, this one included */
    uint64_t run_bytes;
};

/* The received messages live in `arena`. */
bool frontier_sync(struct frontier *frontier, struct sync *sync, struct arena *arena, struct error *error);
