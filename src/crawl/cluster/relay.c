#include "crawl/cluster/relay.h"

#include "base/codec.h"
#include "crawl/session/session_private.h"

#define LOGIN_TOPIC "login " /* and the origin */
#define REFUSAL_TOPIC S("refusal")

void relay_release(struct relay *relay)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&relay->logins, slot));)
        buf_release(slot->value);
    map_release(&relay->logins);
    VEC_RELEASE(&relay->waiting);
}

/* Sealed, and empty if there is none. */
static struct buf *login_heard(struct relay *relay, str topic)
{
    struct map_slot *slot = map_put(&relay->logins, topic);
    if (!slot->value)
        slot->value = ARENA_NEW(&relay->logins.keys, struct buf);
    return slot->value;
}

static str topic_of(const struct session *session, struct buf *topic)
{
    buf_printf(topic, LOGIN_TOPIC "%.*s", STR_ARG(url_origin(&session->start)));
    return buf_str(topic);
}

static void tell_sealed(struct relay *relay, str topic, str plain, bool is_lasting)
{
    struct buf sealed = {0};
    if (seal_close(relay->seal, topic, plain, &sealed))
        store_tell(relay->store, (struct news){topic, buf_str(&sealed), is_lasting});
    buf_release(&sealed);
}

/* A login is told as its time, its one-time code's period, a line of evidence, and its cookies' lines. */
static void tell_login(struct relay *relay, struct session *session)
{
    struct buf topic = {0};
    struct buf plain = {0};
    json_t *evidence = evidence_save(&session->evidence);
    char *line = mem_checked(json_dumps(evidence, JSON_COMPACT));
    varint_add(&plain, (uint64_t)time(NULL));
    varint_add(&plain, session->signin.account->memory.last_totp_period);
    buf_printf(&plain, "%s\n", line);
    jar_save(session_jar(session), &plain);
    tell_sealed(relay, topic_of(session, &topic), buf_str(&plain), true);
    login_heard(relay, buf_str(&topic))->len = 0;
    free(line);
    json_decref(evidence);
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
    json_t *evidence = json_loadb(line.ptr, line.len, 0, NULL);
    session_adopt(session, told, evidence);
    json_decref(evidence);
    return true;
}

/* Each login that is heard is used once, so one that has ended too leads to a new sign-in. */
static bool adopts_login(struct relay *relay, struct session *session)
{
    struct buf topic = {0};
    struct buf plain = {0};
    struct buf *sealed = login_heard(relay, topic_of(session, &topic));
    bool is_usable = seal_open(relay->seal, buf_str(&topic), buf_str(sealed), &plain);
    sealed->len = 0;
    is_usable = is_usable && adopt(session, buf_str(&plain));
    buf_release_secret(&plain);
    buf_release(&topic);
    return is_usable;
}

void relay_sign_in(struct relay *relay, struct session *session)
{
    VEC_PUSH(&relay->waiting, session);
    scheduler_request_turn(&relay->store->network->scheduler);
}

void relay_signed_in(struct relay *relay, struct session *session, bool is_news)
{
    /* A login that serves one page is of no use to another worker. */
    if (is_news && !session_login_settings(session)->every_request)
        tell_login(relay, session);
    relay->signing_in--;
}

void relay_tell_refusal(struct relay *relay)
{
    const struct error *failure = &relay->store->network->failure;
    if (failure->fault == FAULT_LOGIN && !relay->was_refused_elsewhere)
        tell_sealed(relay, REFUSAL_TOPIC, str_of(failure->text), false);
}

/* Only a worker with the same credentials can read it, and any other goes on. */
static void hear_refusal(struct relay *relay, str sealed)
{
    struct buf cause = {0};
    if (seal_open(relay->seal, REFUSAL_TOPIC, sealed, &cause)) {
        relay->was_refused_elsewhere = true;
        network_stop_with(relay->store->network, FAULT_LOGIN, "another worker reports: %s", buf_cstr(&cause));
    }
    buf_release(&cause);
}

void relay_hear(struct relay *relay, const struct news *news)
{
    if (str_eq(news->topic, REFUSAL_TOPIC)) {
        hear_refusal(relay, news->body);
    } else if (str_starts(news->topic, S(LOGIN_TOPIC))) {
        struct buf *latest = login_heard(relay, news->topic);
        latest->len = 0;
        buf_add(latest, news->body);
    }
}

static bool wants_turn(const struct relay *relay)
{
    return relay->waiting.count || relay->signing_in;
}

bool relay_is_urgent(const struct relay *relay)
{
    return wants_turn(relay) != relay->turn.is_in_line;
}

void relay_bid(struct relay *relay, bool is_leaving, struct meeting *meeting, struct arena *arena)
{
    turn_bid(&relay->turn, wants_turn(relay) && !is_leaving, relay->signing_in, meeting, arena);
}

void relay_take_grant(struct relay *relay, const struct meeting *meeting)
{
    bool may_start = turn_take_grant(&relay->turn, meeting);
    size_t left = 0;
    for (size_t i = 0; i < relay->waiting.count; i++) { /* either way may add to them */
        struct session *session = relay->waiting.items[i];
        if (adopts_login(relay, session))
            continue;
        relay->signing_in += may_start;
        if (may_start)
            signin_start(&session->signin);
        else
            relay->waiting.items[left++] = session;
    }
    relay->waiting.count = left;
}
