/* Answers to Basic (RFC 7617) and Digest (RFC 7616 and 2069) challenges. */
#pragma once

#include "auth/challenge.h"

/* How often each recent nonce of one server has been used. A zeroed one is empty and ready. */
typedef VEC(struct nonce_use) nonce_counts;

struct nonce_use {
    uint64_t nonce_hash;
    uint32_t count;
    char cnonce[33]; /* one for each nonce, so that a -sess key is the same however the server derives it */
};

/* What an answer signs. */
struct digest_request {
    str method, target, body;
};

/* 0 if the challenge cannot be answered; more for a stronger algorithm. */
unsigned digest_strength(const struct challenge *challenge);

/* Counts one more use. The result is valid until the next call. */
const struct nonce_use *nonce_counts_use(nonce_counts *counts, str nonce);

/* These append the value of an Authorization header. */
void digest_answer(struct buf *out, const struct challenge *challenge, const struct password_rule *login,
                   const struct digest_request *request, const struct nonce_use *use);
void basic_answer(struct buf *out, const struct password_rule *login);
