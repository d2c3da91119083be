/* Encrypts what workers exchange through the database, under a key that only their credentials give. */
#pragma once

#include "model/settings.h"

enum {
    CIPHER_KEY_SIZE = 32
};

/* Set `auth` and `salt`, and zero the rest. The key is derived at first use, which is slow on purpose. */
struct cipher {
    const struct auth_settings *auth;
    str salt;
    bool is_derived, has_key;
    unsigned char key[CIPHER_KEY_SIZE];
};

void cipher_release(struct cipher *cipher);

/* Both append to `out`. False where the credentials hold no secret to make a key of. */
bool cipher_encrypt(struct cipher *cipher, str topic, str plain, struct buf *out);
/* Also false for other credentials, another topic, or bytes that were changed. */
bool cipher_decrypt(struct cipher *cipher, str topic, str encrypted, struct buf *out);

/* Wipes the bytes before it frees them. */
void buf_release_secret(struct buf *buf);
