/*
 * Finds how many requests a server works on at once, so that no more are sent and its other users do not wait
 * behind ours. Latency alone cannot tell a queue from slow pages, so a limit changes only after a trial.
 * Times are in milliseconds.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The mean latency under one limit. */
struct measurement {
    unsigned limit;
    double latency;
};

struct concurrency {
    unsigned limit, max;
    double min_latency;

    uint64_t round_began_at;
    unsigned samples;
    double latency_sum;

    struct measurement before_trial; /* its limit is 0 outside a trial */
    bool tries_more;                 /* the direction of the next trial, where both are open */
    unsigned rounds_to_rest, next_rest;
};

struct latency_sample {
    uint64_t sent_at, arrived_at;
    double latency;    /* until the answer began */
    bool is_saturated; /* the limit was holding other requests back */
};

void concurrency_init(struct concurrency *concurrency, unsigned max);
void concurrency_add_sample(struct concurrency *concurrency, const struct latency_sample *sample);
