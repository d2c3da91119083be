/* What each group of URLs has cost without bringing anything, and which groups are cut off for it. */
#pragma once

#include "base/buf.h"
#include "base/map.h"

enum {
    LEDGER_CREDIT = 60000, /* the debt at which a group is cut off */
    LEDGER_BUCKETS = 1 << 14,
    LEDGER_WAYS = 4,
};

struct account {
    uint64_t group;
    uint32_t debt;
    uint32_t merit; /* how many of its pages were worth their request */
};

/* Zeroed, it is empty. Its memory is bounded: the least used accounts make room for new ones. */
struct ledger {
    struct account accounts[LEDGER_BUCKETS][LEDGER_WAYS];
    struct map cuts; /* a set of groups */
};

void ledger_release(struct ledger *ledger);

/* Valid until the next call. */
struct account *ledger_account(struct ledger *ledger, uint64_t group);
void ledger_charge(struct ledger *ledger, uint64_t group, uint32_t cost);
/* For a page that was worth its request. */
void ledger_refund(struct ledger *ledger, uint64_t group, uint32_t amount);

void ledger_cut(struct ledger *ledger, uint64_t group);
bool ledger_is_cut(const struct ledger *ledger, uint64_t group);
void ledger_save_cuts(const struct ledger *ledger, struct buf *out);
void ledger_load_cuts(struct ledger *ledger, str saved);
