/* What the files of the client share. */
#pragma once

#include "auth/auth_exchange.h"
#include "auth/oauth2.h"
#include "fetch/fetch.h"
#include "request/client.h"

struct client {
    struct client_options options;
    struct password_gate password_gate;
    uv_loop_t *loop;
    struct fetcher *fetcher;
    struct pool *gss_queue; /* one thread: credentials are not shared, and no page waits behind it */
    bool is_cancelled;

    struct arena arena;
    struct keyring keyring;
    struct map sites;                /* by origin */
    struct origin_auth *proxy_auths; /* one for each proxy rule */
    VEC(struct grant *) grants;
    struct list idle_pins; /* the longest unused first */
};

/* One origin. */
struct site {
    struct origin_auth auth;
    const struct identity *identity; /* or NULL */
    struct grant *grant;             /* or NULL */
    struct list idle_pins;
    bool is_named; /* by the user */
};

/* A connection that one call at a time has to itself, and who is authenticated on it. */
struct pin {
    struct list_node in_site, in_client;
    struct site *site;
    const struct proxy_rule *proxy;
    struct channel *channel;
    const struct password_rule *site_login, *proxy_login;
};

/* One identity's OAuth2 token, and the calls that wait for the next. */
struct grant {
    struct oauth2 oauth2;
    struct client *client;
    struct list waiting;
    struct call call;
    struct arena arena; /* of that call's request */
    uint64_t asked_at;
    bool is_asking;
};

struct call_state {
    struct list_node node; /* in whatever it waits for */
    struct client *client;
    struct call *call;
    struct site *site;
    const struct proxy_rule *proxy; /* or NULL */
    bool is_internal;               /* the client's own, for a token */

    struct auth_exchange with_site, with_proxy;
    struct auth_exchange *occupied; /* the one that waits for a token or a check */
    struct job job;
    struct pin *pin;
    const struct secret *oauth2_token;
    bool awaited_token;
    unsigned oauth2_refusals, lost_connections;

    bool is_paced; /* the next round may go out */
    void (*on_wake)(struct call_state *state);

    struct transfer transfer;
    struct buf authorization, proxy_authorization;
};

/* client.c */
/* The call's state, with its auth exchanges not yet open. */
struct call_state *call_prepare(struct client *client, struct call *call);
void call_begin(struct call_state *state);
void call_sleep(struct call_state *state, uint64_t milliseconds, void (*on_wake)(struct call_state *state));
/* These end the call in the loop's next iteration, so they can be used anywhere. */
void call_fail(struct call_state *state, enum transfer_result result, str problem);
void call_deny(struct call_state *state, enum access access, str denial);
/* Calls `done` now. */
void call_finish(struct call_state *state);

/* client_round.c */
void call_advance(struct call_state *state);
void call_follow(struct call_state *state, struct auth_exchange *auth_exchange,
                 enum auth_exchange_result result);

/* client_pins.c */
void pin_take(struct call_state *state);
void pin_note_loss(struct call_state *state);
void pin_return(struct call_state *state);
void pins_release(struct client *client);

/* client_accounts.c */
/* False if the call must wait for the exchange's account, or has been ended because of it. */
bool account_admits(struct call_state *state, struct auth_exchange *auth_exchange);
/* Tries the password on a URL where it has worked, and then resumes the exchange. */
void account_check(struct call_state *state, struct auth_exchange *auth_exchange);

/* client_oauth2.c */
struct grant *grant_for(struct client *client, const struct identity *identity);
void grants_release(struct client *client);
/* False if the call must wait for a token, or has been ended for want of one. */
bool grant_admits(struct grant *grant, struct call_state *state);
/* False if the call goes on with another token, or has been denied. */
bool grant_handle_response(struct grant *grant, struct call_state *state);
