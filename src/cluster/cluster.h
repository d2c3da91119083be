/*
 * What a crawl does besides when it is one worker of a shared job. It syncs with the others in the frontier's
 * batches: its messages go out before a batch adds URLs, and theirs come in before its leases are admitted.
 */
#pragma once

#include "frontier/batcher.h"
#include "scope/scope.h"
#include "session/session.h"

struct cluster;

/* Opens the job, if this worker's scope and mirror agree with the others'. `folder` holds its state. */
struct frontier *cluster_join(const struct settings *settings, const struct scope *scope, const char *folder,
                              struct error *error);

struct cluster_options {
    struct network *network;
    struct batcher *batcher;
    struct sessions *sessions;
    uint64_t *quota_used; /* which it keeps equal to the job's sum */
    /* Lets the crawl publish what it has learned. */
    void (*publish)(void *context, unsigned workers);
    /* False if the message is not the crawl's. */
    bool (*receive)(void *context, const struct message *message);
    void *context;
};

/* Installs the job's gates on sending, on logins and on password attempts. */
struct cluster *cluster_new(const struct cluster_options *options);
void cluster_free(struct cluster *cluster);

/* Adds to the next batch, just before that is served. */
void cluster_poll(struct cluster *cluster, bool has_tasks);
void cluster_batch_served(struct cluster *cluster, const struct batch *batch);
/* After the loop has ended: publishes its last messages, and gives up its slots. */
bool cluster_leave(struct cluster *cluster, struct error *error);

/* How many URLs to keep at hand for the origin. */
size_t cluster_prefetch_size(const struct cluster *cluster, const struct origin_queue *queue);
