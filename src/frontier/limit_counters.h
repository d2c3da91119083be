/*
 * The named numbers that one batch of charges touches. A back end opens a ledger, fills in the numbers that
 * it has, settles it, and stores those that changed.
 */
#pragma once

#include "base/map.h"
#include "frontier/frontier.h"

struct limit_counters_line {
    str name;
    uint64_t number; /* 0 if it has none */
    bool is_changed;
};

struct limit_counters {
    struct arena arena;
    struct map by_name;
    VEC(struct limit_counters_line *) lines;
    VEC(struct limit_counters_item) items;
};

void limit_counters_init(struct limit_counters *limit_counters, struct limit_check *const *limit_checks,
                         size_t count);
/* Gives each charge its result. */
void limit_counters_settle(struct limit_counters *limit_counters);
void limit_counters_release(struct limit_counters *limit_counters);
