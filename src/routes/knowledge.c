/* The model's memory. Each change is an event, so the workers of a job can keep their copies alike. */
#include "base/codec.h"
#include "routes/routes_private.h"

enum event {
    EVENT_COUNT, /* its amount is the table */
    EVENT_VERDICT,
    EVENT_ANSWER,
    EVENT_CHARGE,
    EVENT_REFUND,
};

enum {
    YIELD_BITS = 2
};

struct routes *routes_new(struct routes_options options)
{
    struct routes *routes = mem_zeroed(1, sizeof *routes);
    routes->options = options;
    return routes;
}

void routes_free(struct routes *routes)
{
    map_release(&routes->verdicts);
    VEC_RELEASE(&routes->left_out);
    VEC_RELEASE(&routes->reopened);
    buf_release(&routes->journal);
    free(routes);
}

static void add_to_journal(struct routes *routes, enum event event, uint64_t key, uint64_t amount)
{
    if (!routes->keeps_journal)
        return;
    varint_add(&routes->journal, event);
    varint_add(&routes->journal, key);
    varint_add(&routes->journal, amount);
}

bool learn_text(struct routes *routes, enum table table, uint64_t hash)
{
    bool is_new = tally_add(&routes->tables[table], hash) == 0;
    if (is_new)
        add_to_journal(routes, EVENT_COUNT, hash, table);
    return is_new;
}

unsigned count_fact(struct routes *routes, enum fact fact, uint64_t key)
{
    unsigned count = tally_add(&routes->tables[TABLE_FACTS], hash_join(fact, key));
    if (count < MAX_TALLY)
        add_to_journal(routes, EVENT_COUNT, hash_join(fact, key), TABLE_FACTS);
    return count;
}

unsigned fact_count(const struct routes *routes, enum fact fact, uint64_t key)
{
    return tally_get(&routes->tables[TABLE_FACTS], hash_join(fact, key));
}

static void keep_verdict(struct routes *routes, uint64_t verdict)
{
    if (routes->verdicts.count == MAX_VERDICTS || map_get(&routes->verdicts, BYTES_OF(verdict)))
        return;
    map_put(&routes->verdicts, BYTES_OF(verdict))->value = routes;
    add_to_journal(routes, EVENT_VERDICT, verdict, 0);
}

void add_verdict(struct routes *routes, enum route_finding finding, uint64_t key)
{
    keep_verdict(routes, hash_join(finding, key));
}

bool has_verdict(const struct routes *routes, enum route_finding finding, uint64_t key)
{
    uint64_t verdict = hash_join(finding, key);
    return map_get(&routes->verdicts, BYTES_OF(verdict));
}

static uint64_t use_of(const struct account *account)
{
    return (uint64_t)account->debt + account->sent + account->answers + account->left_out;
}

struct account *account_of(struct routes *routes, uint64_t key)
{
    struct account *bucket = routes->accounts[key % ACCOUNT_BUCKETS], *least = bucket;
    for (struct account *account = bucket; account < bucket + ACCOUNT_WAYS; account++) {
        if (account->key == key)
            return account;
        if (use_of(account) < use_of(least))
            least = account;
    }
    *least = (struct account){.key = key};
    return least;
}

static void count_in_a_row(uint8_t *count, bool goes_on)
{
    *count = goes_on ? (uint8_t)MIN(*count + 1, UINT8_MAX) : 0;
}

void record_answer(struct routes *routes, uint64_t route, enum yield yield, uint32_t text)
{
    struct account *account = account_of(routes, route);
    add_to_journal(routes, EVENT_ANSWER, route, (uint64_t)text << YIELD_BITS | yield);
    count_in_a_row(&account->answers, true);
    count_in_a_row(&account->without_content, yield < YIELD_CONTENT);
    count_in_a_row(&account->without_news, yield == YIELD_NOTHING);
    count_in_a_row(&account->identical, yield == YIELD_NOTHING && text == account->last_text);
    account->last_text = text;
}

void charge_chain(struct routes *routes, uint64_t chain, uint32_t cost)
{
    struct account *account = account_of(routes, chain);
    add_to_journal(routes, EVENT_CHARGE, chain, cost);
    account->debt = MIN(account->debt + cost, CREDIT);
    if (account->debt == CREDIT)
        add_verdict(routes, FINDING_CUT, chain);
}

void refund_chain(struct routes *routes, uint64_t chain, uint32_t amount)
{
    struct account *account = account_of(routes, chain);
    add_to_journal(routes, EVENT_REFUND, chain, amount);
    account->debt -= MIN(account->debt, amount);
}

size_t routes_verdict_count(const struct routes *routes)
{
    return routes->verdicts.count;
}

void routes_save_verdicts(const struct routes *routes, struct buf *out)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&routes->verdicts, slot));) {
        uint64_t verdict = 0;
        memcpy(&verdict, slot->key.ptr, sizeof verdict);
        varint_add(out, verdict);
    }
}

void routes_load_verdicts(struct routes *routes, str saved)
{
    for (uint64_t verdict; varint_take(&saved, &verdict);)
        keep_verdict(routes, verdict);
}

struct buf *routes_keep_journal(struct routes *routes)
{
    routes->keeps_journal = true;
    return &routes->journal;
}

static void replay(struct routes *routes, uint64_t event, uint64_t key, uint64_t amount)
{
    if (event == EVENT_COUNT && amount < TABLE_COUNT)
        tally_add(&routes->tables[amount], key);
    else if (event == EVENT_VERDICT)
        keep_verdict(routes, key);
    else if (event == EVENT_ANSWER)
        record_answer(routes, key, (enum yield)(amount % (1 << YIELD_BITS)),
                      (uint32_t)(amount >> YIELD_BITS));
    else if (event == EVENT_CHARGE)
        charge_chain(routes, key, (uint32_t)amount);
    else if (event == EVENT_REFUND)
        refund_chain(routes, key, (uint32_t)amount);
}

void routes_replay(struct routes *routes, str events)
{
    bool kept_journal = routes->keeps_journal;
    routes->keeps_journal = false;
    for (uint64_t event, key, amount;
         varint_take(&events, &event) && varint_take(&events, &key) && varint_take(&events, &amount);)
        replay(routes, event, key, amount);
    routes->keeps_journal = kept_journal;
}
