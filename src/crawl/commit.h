/* Makes finished tasks durable, in groups: their output is synced, and only then does the state complete
 * them. */
#pragma once

#include "crawl/learned.h"

struct committer {
    struct network *network;
    struct output *output;
    struct batcher *batcher;
    struct budget *budget;
    struct learned *learned;
    str accounts; /* for the state, with the first page that is stored; see copy_owner_check() */
    void (*committed)(struct task *task);

    struct pool *thread;
    struct job job;
    struct list gathering, committing;
    bool is_due; /* set it to have the next poll commit, however little there is */
    struct buf checkpoint;
    struct error error;
};

void committer_release(struct committer *committer);

/* On any thread. Has the sinks prepare what they lack, and leaves a fault in the attempt's `failure`. */
void committer_prepare_output(const struct committer *committer, struct task *task);
/* The task's attempt must be over. */
void committer_add(struct committer *committer, struct task *task);
/* Starts a commit, if one is due and none is under way. */
void committer_poll(struct committer *committer);
/* Whether all is committed, or a fault keeps it from that. */
bool committer_is_done(const struct committer *committer);
