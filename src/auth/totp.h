/* Time-based one-time codes (RFC 6238). */
#pragma once

#include "model/identity.h"

struct totp {
    char digits[TOTP_MAX_DIGITS + 1];
    int64_t wait; /* seconds until it is valid */
};

/* The first code from `now` on whose period is later than `*last_period`, which it then updates. */
struct totp totp_next(str key, struct totp_format format, int64_t now, uint64_t *last_period);
