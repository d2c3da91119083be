/* The challenges of WWW-Authenticate and Proxy-Authenticate headers (RFC 9110, section 11). Pure. */
#pragma once

#include "model/exchange.h"
#include "model/identity.h"

enum {
    MAX_CHALLENGES = 32 /* any further ones in a response are ignored */
};

struct challenge {
    unsigned scheme;                          /* one enum auth_scheme; 0 for any other */
    str name;                                 /* of the scheme, as written */
    str token;                                /* NTLM's and Negotiate's, in base64 */
    str realm, nonce, opaque, algorithm, qop; /* unquoted; a NULL `ptr` if absent */
    bool stale, userhash;
};

typedef VEC(struct challenge) challenge_list;

/* Appends those of one header. They live in `arena` and `value`. A malformed one ends the header. */
void challenges_parse(struct arena *arena, str value, challenge_list *challenges);
struct challenge challenge_copy(struct arena *arena, const struct challenge *challenge);
/* As `Digest (realm "staff") or NTLM`. */
void challenges_describe(struct buf *out, const challenge_list *challenges);

/* One parameter of an Authentication-Info header; empty if it has none. */
str auth_parameter(struct arena *arena, str header_value, str name);

const char *auth_scheme_name(unsigned scheme);

/* NTLM and Negotiate authenticate a connection, and not a request. */
static inline bool auth_scheme_binds_connection(unsigned scheme)
{
    return scheme & (AUTH_NEGOTIATE | AUTH_NTLM);
}
