#include "scope/traps/budget.h"

#include "base/codec.h"

enum {
    CUT_LIMIT = 100000
};

void budget_release(struct budget *budget)
{
    map_release(&budget->cuts);
}

struct group_account *budget_account(struct budget *budget, uint64_t group)
{
    struct group_account *bucket = budget->accounts[group % BUDGET_BUCKETS], *least = bucket;
    for (struct group_account *account = bucket; account < bucket + BUDGET_WAYS; account++) {
        if (account->group == group)
            return account;
        if (account->debt + (uint64_t)account->merit < least->debt + (uint64_t)least->merit)
            least = account;
    }
    *least = (struct group_account){.group = group};
    return least;
}

void budget_charge(struct budget *budget, uint64_t group, uint32_t cost)
{
    struct group_account *account = budget_account(budget, group);
    journal_add(budget->journal, EVENT_CHARGE, group, cost);
    account->debt = MIN(account->debt + cost, BUDGET_CREDIT);
    if (account->debt == BUDGET_CREDIT)
        budget_cut(budget, group);
}

void budget_refund(struct budget *budget, uint64_t group, uint32_t amount)
{
    struct group_account *account = budget_account(budget, group);
    journal_add(budget->journal, EVENT_REFUND, group, amount);
    account->debt -= MIN(account->debt, amount);
    account->merit += account->merit < UINT32_MAX;
}

static str key_of(const uint64_t *group)
{
    return (str){(const char *)group, sizeof *group};
}

void budget_cut(struct budget *budget, uint64_t group)
{
    journal_add(budget->journal, EVENT_CUT, group, 0);
    if (budget->cuts.count < CUT_LIMIT)
        map_put(&budget->cuts, key_of(&group))->value = budget;
}

bool budget_is_cut(const struct budget *budget, uint64_t group)
{
    return map_get(&budget->cuts, key_of(&group));
}

void budget_save_cuts(const struct budget *budget, struct buf *out)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&budget->cuts, slot));) {
        uint64_t group = 0;
        memcpy(&group, slot->key.ptr, sizeof group);
        varint_add(out, group);
    }
}

void budget_load_cuts(struct budget *budget, str saved)
{
    for (uint64_t group; varint_take(&saved, &group);)
        budget_cut(budget, group);
}
