/* Bytes as text, digests and randomness, on libcrypto. Each function appends to `out`. */
#pragma once

#include <openssl/types.h>

#include "base/buf.h"

void hex_encode(struct buf *out, str bytes);
void base64_encode(struct buf *out, str bytes);
bool base64_decode(struct buf *out, str text);
void digest_hex(struct buf *out, const EVP_MD *algorithm, str bytes);

/* Unsigned LEB128. */
void varint_add(struct buf *out, uint64_t number);
/* Its length, then its bytes. */
void varint_add_text(struct buf *out, str text);

/* False at the end of `*rest`, and on a damaged number. Each record and each link is read with it. */
static inline bool varint_take(str *rest, uint64_t *number)
{
    const char *at = rest->ptr;
    if (rest->len && !(at[0] & 0x80)) { /* as most are */
        *rest = str_skip(*rest, 1);
        *number = (uint8_t)at[0];
        return true;
    }
    uint64_t sum = 0;
    for (size_t i = 0; i < rest->len && i < 10; i++) {
        sum |= (uint64_t)(at[i] & 0x7F) << (7 * i);
        if (!(at[i] & 0x80)) {
            *rest = (str){at + i + 1, rest->len - i - 1};
            *number = sum;
            return true;
        }
    }
    return false;
}

/* Unpredictable. */
void random_bytes(void *bytes, size_t count);
