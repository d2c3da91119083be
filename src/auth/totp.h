/* Time-based one-time codes (RFC 6238) as authenticator apps make them: SHA-1, six digits, 30 seconds. */
#pragma once

#include "base/str.h"

enum {
    TOTP_PERIOD_SECONDS = 30,
    TOTP_DIGITS = 6,
};

struct totp {
    char digits[TOTP_DIGITS + 1];
    int64_t wait; /* seconds until it is valid */
};

/* The first code from `now` on whose period is later than `*last_period`, which it then updates. */
struct totp totp_next(str key, int64_t now, uint64_t *last_period);
