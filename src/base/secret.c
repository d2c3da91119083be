#include "base/secret.h"

#include <pthread.h>

#include "base/mask.h"

struct secret {
    struct secret *older;
    size_t length;
    char value[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct secret *newest;

const struct secret *secret_new_unmasked(str value)
{
    struct secret *secret = mem_zeroed(1, sizeof *secret + value.len + 1);
    secret->length = value.len;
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
    mask_add(value, MASK_OPTION);
    return secret_new_unmasked(value);
}

str secret_reveal(const struct secret *secret)
{
    return secret ? (str){secret->value, secret->length} : S("");
}

void secrets_mask(struct buf *out, str text)
{
    mask_text(out, text, MASK_OPTION);
}

void secrets_wipe(void)
{
    mask_forget_all();
    pthread_mutex_lock(&lock);
    while (newest) {
        struct secret *secret = newest;
        newest = secret->older;
        explicit_bzero(secret->value, secret->length);
        free(secret);
    }
    pthread_mutex_unlock(&lock);
}
