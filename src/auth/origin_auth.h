/* What has been learned of one party that asks for passwords: an origin or a proxy. */
#pragma once

#include "auth/account.h"
#include "auth/digest.h"
#include "auth/rules.h"

/* A challenge that a rule has answered well, so that later requests can answer it unasked. */
struct space {
    const struct password_rule *rule;
    struct account *account;
    struct challenge challenge;
    struct arena arena; /* of `challenge` */
    str first_directory;
    bool uses_kerberos;
    uint64_t rides, failed_rides; /* requests without a token on an authenticated connection */
};

/* The schemes in which this party has refused and accepted one account. */
struct standing {
    const struct account *account;
    unsigned refused, accepted; /* enum auth_scheme */
};

/* Zero it, and fill in the first part. */
struct guard {
    struct keyring *keyring;
    struct rule_set rules;
    str host;
    bool learns; /* --learn */

    VEC(struct space *) spaces;
    struct map directories; /* to their spaces */
    VEC(struct standing) standings;
    bool has_let_through; /* some request, with a login or without */
    nonce_ledger nonces;
    struct buf channel_binding;               /* from its latest challenge */
    const struct password_rule *learned_line; /* the Webmirror line that last worked */
};

void guard_release(struct guard *guard);

/* The space of the nearest directory above `url` that has one, or NULL. */
struct space *guard_space_for(const struct guard *guard, const struct url *url);
/* Notes that the rule's answer to the challenge opened `url`. */
struct space *guard_learn(struct guard *guard, const struct url *url, const struct password_rule *rule,
                          const struct challenge *challenge);

/* Valid until the next call. */
struct standing *guard_standing(struct guard *guard, const struct account *account);
/* After a refusal, no weaker scheme is used than the one refused, unless it has already worked here. */
bool standing_allows(const struct standing *standing, unsigned scheme);
