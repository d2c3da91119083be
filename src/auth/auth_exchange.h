/*
 * The authentication rounds of one request with one origin or proxy. It does no I/O.
 *
 * In each round: step the handshake if auth_exchange_needs_token(); if auth_exchange_bears_password(), wait
 * while the account is busy; send what auth_exchange_write_header() gives; call auth_exchange_end_round();
 * and pass the response, if there is one, to auth_exchange_handle_response().
 */
#pragma once

#include "auth/gss.h"
#include "auth/origin_auth.h"

enum auth_exchange_result {
    AUTH_EXCHANGE_OVER,        /* the response is the answer */
    AUTH_EXCHANGE_GOES_ON,     /* send another round */
    AUTH_EXCHANGE_NEEDS_CHECK, /* a working password was refused: check the account, then resume */
    AUTH_EXCHANGE_DENIED,      /* these two set `denial` */
    AUTH_EXCHANGE_LOCKED,
};

/* Where a scheme that authenticates the connection stands. */
enum auth_exchange_stage {
    STAGE_NEEDS_TOKEN,
    STAGE_HAS_TOKEN,
    STAGE_CONNECTION_AUTHENTICATED, /* the connection is authenticated, so nothing is sent */
};

/* Zero it, and fill in the first part. All that it points to must outlast it. */
struct auth_exchange {
    struct origin_auth *auth; /* NULL for a party that gets nothing */
    const struct url *url;
    str method, target, body; /* as that party sees them */
    bool origin_crawled;
    bool is_repeatable;  /* the URL may be requested again, to check the password */
    bool is_check;       /* this is that check */
    bool is_plain_login; /* FTP or SOCKS, whose password goes out without a challenge */
    void (*trace)(void *context, str line);
    void *context;

    /* The credential of the next round. */
    const struct password_rule *rule; /* NULL for none */
    struct account *account;          /* NULL for a Webmirror line */
    struct challenge challenge;
    struct space *space; /* that it was taken from or added to */
    enum auth_exchange_stage stage;
    struct handshake handshake;
    bool is_asked, holds_attempt;

    /* Earlier rounds. */
    struct question question;
    unsigned failed_schemes, stale_nonces;
    bool without_kerberos, reuse_failed, has_second_try, had_second_try;
    challenge_list challenges; /* of the latest refusal */
    str obstacle;              /* why a handshake was impossible */

    bool is_granted;
    str denial;
    struct arena arena;
};

/* Picks what goes out unasked. */
void auth_exchange_open(struct auth_exchange *exchange);
/* Picks a --preemptive password, for a check that met no challenge. */
void auth_exchange_volunteer(struct auth_exchange *exchange);
void auth_exchange_release(struct auth_exchange *exchange);

/* Whether it needs a connection of its own. */
bool auth_exchange_is_bound(const struct auth_exchange *exchange);
/* Whether the next round makes sense only on the connection that it has. */
bool auth_exchange_needs_same_connection(const struct auth_exchange *exchange);
/* Says that its connection is authenticated by `rule`, or by none. */
void auth_exchange_bind(struct auth_exchange *exchange, const struct password_rule *rule);

bool auth_exchange_has_token(const struct auth_exchange *exchange, enum handshake_result token);
bool auth_exchange_needs_token(const struct auth_exchange *exchange);
/* Call handshake_step() on its `handshake` between these two. */
void auth_exchange_prepare_handshake(struct auth_exchange *exchange);
enum auth_exchange_result auth_exchange_take_token(struct auth_exchange *exchange);

bool auth_exchange_bears_password(const struct auth_exchange *exchange);
/* For an account that is spent or lost. */
enum auth_exchange_result auth_exchange_give_up(struct auth_exchange *exchange);

/* Appends the value of the Authorization header, if the round has one. */
void auth_exchange_write_header(struct auth_exchange *exchange, struct buf *out);
/* Returns the account whose attempt has ended with the round, or NULL. */
struct account *auth_exchange_end_round(struct auth_exchange *exchange);
enum auth_exchange_result auth_exchange_handle_response(struct auth_exchange *exchange,
                                                        const struct response *response, str channel_binding);
enum auth_exchange_result auth_exchange_resume(struct auth_exchange *exchange);
