/*
 * What a crawl does besides when it is one worker of a shared job. It meets the others through the frontier,
 * in the store's rounds: news goes out before a round adds URLs, and comes in before its leases are admitted.
 */
#pragma once

#include "frontier/batcher.h"

struct cluster;
struct crawl;
struct origin_queue;

/* Opens the job, if this worker's scope and mirror agree with the others'. */
struct frontier *cluster_join(struct crawl *crawl, struct error *error);

/* Call it once the crawl's store and sessions are ready. */
struct cluster *cluster_new(struct crawl *crawl);
void cluster_free(struct cluster *cluster);

/* Adds to the next round, just before that is served. */
void cluster_take_turn(struct cluster *cluster);
void cluster_batch_served(struct cluster *cluster, const struct batch *batch);
/* After the loop has ended: tells its last news, and gives up its slots. */
bool cluster_withdraw(struct cluster *cluster, struct error *error);

/* How many URLs to keep at hand for the lane. */
size_t cluster_prefetch_size(const struct cluster *cluster, const struct origin_queue *queue);
