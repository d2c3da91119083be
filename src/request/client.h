/*
 * Joins `auth` to `fetch`: sends one request by the right route, with the credentials that its URL may get,
 * and answers the challenges of sites and proxies until there is a final response. It follows no redirect.
 * For the network thread.
 */
#pragma once

#include "base/pool.h"
#include "fetch/jar.h"
#include "fetch/parts.h"
#include "model/exchange.h"
#include "model/settings.h"

struct account;
struct client;

enum access {
    ACCESS_OPEN,    /* no password was asked for or used */
    ACCESS_GRANTED, /* a password, ticket or OAuth2 token was accepted */
    ACCESS_DENIED, /* a 401 that concerns this URL: there is nothing to answer it with, or that was refused */
    ACCESS_LOCKED, /* going on could lock the account, or the proxy lets nothing through: stop the crawl */
};

/* The caller owns it, and keeps it and its request unchanged until `done`. */
struct call {
    struct request request;
    struct jar *jar;      /* NULL for no cookies */
    bool anonymous;       /* send no credential of any kind to the site */
    bool is_from_script;  /* of a rendered page */
    bool origin_crawled;  /* pages of this origin are in scope, which Nutch's default scope asks */
    bool public_only;     /* refuse addresses that are not public, unless the user named the origin */
    bool pages_only;      /* only the status and the headers matter, unless the body is HTML or plain text */
    bool is_never_stored; /* so a small --max-size does not hold for it */
    struct parts *parts;  /* where a cut download is kept, and continued from; or NULL */
    str part_key;         /* names the download there, from run to run */
    /* If set, it is asked before each further round of a challenge, and returns the milliseconds to wait. */
    uint64_t (*pace)(struct call *call);
    void (*done)(struct call *call); /* never called from inside client_send() */

    /* The answer. The caller releases `response`, which must be empty when the call is sent. */
    struct response response;
    enum access access;
    str denial;          /* DENIED and LOCKED: the cause and the way out; in the response's arena */
    unsigned rounds;     /* the requests that it took */
    bool is_retry_free;  /* it failed, but not in a way that counts against --retries */
    bool refuses_ranges; /* a try has shown that, so later ones fetch the whole */
    unsigned outages;    /* of its origin, that it has met in all its tries */

    struct call_state *state; /* the client's */
};

struct client_options {
    const struct settings *settings;
    const char *spool;
    void (*trace)(void *context, str line); /* describes challenges for `hallpass login`; or NULL */
    void *context;
};

struct client *client_new(uv_loop_t *loop, const struct client_options *options, struct error *error);
/* No call may be in flight. Run the loop afterwards, to let its handles close. */
void client_free(struct client *client);

void client_send(struct client *client, struct call *call);
/* Ends the call with this problem, and sends nothing. */
void client_refuse(struct client *client, struct call *call, str problem);
/* Ends every call soon, with TRANSFER_CANCELLED, and every later one too. */
void client_cancel_all(struct client *client);

/* Asked before a request carries a password that has not worked yet. After a no, the call waits. */
struct password_gate {
    bool (*may_try)(void *context, struct account *account);
    void *context;
};

void client_set_password_gate(struct client *client, struct password_gate gate);
/* Lets the calls that wait for the account go on, or ask the gate again. */
void account_wake(struct account *account);

/* How many calls may be in flight together, within the limit on open files. */
unsigned client_capacity(const struct client *client);
/* Puts this worker's part of --limit-rate in its place. */
void client_set_rate(struct client *client, uint64_t rate);
/* Received so far, in all. */
uint64_t client_bytes_received(const struct client *client);
