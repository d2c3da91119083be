#include "auth/totp.h"

#include <endian.h>
#include <openssl/hmac.h>

#include "base/mem.h"

/* RFC 4226, section 5.3. */
static uint32_t hotp(str key, enum totp_hash hash, uint64_t counter)
{
    const EVP_MD *function = hash == TOTP_SHA512   ? EVP_sha512()
                             : hash == TOTP_SHA256 ? EVP_sha256()
                                                   : EVP_sha1();
    uint64_t message = htobe64(counter);
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    mem_checked(
        HMAC(function, key.ptr, (int)key.len, (unsigned char *)&message, sizeof message, digest, &size));
    uint32_t chosen;
    memcpy(&chosen, digest + (digest[size - 1] & 0xF), sizeof chosen);
    return be32toh(chosen) & INT32_MAX;
}

struct totp totp_next(str key, struct totp_format format, int64_t now, uint64_t *last_period)
{
    unsigned seconds = format.period ? format.period : TOTP_USUAL_PERIOD;
    uint64_t period = MAX((uint64_t)now / seconds, *last_period + 1);
    struct totp code = {.wait = MAX((int64_t)period * seconds - now, 0)};
    uint32_t number = hotp(key, format.hash, period);
    for (unsigned place = format.digits ? format.digits : TOTP_USUAL_DIGITS; place-- > 0; number /= 10)
        code.digits[place] = (char)('0' + number % 10);
    *last_period = period;
    return code;
}
