/* What each group of URLs has cost without bringing anything, and which groups are cut off for it. */
#pragma once

#include "base/map.h"
#include "scope/traps/journal.h"

enum {
    BUDGET_CREDIT = 60000, /* the debt at which a group is cut off */
    BUDGET_BUCKETS = 1 << 14,
    BUDGET_WAYS = 4,
};

struct group_account {
    uint64_t group;
    uint32_t debt;
    uint32_t merit; /* how many of its pages were worth their request */
    uint32_t depth; /* of its deepest page */
};

/* Zeroed, it is empty. Its memory is bounded: the least used accounts make room for new ones. */
struct budget {
    struct group_account accounts[BUDGET_BUCKETS][BUDGET_WAYS];
    struct map cuts; /* a set of groups */
    struct journal *journal;
};

void budget_release(struct budget *budget);

/* Valid until the next call. */
struct group_account *budget_account(struct budget *budget, uint64_t group);
void budget_charge(struct budget *budget, uint64_t group, uint32_t cost);
/* For a page that was worth its request. */
void budget_refund(struct budget *budget, uint64_t group, uint32_t amount);

void budget_cut(struct budget *budget, uint64_t group);
bool budget_is_cut(const struct budget *budget, uint64_t group);
void budget_save_cuts(const struct budget *budget, struct buf *out);
void budget_load_cuts(struct budget *budget, str saved);
