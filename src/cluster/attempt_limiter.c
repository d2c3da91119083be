#include "cluster/attempt_limiter.h"

#include "auth/account.h"
#include "base/codec.h"
#include "cluster/job_lock.h"

/* These names are stored in jobs. */
#define TOPIC S("trials")
#define LOCK_NAME "trial"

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
    struct job_lock lock;
    VEC(struct account_record) records;

    bool is_permitted; /* to try each account once */
    uint64_t permitted_at;
};

/* The pointer is valid until another record is added. */
static struct account_record *record_for(struct attempt_limiter *limiter, struct hash128 key)
{
    VEC_EACH (record, &limiter->records)
        if (hash128_eq(record->key, key))
            return record;
    VEC_PUSH(&limiter->records, (struct account_record){.key = key});
    return VEC_LAST(&limiter->records);
}

static bool may_try(void *context, struct account *account)
{
    struct attempt_limiter *limiter = context;
    struct account_record *record = record_for(limiter, account->key);
    record->account = account;
    if (record->has_worked || (limiter->is_permitted && account->refusals == record->refusals))
        return true;
    record->is_waiting = true;
    scheduler_request_poll(&limiter->network->scheduler);
    return false;
}

struct attempt_limiter *attempt_limiter_new(struct network *network, struct batcher *batcher,
                                            struct cipher *cipher)
{
    struct attempt_limiter *limiter = mem_alloc(sizeof *limiter);
    *limiter = (struct attempt_limiter){
        .network = network, .batcher = batcher, .cipher = cipher, .lock.name = LOCK_NAME};
    client_set_password_gate(network->client, (struct password_gate){may_try, limiter});
    return limiter;
}

void attempt_limiter_free(struct attempt_limiter *limiter)
{
    VEC_RELEASE(&limiter->records);
    free(limiter);
}

static void publish(struct attempt_limiter *limiter)
{
    struct buf plain = {0};
    struct buf encrypted = {0};
    VEC_EACH (record, &limiter->records) {
        varint_add(&plain, record->key.low);
        varint_add(&plain, record->key.high);
        varint_add(&plain, record->has_worked);
        varint_add(&plain, record->refusals);
    }
    if (cipher_encrypt(limiter->cipher, TOPIC, buf_str(&plain), &encrypted))
        batcher_publish(limiter->batcher, (struct message){TOPIC, buf_str(&encrypted), true});
    buf_release_secret(&plain);
    buf_release(&encrypted);
}

void attempt_limiter_receive(struct attempt_limiter *limiter, const struct message *message)
{
    struct buf plain = {0};
    if (str_eq(message->topic, TOPIC))
        cipher_decrypt(limiter->cipher, TOPIC, message->body, &plain);
    struct hash128 key;
    uint64_t has_worked, refusals;
    for (str rest = buf_str(&plain); varint_take(&rest, &key.low) && varint_take(&rest, &key.high) &&
                                     varint_take(&rest, &has_worked) && varint_take(&rest, &refusals);) {
        struct account_record *record = record_for(limiter, key);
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

static void end_permit_if_used(struct attempt_limiter *limiter)
{
    bool has_result = false;
    VEC_EACH (record, &limiter->records) {
        if (record->account && record->account->attempts && !record->account->has_worked)
            return;
        has_result |= is_outdated(record);
    }
    if (!has_result && uv_now(&limiter->network->loop) - limiter->permitted_at < PERMIT_LIFETIME)
        return;
    limiter->is_permitted = false;
    VEC_EACH (record, &limiter->records) {
        if (is_outdated(record)) {
            record->has_worked = record->account->has_worked;
            record->refusals = record->account->refusals;
        }
    }
    if (has_result)
        publish(limiter);
}

static bool wants_lock(struct attempt_limiter *limiter)
{
    if (limiter->is_permitted)
        end_permit_if_used(limiter);
    VEC_EACH (record, &limiter->records)
        if (record->is_waiting)
            return true;
    return limiter->is_permitted;
}

bool attempt_limiter_poll(struct attempt_limiter *limiter)
{
    return job_lock_needs_sync(&limiter->lock, wants_lock(limiter));
}

void attempt_limiter_request_slot(struct attempt_limiter *limiter, bool is_leaving, struct sync *sync,
                                  struct arena *arena)
{
    bool is_wanted = wants_lock(limiter) && !is_leaving;
    job_lock_request(&limiter->lock, is_wanted, limiter->is_permitted, sync, arena);
}

void attempt_limiter_take_grant(struct attempt_limiter *limiter, const struct sync *sync)
{
    bool may_permit = job_lock_take_grant(&limiter->lock, sync) && !limiter->is_permitted;
    VEC_EACH (record, &limiter->records) {
        bool is_decided = record->has_worked || record->refusals >= ACCOUNT_TRIES;
        if (!record->is_waiting || !(is_decided || may_permit))
            continue;
        if (!record->has_worked)
            record->refusals = record->account->refusals = MAX(record->account->refusals, record->refusals);
        if (!is_decided) {
            limiter->is_permitted = true;
            limiter->permitted_at = uv_now(&limiter->network->loop);
        }
        record->is_waiting = false;
        account_wake(record->account);
    }
}
