#include "output/digest.h"

#include <openssl/evp.h>

#include "base/codec.h"

EVP_MD *digest_find(const char *name, struct error *error)
{
    EVP_MD *algorithm = EVP_MD_fetch(NULL, name, NULL);
    if (!algorithm)
        fail_with(error, FAULT_LOCAL, "OpenSSL offers no %s here; allow it, or choose another --format",
                  name);
    return algorithm;
}

EVP_MD_CTX *digest_new(const EVP_MD *algorithm)
{
    EVP_MD_CTX *digest = mem_checked(EVP_MD_CTX_new());
    EVP_DigestInit_ex2(digest, algorithm, NULL);
    return digest;
}

void digest_add(EVP_MD_CTX *digest, str bytes)
{
    EVP_DigestUpdate(digest, bytes.ptr, bytes.len);
}

void digest_take_hex(EVP_MD_CTX *digest, struct buf *out)
{
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    EVP_DigestFinal_ex(digest, bytes, &length);
    EVP_DigestInit_ex2(digest, NULL, NULL);
    hex_encode(out, (str){(const char *)bytes, length});
}

static bool add_piece(void *digest, str piece, struct error *error)
{
    (void)error;
    digest_add(digest, piece);
    return true;
}

bool digest_body_hex(const EVP_MD *algorithm, const struct body *body, struct buf *out, struct error *error)
{
    EVP_MD_CTX *digest = digest_new(algorithm);
    bool ok = body_read(body, add_piece, digest, error);
    digest_take_hex(digest, out);
    EVP_MD_CTX_free(digest);
    return ok;
}
