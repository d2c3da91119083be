#include "scope/ledger.h"

#include "base/codec.h"

enum {
    CUT_LIMIT = 100000
};

void ledger_release(struct ledger *ledger)
{
    map_release(&ledger->cuts);
}

struct account *ledger_account(struct ledger *ledger, uint64_t group)
{
    struct account *bucket = ledger->accounts[group % LEDGER_BUCKETS], *least = bucket;
    for (struct account *account = bucket; account < bucket + LEDGER_WAYS; account++) {
        if (account->group == group)
            return account;
        if (account->debt + (uint64_t)account->merit < least->debt + (uint64_t)least->merit)
            least = account;
    }
    *least = (struct account){.group = group};
    return least;
}

void ledger_charge(struct ledger *ledger, uint64_t group, uint32_t cost)
{
    struct account *account = ledger_account(ledger, group);
    account->debt = MIN(account->debt + cost, LEDGER_CREDIT);
    if (account->debt == LEDGER_CREDIT)
        ledger_cut(ledger, group);
}

void ledger_refund(struct ledger *ledger, uint64_t group, uint32_t amount)
{
    struct account *account = ledger_account(ledger, group);
    account->debt -= MIN(account->debt, amount);
    account->merit += account->merit < UINT32_MAX;
}

static str key_of(const uint64_t *group)
{
    return (str){(const char *)group, sizeof *group};
}

void ledger_cut(struct ledger *ledger, uint64_t group)
{
    if (ledger->cuts.count < CUT_LIMIT)
        map_put(&ledger->cuts, key_of(&group))->value = ledger;
}

bool ledger_is_cut(const struct ledger *ledger, uint64_t group)
{
    return map_get(&ledger->cuts, key_of(&group));
}

void ledger_save_cuts(const struct ledger *ledger, struct buf *out)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&ledger->cuts, slot));) {
        uint64_t group = 0;
        memcpy(&group, slot->key.ptr, sizeof group);
        varint_add(out, group);
    }
}

void ledger_load_cuts(struct ledger *ledger, str saved)
{
    for (uint64_t group; varint_take(&saved, &group);)
        ledger_cut(ledger, group);
}
