#include "base/codec.h"

#include <limits.h>
#include <openssl/evp.h>
#include <uv.h>

void hex_encode(struct buf *out, str bytes)
{
    char *end = buf_reserve(out, 2 * bytes.len);
    for (size_t i = 0; i < bytes.len; i++) {
        *end++ = "0123456789abcdef"[(unsigned char)bytes.ptr[i] >> 4];
        *end++ = "0123456789abcdef"[bytes.ptr[i] & 15];
    }
    out->len += 2 * bytes.len;
}

void base64_encode(struct buf *out, str bytes)
{
    unsigned char *end = (unsigned char *)buf_reserve(out, (bytes.len + 2) / 3 * 4);
    out->len += EVP_EncodeBlock(end, (const unsigned char *)bytes.ptr, (int)bytes.len);
}

bool base64_decode(struct buf *out, str text)
{
    if (text.len > INT_MAX)
        return false;
    unsigned char *end = (unsigned char *)buf_reserve(out, text.len);
    int length = EVP_DecodeBlock(end, (const unsigned char *)text.ptr, (int)text.len);
    /* EVP_DecodeBlock counts the padding as bytes. */
    length -= str_ends(text, S("==")) ? 2 : str_ends(text, S("=")) ? 1 : 0;
    if (length < 0)
        return false;
    out->len += length;
    return true;
}

void digest_hex(struct buf *out, const EVP_MD *algorithm, str bytes)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    EVP_Digest(bytes.ptr, bytes.len, digest, &length, algorithm, NULL);
    hex_encode(out, (str){(const char *)digest, length});
}

void varint_add(struct buf *out, uint64_t number)
{
    char *end = buf_reserve(out, 10);
    for (; number >= 0x80; number >>= 7)
        *end++ = (char)(number | 0x80);
    *end++ = (char)number;
    out->len = (size_t)(end - out->data);
}

void varint_add_text(struct buf *out, str text)
{
    varint_add(out, text.len);
    buf_add(out, text);
}

void random_bytes(void *bytes, size_t count)
{
    if (uv_random(NULL, NULL, bytes, count, 0, NULL) != 0)
        abort(); /* the kernel's generator does not fail once it has been seeded */
}
