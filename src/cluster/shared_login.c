#include "cluster/shared_login.h"

#include <assert.h>

#define LOGIN_TOPIC "login " /* and the origin */
#define REFUSAL_TOPIC S("refusal")

void shared_login_release(struct shared_login *shared)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&shared->logins, slot));)
        buf_release(slot->value);
    map_release(&shared->logins);
    VEC_RELEASE(&shared->waiting);
}

/* Encrypted, and empty if there is none. */
static struct buf *received_login(struct shared_login *shared, str topic)
{
    struct map_slot *slot = map_put(&shared->logins, topic);
    if (!slot->value)
        slot->value = ARENA_NEW(&shared->logins.keys, struct buf);
    return slot->value;
}

static str topic_of(const struct session *session, struct buf *topic)
{
    buf_printf(topic, LOGIN_TOPIC "%.*s", STR_ARG(session_origin(session)));
    return buf_str(topic);
}

static void publish_encrypted(struct shared_login *shared, str topic, str plain, bool is_lasting)
{
    struct buf encrypted = {0};
    if (cipher_encrypt(shared->cipher, topic, plain, &encrypted))
        batcher_publish(shared->batcher, (struct message){topic, buf_str(&encrypted), is_lasting});
    buf_release(&encrypted);
}

/* A received login is used only once, so if it has expired too, the session signs in by itself. */
static bool import_received_login(struct shared_login *shared, struct session *session)
{
    struct buf topic = {0};
    struct buf plain = {0};
    struct buf *encrypted = received_login(shared, topic_of(session, &topic));
    bool is_usable = cipher_decrypt(shared->cipher, buf_str(&topic), buf_str(encrypted), &plain);
    encrypted->len = 0;
    is_usable = is_usable && session_import_login(session, buf_str(&plain));
    buf_release_secret(&plain);
    buf_release(&topic);
    return is_usable;
}

/* The session waits for another worker's login, or for the lock. */
static void log_in(void *context, struct session *session)
{
    struct shared_login *shared = context;
    VEC_PUSH(&shared->waiting, session);
    scheduler_request_poll(&shared->network->scheduler);
}

static void signed_in(void *context, struct session *session, bool is_reusable)
{
    struct shared_login *shared = context;
    assert(shared->signing_in > 0);
    shared->signing_in--;
    if (!is_reusable)
        return;
    struct buf topic = {0};
    struct buf plain = {0};
    session_export_login(session, &plain);
    publish_encrypted(shared, topic_of(session, &topic), buf_str(&plain), true);
    received_login(shared, buf_str(&topic))->len = 0;
    buf_release_secret(&plain);
    buf_release(&topic);
}

struct login_method shared_login_init(struct shared_login *shared, struct network *network,
                                      struct batcher *batcher, struct cipher *cipher)
{
    *shared =
        (struct shared_login){.network = network, .batcher = batcher, .cipher = cipher, .lock.name = "login"};
    return (struct login_method){log_in, signed_in, shared};
}

void shared_login_publish_refusal(struct shared_login *shared)
{
    const struct error *failure = &shared->network->failure;
    if (failure->fault == FAULT_LOGIN && !shared->was_refused_elsewhere)
        publish_encrypted(shared, REFUSAL_TOPIC, str_of(failure->text), false);
}

/* Only a worker with the same credentials can read it, and any other goes on. */
static void receive_refusal(struct shared_login *shared, str encrypted)
{
    struct buf cause = {0};
    if (cipher_decrypt(shared->cipher, REFUSAL_TOPIC, encrypted, &cause)) {
        shared->was_refused_elsewhere = true;
        network_stop_with(shared->network, FAULT_LOGIN, "another worker reports: %s", buf_cstr(&cause));
    }
    buf_release(&cause);
}

void shared_login_receive(struct shared_login *shared, const struct message *message)
{
    if (str_eq(message->topic, REFUSAL_TOPIC)) {
        receive_refusal(shared, message->body);
    } else if (str_starts(message->topic, S(LOGIN_TOPIC))) {
        struct buf *latest = received_login(shared, message->topic);
        latest->len = 0;
        buf_add(latest, message->body);
    }
}

static bool wants_lock(const struct shared_login *shared)
{
    return shared->waiting.count || shared->signing_in;
}

bool shared_login_is_urgent(const struct shared_login *shared)
{
    return job_lock_needs_sync(&shared->lock, wants_lock(shared));
}

void shared_login_request_slot(struct shared_login *shared, bool is_leaving, struct sync *sync,
                               struct arena *arena)
{
    job_lock_request(&shared->lock, wants_lock(shared) && !is_leaving, shared->signing_in, sync, arena);
}

void shared_login_take_grant(struct shared_login *shared, const struct sync *sync)
{
    bool may_start = job_lock_take_grant(&shared->lock, sync);
    size_t left = 0;
    for (size_t i = 0; i < shared->waiting.count; i++) { /* the loop body may add more */
        struct session *session = shared->waiting.items[i];
        if (import_received_login(shared, session))
            continue;
        if (may_start) {
            shared->signing_in++;
            session_sign_in(session);
        } else {
            shared->waiting.items[left++] = session;
        }
    }
    shared->waiting.count = left;
}
