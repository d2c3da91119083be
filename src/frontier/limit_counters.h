/* The counters that one batch of limit checks needs. A back end loads them, applies the checks, and stores
 * those that changed. */
#pragma once

#include "base/map.h"
#include "frontier/frontier.h"

struct counter {
    str name;
    uint64_t number; /* 0 if it has none */
    bool is_changed;
};

struct limit_counters {
    struct arena arena;
    struct map by_name;
    VEC(struct counter *) list;
    VEC(struct numbered_check) items;
};

void limit_counters_init(struct limit_counters *counters, struct limit_check *const *checks, size_t count);
/* Gives each check its result. */
void limit_counters_apply(struct limit_counters *counters);
void limit_counters_release(struct limit_counters *counters);
