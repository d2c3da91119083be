/* Bytes as text, digests and randomness, on libcrypto. Each function appends to `out`. */
#pragma once

#include <openssl/types.h>

#include "base/buf.h"

void hex_encode(struct buf *out, str bytes);
void base64_encode(struct buf *out, str bytes);
bool base64_decode(struct buf *out, str text);
void digest_hex(struct buf *out, const EVP_MD *algorithm, str bytes);

/* Unsigned LEB128. `varint_take` is false at the end of `*rest`, and on a damaged number. */
void varint_add(struct buf *out, uint64_t number);
bool varint_take(str *rest, uint64_t *number);
/* Its length, then its bytes. */
void varint_add_text(struct buf *out, str text);

/* Unpredictable. */
void random_bytes(void *bytes, size_t count);
