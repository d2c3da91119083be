/* Counts the attempts with one password over all origins, so that its account is not locked. */
#pragma once

#include "base/hash.h"
#include "base/list.h"
#include "base/map.h"
#include "model/identity.h"

enum {
    ACCOUNT_TRIES = 3,
    ACCOUNT_PROVING_PAGES = 256, /* that got it unasked, and may not have looked at it */
};

struct account {
    struct hash128 key; /* of its user and password, so as secret as they are */
    bool has_worked;
    bool is_proven;               /* it has worked, and not just on a few pages that may be public */
    unsigned unasked_pages;       /* that it has opened */
    unsigned attempts;            /* the requests in flight with it, while it is unproven */
    bool needs_check;             /* it worked and was then refused: try the known good URL */
    bool is_lost;                 /* the known good URL refused it too */
    unsigned refusals;            /* while it was unproven */
    unsigned inconclusive_checks; /* checks in a row that got no answer */

    struct buf known_good_url;      /* a URL that it opened */
    bool known_good_url_is_private; /* that URL asked for it */

    struct gss_login *gss; /* what GSSAPI keeps of it, once it is needed */

    /* For the sender: the requests held back while it is busy, and those whose refusal awaits a check. */
    struct list waiting, refused;
    bool is_being_checked;
};

enum account_state {
    ACCOUNT_READY,
    ACCOUNT_BUSY,  /* wait for the attempt or the check */
    ACCOUNT_SPENT, /* it never worked, and has had its tries */
    ACCOUNT_LOST,  /* it no longer works */
};

/* What a request for the known good URL showed. */
enum account_check {
    CHECK_PASSED,
    CHECK_REFUSED,
    CHECK_POINTLESS,    /* the URL opens without a password */
    CHECK_INCONCLUSIVE, /* no answer, or a server's error */
};

/* A zeroed keyring is empty and ready. */
struct keyring {
    struct map accounts;
};

/* Rules with the same user and password share an account. It lasts as long as the keyring. */
struct account *keyring_account(struct keyring *keyring, const struct password_rule *rule, bool is_proxy);
void keyring_release(struct keyring *keyring);

enum account_state account_state(const struct account *account);
/* `url` is NULL if it cannot be requested again. */
void account_accept(struct account *account, const struct url *url, bool was_asked);
void account_refuse(struct account *account);
void account_end_check(struct account *account, enum account_check check);
