/*
 * The named numbers that one batch of charges touches. A back end opens a ledger, fills in the numbers that
 * it has, settles it, and stores those that changed.
 */
#pragma once

#include "base/map.h"
#include "frontier/frontier.h"

struct ledger_line {
    str name;
    uint64_t number; /* 0 if it has none */
    bool is_changed;
};

struct ledger {
    struct arena arena;
    struct map by_name;
    VEC(struct ledger_line *) lines;
    VEC(struct ledger_item) items;
};

void ledger_init(struct ledger *ledger, struct charge *const *charges, size_t count);
/* Gives each charge its result. */
void ledger_settle(struct ledger *ledger);
void ledger_release(struct ledger *ledger);
