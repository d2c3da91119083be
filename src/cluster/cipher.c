#include "cluster/cipher.h"

#include <limits.h>
#include <openssl/evp.h>

#include "base/codec.h"

enum {
    /* scrypt, at 32 MB. Whoever reads the database pays this for each guess at the password. */
    SCRYPT_COST = 1 << 15,
    SCRYPT_BLOCK_SIZE = 8,
    SCRYPT_PASSES = 3,
    SCRYPT_MAX_MEMORY = 64 << 20,

    /* AES-256-GCM. An encrypted value is the nonce, the ciphertext and the tag. */
    NONCE_SIZE = 12,
    TAG_SIZE = 16,
};

void buf_release_secret(struct buf *buf)
{
    if (buf->data)
        explicit_bzero(buf->data, buf->capacity);
    buf_release(buf);
}

void cipher_release(struct cipher *cipher)
{
    explicit_bzero(cipher->key, sizeof cipher->key);
}

struct key_material {
    struct buf bytes;
    bool has_secret;
};

static void add_credential(struct key_material *key_material, str name, const struct secret *secret)
{
    str parts[] = {name, secret_reveal(secret)};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        varint_add(&key_material->bytes, parts[i].len);
        buf_add(&key_material->bytes, parts[i]);
    }
    key_material->has_secret |= parts[1].len > 0;
}

static void gather(struct key_material *key_material, const struct auth_settings *auth)
{
    VEC_EACH (each, &auth->identities) {
        const struct identity *identity = *each;
        add_credential(key_material, identity->user, identity->password);
        add_credential(key_material, S("data"), identity->login.data);
        add_credential(key_material, S("totp"), identity->login.totp_key);
        add_credential(key_material, S("bearer"), identity->bearer);
        VEC_EACH (field, &identity->login.fields)
            add_credential(key_material, field->name, field->value);
    }
    VEC_EACH (rule, &auth->rules)
        add_credential(key_material, rule->user, rule->password);
    VEC_EACH (proxy, &auth->proxies)
        if (proxy->login.password)
            add_credential(key_material, proxy->login.user, proxy->login.password);
}

static bool has_key(struct cipher *cipher)
{
    if (!cipher->is_derived) {
        struct key_material key_material = {0};
        gather(&key_material, cipher->auth);
        cipher->is_derived = true;
        cipher->has_key = key_material.has_secret &&
                          EVP_PBE_scrypt(key_material.bytes.data, key_material.bytes.len,
                                         (const unsigned char *)cipher->salt.ptr, cipher->salt.len,
                                         SCRYPT_COST, SCRYPT_BLOCK_SIZE, SCRYPT_PASSES, SCRYPT_MAX_MEMORY,
                                         cipher->key, sizeof cipher->key);
        buf_release_secret(&key_material.bytes);
    }
    return cipher->has_key;
}

/* Encrypts and fills in `tag`, or decrypts and checks it. */
static bool run_cipher(struct cipher *cipher, bool encrypts, const char *nonce, str topic, str input,
                       char *tag, struct buf *out)
{
    if (input.len > INT_MAX || !has_key(cipher))
        return false;
    EVP_CIPHER_CTX *evp = mem_checked(EVP_CIPHER_CTX_new());
    unsigned char *end = (unsigned char *)buf_reserve(out, input.len);
    int length = 0;
    bool ok = EVP_CipherInit_ex(evp, EVP_aes_256_gcm(), NULL, cipher->key, (const unsigned char *)nonce,
                                encrypts) &&
              EVP_CipherUpdate(evp, NULL, &length, (const unsigned char *)topic.ptr, (int)topic.len) &&
              EVP_CipherUpdate(evp, end, &length, (const unsigned char *)input.ptr, (int)input.len) &&
              (encrypts || EVP_CIPHER_CTX_ctrl(evp, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE, tag) > 0) &&
              EVP_CipherFinal_ex(evp, end + input.len, &length) &&
              (!encrypts || EVP_CIPHER_CTX_ctrl(evp, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, tag) > 0);
    EVP_CIPHER_CTX_free(evp);
    out->len += ok ? input.len : 0;
    return ok;
}

bool cipher_encrypt(struct cipher *cipher, str topic, str plain, struct buf *out)
{
    char nonce[NONCE_SIZE];
    char tag[TAG_SIZE];
    random_bytes(nonce, sizeof nonce);
    buf_add(out, (str){nonce, sizeof nonce});
    if (!run_cipher(cipher, true, nonce, topic, plain, tag, out))
        return false;
    buf_add(out, (str){tag, sizeof tag});
    return true;
}

bool cipher_decrypt(struct cipher *cipher, str topic, str encrypted, struct buf *out)
{
    char tag[TAG_SIZE];
    if (encrypted.len < NONCE_SIZE + TAG_SIZE)
        return false;
    memcpy(tag, encrypted.ptr + encrypted.len - TAG_SIZE, TAG_SIZE);
    str ciphertext = str_skip(str_head(encrypted, encrypted.len - TAG_SIZE), NONCE_SIZE);
    return run_cipher(cipher, false, encrypted.ptr, topic, ciphertext, tag, out);
}
