#include "auth/totp.h"

#include <endian.h>
#include <openssl/hmac.h>

#include "base/mem.h"

/* RFC 4226, section 5.3. */
static uint32_t hotp(str key, uint64_t counter)
{
    uint64_t message = htobe64(counter);
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    mem_checked(
        HMAC(EVP_sha1(), key.ptr, (int)key.len, (unsigned char *)&message, sizeof message, digest, &size));
    uint32_t chosen;
    memcpy(&chosen, digest + (digest[size - 1] & 0xF), sizeof chosen);
    return be32toh(chosen) & INT32_MAX;
}

struct totp totp_next(str key, int64_t now, uint64_t *last_period)
{
    uint64_t period = MAX((uint64_t)now / TOTP_PERIOD_SECONDS, *last_period + 1);
    struct totp code = {.wait = MAX((int64_t)period * TOTP_PERIOD_SECONDS - now, 0)};
    snprintf(code.digits, sizeof code.digits, "%06u", hotp(key, period) % 1000000);
    *last_period = period;
    return code;
}
