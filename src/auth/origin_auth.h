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
    uint64_t reuses, failed_reuses; /* requests without a token on an authenticated connection */
};

/* The schemes in which this party has refused and accepted one account. */
struct scheme_history {
    const struct account *account;
    unsigned refused, accepted; /* enum auth_scheme */
};

/* Zero it, and fill in the first part. */
struct origin_auth {
    struct keyring *keyring;
    struct rule_set rules;
    str host;
    bool learns; /* --learn */

    VEC(struct space *) spaces;
    struct map directories; /* to their spaces */
    VEC(struct scheme_history) histories;
    bool has_let_through; /* some request, with a login or without */
    nonce_counts nonces;
    struct buf channel_binding;               /* from its latest challenge */
    const struct password_rule *learned_line; /* the Webmirror line that last worked */
};

void origin_auth_release(struct origin_auth *auth);

/* The space of the nearest directory above `url` that has one, or NULL. */
struct space *origin_auth_space_for(const struct origin_auth *auth, const struct url *url);
/* Notes that the rule's answer to the challenge opened `url`. */
struct space *origin_auth_learn(struct origin_auth *auth, const struct url *url,
                                const struct password_rule *rule, const struct challenge *challenge);

/* Valid until the next call. */
struct scheme_history *origin_auth_schemes(struct origin_auth *auth, const struct account *account);
/* After a refusal, no weaker scheme is used than the one refused, unless it has already worked here. */
bool scheme_history_allows(const struct scheme_history *history, unsigned scheme);
