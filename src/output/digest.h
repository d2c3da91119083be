/* A digest of bytes that come in pieces. It is expensive to make, so reuse it. */
#pragma once

#include <openssl/types.h>

#include "model/body.h"

/* `name` is libcrypto's. The result is shared by all threads, and freed with EVP_MD_free(). */
EVP_MD *digest_find(const char *name, struct error *error);

NEVER_NULL EVP_MD_CTX *digest_new(const EVP_MD *algorithm);
void digest_add(EVP_MD_CTX *digest, str bytes);
/* Appends the digest in hex, and starts over. */
void digest_take_hex(EVP_MD_CTX *digest, struct buf *out);

bool digest_body_hex(const EVP_MD *algorithm, const struct body *body, struct buf *out, struct error *error);
