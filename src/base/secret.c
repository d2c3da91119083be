#include "base/secret.h"

#include <pthread.h>

enum {
    SHORTEST_MASKED = 8
};

struct secret {
    struct secret *older;
    size_t length;
    bool masked;
    char value[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct secret *newest;

static const struct secret *remember(str value, bool masked)
{
    struct secret *secret = mem_zeroed(1, sizeof *secret + value.len + 1);
    secret->length = value.len;
    secret->masked = masked;
    if (value.len)
        memcpy(secret->value, value.ptr, value.len);
    pthread_mutex_lock(&lock);
    secret->older = newest;
    newest = secret;
    pthread_mutex_unlock(&lock);
    return secret;
}

const struct secret *secret_new(str value)
{
    return remember(value, value.len >= SHORTEST_MASKED);
}

const struct secret *secret_new_unmasked(str value)
{
    return remember(value, false);
}

str secret_reveal(const struct secret *secret)
{
    return secret ? (str){secret->value, secret->length} : S("");
}

/* How many bytes at the start of `text` spell the secret, or 0. */
static size_t spelled_length(str text, const struct secret *secret)
{
    size_t at = 0;
    for (size_t i = 0; i < secret->length; i++) {
        char byte = secret->value[i];
        if (str_escaped_byte(str_skip(text, at)) == (unsigned char)byte)
            at += 3;
        else if (at < text.len && (text.ptr[at] == byte || (byte == ' ' && text.ptr[at] == '+')))
            at++;
        else
            return 0;
    }
    return at;
}

void secrets_mask(struct buf *out, str text)
{
    pthread_mutex_lock(&lock);
    const struct secret *all = newest;
    pthread_mutex_unlock(&lock);
    size_t copied = 0;
    for (size_t at = 0; all && at < text.len;) {
        size_t length = 0;
        for (const struct secret *secret = all; secret && !length; secret = secret->older)
            if (secret->masked)
                length = spelled_length(str_skip(text, at), secret);
        if (length) {
            buf_add(out, str_between(text.ptr + copied, text.ptr + at));
            buf_add(out, S("***"));
            copied = at + length;
        }
        at += MAX(length, 1);
    }
    buf_add(out, str_skip(text, copied));
}

void secrets_wipe(void)
{
    pthread_mutex_lock(&lock);
    while (newest) {
        struct secret *secret = newest;
        newest = secret->older;
        explicit_bzero(secret->value, secret->length);
        free(secret);
    }
    pthread_mutex_unlock(&lock);
}
