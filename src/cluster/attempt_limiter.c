#include "cluster/attempt_limiter.h"

#include "base/codec.h"
#include "cluster/job_lock.h"
#include "request/client_private.h"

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

struct attempt_limiter {
    struct network *network;
    struct batcher *batcher;
    struct cipher *cipher;
    struct job_lock turn;
    VEC(struct account_record) records;

    bool is_permitted; /* to try each account once */
    uint64_t permitted_at;
};

/* It moves when another is added. */
static struct account_record *record_for(struct attempt_limiter *attempt_limiter, struct hash128 key)
{
    VEC_EACH (record, &attempt_limiter->records)
        if (hash128_eq(record->key, key))
            return record;
    VEC_PUSH(&attempt_limiter->records, (struct account_record){.key = key});
    return VEC_LAST(&attempt_limiter->records);
}

static bool may_try(void *context, struct account *account)
{
    struct attempt_limiter *attempt_limiter = context;
    struct account_record *record = record_for(attempt_limiter, account->key);
    record->account = account;
    if (record->has_worked || (attempt_limiter->is_permitted && account->refusals == record->refusals))
        return true;
    record->is_waiting = true;
    scheduler_request_turn(&attempt_limiter->network->scheduler);
    return false;
}

struct attempt_limiter *attempt_limiter_new(struct network *network, struct batcher *batcher,
                                            struct cipher *cipher)
{
    struct attempt_limiter *attempt_limiter = mem_alloc(sizeof *attempt_limiter);
    *attempt_limiter = (struct attempt_limiter){.batcher = batcher, .cipher = cipher, .turn.name = "trial"};
    attempt_limiter->network = network;
    network->client->trial_gate = (struct trial_gate){attempt_limiter, may_try};
    return attempt_limiter;
}

void attempt_limiter_free(struct attempt_limiter *attempt_limiter)
{
    VEC_RELEASE(&attempt_limiter->records);
    free(attempt_limiter);
}

static void publish(struct attempt_limiter *attempt_limiter)
{
    struct buf plain = {0};
    struct buf sealed = {0};
    VEC_EACH (record, &attempt_limiter->records) {
        varint_add(&plain, record->key.low);
        varint_add(&plain, record->key.high);
        varint_add(&plain, record->has_worked);
        varint_add(&plain, record->refusals);
    }
    if (cipher_encrypt(attempt_limiter->cipher, TOPIC, buf_str(&plain), &sealed))
        batcher_publish(attempt_limiter->batcher, (struct message){TOPIC, buf_str(&sealed), true});
    buf_release_secret(&plain);
    buf_release(&sealed);
}

void attempt_limiter_receive(struct attempt_limiter *attempt_limiter, const struct message *news)
{
    struct buf plain = {0};
    if (str_eq(news->topic, TOPIC))
        cipher_decrypt(attempt_limiter->cipher, TOPIC, news->body, &plain);
    struct hash128 key;
    uint64_t has_worked, refusals;
    for (str rest = buf_str(&plain); varint_take(&rest, &key.low) && varint_take(&rest, &key.high) &&
                                     varint_take(&rest, &has_worked) && varint_take(&rest, &refusals);) {
        struct account_record *record = record_for(attempt_limiter, key);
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

static void end_permit_if_spent(struct attempt_limiter *attempt_limiter)
{
    bool has_news = false;
    VEC_EACH (record, &attempt_limiter->records) {
        if (record->account && record->account->attempts && !record->account->has_worked)
            return;
        has_news |= is_outdated(record);
    }
    if (!has_news &&
        uv_now(&attempt_limiter->network->loop) - attempt_limiter->permitted_at < PERMIT_LIFETIME)
        return;
    attempt_limiter->is_permitted = false;
    VEC_EACH (record, &attempt_limiter->records) {
        if (is_outdated(record)) {
            record->has_worked = record->account->has_worked;
            record->refusals = record->account->refusals;
        }
    }
    if (has_news)
        publish(attempt_limiter);
}

static bool wants_turn(struct attempt_limiter *attempt_limiter)
{
    if (attempt_limiter->is_permitted)
        end_permit_if_spent(attempt_limiter);
    VEC_EACH (record, &attempt_limiter->records)
        if (record->is_waiting)
            return true;
    return attempt_limiter->is_permitted;
}

bool attempt_limiter_are_urgent(struct attempt_limiter *attempt_limiter)
{
    return wants_turn(attempt_limiter) != attempt_limiter->turn.is_in_line;
}

void attempt_limiter_slot_request(struct attempt_limiter *attempt_limiter, bool is_leaving, struct sync *sync,
                                  struct arena *arena)
{
    bool is_wanted = wants_turn(attempt_limiter) && !is_leaving;
    job_lock_request(&attempt_limiter->turn, is_wanted, attempt_limiter->is_permitted, sync, arena);
}

void attempt_limiter_take_grant(struct attempt_limiter *attempt_limiter, const struct sync *sync)
{
    bool may_permit = job_lock_take_grant(&attempt_limiter->turn, sync) && !attempt_limiter->is_permitted;
    VEC_EACH (record, &attempt_limiter->records) {
        bool is_decided = record->has_worked || record->refusals >= ACCOUNT_TRIES;
        if (!record->is_waiting || !(is_decided || may_permit))
            continue;
        if (!record->has_worked)
            record->refusals = record->account->refusals = MAX(record->account->refusals, record->refusals);
        if (!is_decided) {
            attempt_limiter->is_permitted = true;
            attempt_limiter->permitted_at = uv_now(&attempt_limiter->network->loop);
        }
        record->is_waiting = false;
        account_wake(record->account);
    }
}
