/*
 * One request's rounds with one guard. It does no I/O: it hears each response, and says what to send next.
 *
 * For each round: step the handshake if dialogue_needs_token(); wait while the account of a
 * dialogue_bears_password() is busy; send what dialogue_speak() gives; call dialogue_end_round(), and then
 * dialogue_hear() if the guard has answered.
 */
#pragma once

#include "auth/gss.h"
#include "auth/guard.h"

enum dialogue_turn {
    DIALOGUE_OVER,    /* the response is the answer */
    DIALOGUE_GOES_ON, /* send another round */
    DIALOGUE_DOUBTS,  /* a password that has worked was refused: check the account, then dialogue_resume() */
    DIALOGUE_DENIED,  /* these two set `denial` */
    DIALOGUE_LOCKED,
};

/* Where a scheme that authenticates the connection stands. */
enum dialogue_stage {
    STAGE_NEEDS_TOKEN,
    STAGE_HAS_TOKEN,
    STAGE_RIDING, /* the connection is authenticated, so nothing is sent */
};

/* Zero it, and fill in the first part. All that it points to must outlast it. */
struct dialogue {
    struct guard *guard; /* NULL for a party that gets nothing */
    const struct url *url;
    str method, target, body; /* as the guard sees them */
    bool origin_crawled;
    bool is_repeatable;  /* the URL may be requested again, to check the password */
    bool is_check;       /* this is that check */
    bool is_plain_login; /* FTP or SOCKS, whose password goes out without a challenge */
    void (*narrate)(void *context, str line);
    void *context;

    /* The credential of the next round. */
    const struct password_rule *rule; /* NULL for none */
    struct account *account;          /* NULL for a Webmirror line */
    struct challenge challenge;
    struct space *space; /* that it was taken from or added to */
    enum dialogue_stage stage;
    struct handshake handshake;
    bool is_asked, holds_trial;

    /* Its past. */
    struct question question;
    unsigned failed_schemes, stale_nonces;
    bool without_kerberos, was_turned_off_connection, has_second_try, had_second_try;
    challenge_list offers; /* of the latest refusal */
    str obstacle;          /* why a handshake was impossible */

    bool is_granted;
    str denial;
    struct arena arena;
};

/* Picks what goes out unasked. */
void dialogue_open(struct dialogue *dialogue);
/* Picks a --preemptive password, for a check that met no challenge. */
void dialogue_volunteer(struct dialogue *dialogue);
void dialogue_release(struct dialogue *dialogue);

/* Whether it needs a connection of its own. */
bool dialogue_is_bound(const struct dialogue *dialogue);
/* Whether the next round makes sense only on the connection that it has. */
bool dialogue_needs_same_connection(const struct dialogue *dialogue);
/* Says that its connection is authenticated by `rule`, or by none. */
void dialogue_board(struct dialogue *dialogue, const struct password_rule *rule);

bool dialogue_has_token(const struct dialogue *dialogue, enum handshake_result token);
bool dialogue_needs_token(const struct dialogue *dialogue);
/* Call handshake_step() on its `handshake` between these two. */
void dialogue_prepare_handshake(struct dialogue *dialogue);
enum dialogue_turn dialogue_take_token(struct dialogue *dialogue);

bool dialogue_bears_password(const struct dialogue *dialogue);
/* For an account that is spent or lost. */
enum dialogue_turn dialogue_give_up(struct dialogue *dialogue);

/* Appends the value of the Authorization header, if the round has one. */
void dialogue_speak(struct dialogue *dialogue, struct buf *out);
/* Returns the account whose trial has ended with the round, or NULL. */
struct account *dialogue_end_round(struct dialogue *dialogue);
enum dialogue_turn dialogue_hear(struct dialogue *dialogue, const struct response *response,
                                 str channel_binding);
enum dialogue_turn dialogue_resume(struct dialogue *dialogue);
