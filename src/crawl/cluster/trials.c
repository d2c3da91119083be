#include "crawl/cluster/trials.h"

#include "base/codec.h"
#include "crawl/client/client_private.h"
#include "crawl/cluster/turn.h"

#define TOPIC S("trials")

enum {
    PERMIT_LIFETIME = 1000 /* milliseconds; the call that asked for it may have failed since */
};

/* What the job knows of one account. */
struct account_record {
    struct hash128 key;
    bool has_worked;
    unsigned refusals;
    struct account *account; /* once this worker has wanted to try it */
    bool is_waiting;
};

struct trials {
    struct store *store;
    struct seal *seal;
    struct turn turn;
    VEC(struct account_record) records;

    bool is_permitted; /* to try each account once */
    uint64_t permitted_at;
};

/* It moves when another is added. */
static struct account_record *record_for(struct trials *trials, struct hash128 key)
{
    VEC_EACH (record, &trials->records)
        if (hash128_eq(record->key, key))
            return record;
    VEC_PUSH(&trials->records, (struct account_record){.key = key});
    return VEC_LAST(&trials->records);
}

static bool may_try(void *context, struct account *account)
{
    struct trials *trials = context;
    struct account_record *record = record_for(trials, account->key);
    record->account = account;
    if (record->has_worked || (trials->is_permitted && account->refusals == record->refusals))
        return true;
    record->is_waiting = true;
    scheduler_request_turn(&trials->store->network->scheduler);
    return false;
}

struct trials *trials_new(struct store *store, struct seal *seal)
{
    struct trials *trials = mem_alloc(sizeof *trials);
    *trials = (struct trials){.store = store, .seal = seal, .turn.name = "trial"};
    store->network->client->trial_gate = (struct trial_gate){trials, may_try};
    return trials;
}

void trials_free(struct trials *trials)
{
    VEC_RELEASE(&trials->records);
    free(trials);
}

static void tell(struct trials *trials)
{
    struct buf plain = {0};
    struct buf sealed = {0};
    VEC_EACH (record, &trials->records) {
        varint_add(&plain, record->key.low);
        varint_add(&plain, record->key.high);
        varint_add(&plain, record->has_worked);
        varint_add(&plain, record->refusals);
    }
    if (seal_close(trials->seal, TOPIC, buf_str(&plain), &sealed))
        store_tell(trials->store, (struct news){TOPIC, buf_str(&sealed), true});
    buf_release_secret(&plain);
    buf_release(&sealed);
}

void trials_hear(struct trials *trials, const struct news *news)
{
    struct buf plain = {0};
    if (str_eq(news->topic, TOPIC))
        seal_open(trials->seal, TOPIC, news->body, &plain);
    struct hash128 key;
    uint64_t has_worked, refusals;
    for (str rest = buf_str(&plain); varint_take(&rest, &key.low) && varint_take(&rest, &key.high) &&
                                     varint_take(&rest, &has_worked) && varint_take(&rest, &refusals);) {
        struct account_record *record = record_for(trials, key);
        record->has_worked |= has_worked != 0;
        record->refusals = MAX(record->refusals, (unsigned)refusals);
    }
    buf_release_secret(&plain);
}

static bool is_outdated(const struct account_record *record)
{
    const struct account *account = record->account;
    return account && !record->has_worked && (account->has_worked || account->refusals > record->refusals);
}

static void end_permit_if_spent(struct trials *trials)
{
    bool has_news = false;
    VEC_EACH (record, &trials->records) {
        if (record->account && record->account->trials && !record->account->has_worked)
            return;
        has_news |= is_outdated(record);
    }
    if (!has_news && uv_now(&trials->store->network->loop) - trials->permitted_at < PERMIT_LIFETIME)
        return;
    trials->is_permitted = false;
    VEC_EACH (record, &trials->records) {
        if (is_outdated(record)) {
            record->has_worked = record->account->has_worked;
            record->refusals = record->account->refusals;
        }
    }
    if (has_news)
        tell(trials);
}

static bool wants_turn(struct trials *trials)
{
    if (trials->is_permitted)
        end_permit_if_spent(trials);
    VEC_EACH (record, &trials->records)
        if (record->is_waiting)
            return true;
    return trials->is_permitted;
}

bool trials_are_urgent(struct trials *trials)
{
    return wants_turn(trials) != trials->turn.is_in_line;
}

void trials_bid(struct trials *trials, bool is_leaving, struct meeting *meeting, struct arena *arena)
{
    bool is_wanted = wants_turn(trials) && !is_leaving;
    turn_bid(&trials->turn, is_wanted, trials->is_permitted, meeting, arena);
}

void trials_take_grant(struct trials *trials, const struct meeting *meeting)
{
    bool may_permit = turn_take_grant(&trials->turn, meeting) && !trials->is_permitted;
    VEC_EACH (record, &trials->records) {
        bool is_decided = record->has_worked || record->refusals >= ACCOUNT_TRIES;
        if (!record->is_waiting || !(is_decided || may_permit))
            continue;
        if (!record->has_worked)
            record->refusals = record->account->refusals = MAX(record->account->refusals, record->refusals);
        if (!is_decided) {
            trials->is_permitted = true;
            trials->permitted_at = uv_now(&trials->store->network->loop);
        }
        record->is_waiting = false;
        account_wake(record->account);
    }
}
