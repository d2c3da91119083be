#include "cluster/shared_login.h"

#include "base/codec.h"
#include "session/session_private.h"

#define LOGIN_TOPIC "login " /* and the origin */
#define REFUSAL_TOPIC S("refusal")

void shared_login_release(struct shared_login *shared_login)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&shared_login->logins, slot));)
        buf_release(slot->value);
    map_release(&shared_login->logins);
    VEC_RELEASE(&shared_login->waiting);
}

/* Sealed, and empty if there is none. */
static struct buf *login_heard(struct shared_login *shared_login, str topic)
{
    struct map_slot *slot = map_put(&shared_login->logins, topic);
    if (!slot->value)
        slot->value = ARENA_NEW(&shared_login->logins.keys, struct buf);
    return slot->value;
}

static str topic_of(const struct session *session, struct buf *topic)
{
    buf_printf(topic, LOGIN_TOPIC "%.*s", STR_ARG(url_origin(&session->start)));
    return buf_str(topic);
}

static void tell_sealed(struct shared_login *shared_login, str topic, str plain, bool is_lasting)
{
    struct buf sealed = {0};
    if (cipher_encrypt(shared_login->cipher, topic, plain, &sealed))
        batcher_publish(shared_login->batcher, (struct message){topic, buf_str(&sealed), is_lasting});
    buf_release(&sealed);
}

/* A login is told as its time, its one-time code's period, a line of evidence, and its cookies' lines. */
static void tell_login(struct shared_login *shared_login, struct session *session)
{
    struct buf topic = {0};
    struct buf plain = {0};
    json_t *fingerprint = fingerprint_save(&session->fingerprint);
    char *line = mem_checked(json_dumps(fingerprint, JSON_COMPACT));
    varint_add(&plain, (uint64_t)time(NULL));
    varint_add(&plain, session->signin.account->memory.last_totp_period);
    buf_printf(&plain, "%s\n", line);
    jar_save(session_jar(session), &plain);
    tell_sealed(shared_login, topic_of(session, &topic), buf_str(&plain), true);
    login_heard(shared_login, buf_str(&topic))->len = 0;
    free(line);
    json_decref(fingerprint);
    buf_release_secret(&plain);
    buf_release(&topic);
}

/* False if it may have timed out. */
static bool adopt(struct session *session, str told)
{
    struct form_account *account = session->signin.account;
    uint64_t moment = 0;
    uint64_t period = 0;
    varint_take(&told, &moment);
    varint_take(&told, &period);
    account->memory.last_totp_period = MAX(account->memory.last_totp_period, period);
    double timeout = session_login_settings(session)->session_timeout;
    if (timeout > 0 && difftime(time(NULL) + 1, (time_t)moment) > timeout)
        return false;
    str line = str_next(&told, '\n');
    json_t *fingerprint = json_loadb(line.ptr, line.len, 0, NULL);
    session_adopt(session, told, fingerprint);
    json_decref(fingerprint);
    return true;
}

/* Each login that is heard is used once, so one that has ended too leads to a new sign-in. */
static bool adopts_login(struct shared_login *shared_login, struct session *session)
{
    struct buf topic = {0};
    struct buf plain = {0};
    struct buf *sealed = login_heard(shared_login, topic_of(session, &topic));
    bool is_usable = cipher_decrypt(shared_login->cipher, buf_str(&topic), buf_str(sealed), &plain);
    sealed->len = 0;
    is_usable = is_usable && adopt(session, buf_str(&plain));
    buf_release_secret(&plain);
    buf_release(&topic);
    return is_usable;
}

void shared_login_sign_in(struct shared_login *shared_login, struct session *session)
{
    VEC_PUSH(&shared_login->waiting, session);
    scheduler_request_turn(&shared_login->network->scheduler);
}

void shared_login_signed_in(struct shared_login *shared_login, struct session *session, bool is_news)
{
    /* A login that serves one page is of no use to another worker. */
    if (is_news && !session_login_settings(session)->every_request)
        tell_login(shared_login, session);
    shared_login->signing_in--;
}

void shared_login_tell_refusal(struct shared_login *shared_login)
{
    const struct error *failure = &shared_login->network->failure;
    if (failure->fault == FAULT_LOGIN && !shared_login->was_refused_elsewhere)
        tell_sealed(shared_login, REFUSAL_TOPIC, str_of(failure->text), false);
}

/* Only a worker with the same credentials can read it, and any other goes on. */
static void receive_refusal(struct shared_login *shared_login, str sealed)
{
    struct buf cause = {0};
    if (cipher_decrypt(shared_login->cipher, REFUSAL_TOPIC, sealed, &cause)) {
        shared_login->was_refused_elsewhere = true;
        network_stop_with(shared_login->network, FAULT_LOGIN, "another worker reports: %s", buf_cstr(&cause));
    }
    buf_release(&cause);
}

void shared_login_receive(struct shared_login *shared_login, const struct message *news)
{
    if (str_eq(news->topic, REFUSAL_TOPIC)) {
        receive_refusal(shared_login, news->body);
    } else if (str_starts(news->topic, S(LOGIN_TOPIC))) {
        struct buf *latest = login_heard(shared_login, news->topic);
        latest->len = 0;
        buf_add(latest, news->body);
    }
}

static bool wants_turn(const struct shared_login *shared_login)
{
    return shared_login->waiting.count || shared_login->signing_in;
}

bool shared_login_is_urgent(const struct shared_login *shared_login)
{
    return wants_turn(shared_login) != shared_login->turn.is_in_line;
}

void shared_login_slot_request(struct shared_login *shared_login, bool is_leaving, struct sync *sync,
                               struct arena *arena)
{
    job_lock_request(&shared_login->turn, wants_turn(shared_login) && !is_leaving, shared_login->signing_in,
                     sync, arena);
}

void shared_login_take_grant(struct shared_login *shared_login, const struct sync *sync)
{
    bool may_start = job_lock_take_grant(&shared_login->turn, sync);
    size_t left = 0;
    for (size_t i = 0; i < shared_login->waiting.count; i++) { /* either way may add to them */
        struct session *session = shared_login->waiting.items[i];
        if (adopts_login(shared_login, session))
            continue;
        shared_login->signing_in += may_start;
        if (may_start)
            signin_start(&session->signin);
        else
            shared_login->waiting.items[left++] = session;
    }
    shared_login->waiting.count = left;
}
