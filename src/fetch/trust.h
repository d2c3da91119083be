/* The certificates that verifying a server may use, besides the file that libcurl loads. */
#pragma once

#include <openssl/x509.h>

#include "base/buf.h"

/* Zeroed, it is empty and ready. */
struct trust {
    STACK_OF(X509_INFO) * authorities;
    STACK_OF(X509) * intermediates; /* they may complete a chain, and are never trusted themselves */
};

/* Of a PEM file, which may be missing. Only the first call counts. */
void trust_load_authorities(struct trust *trust, const char *path);
/* Of a certificate, or a PKCS #7 bundle, in DER or PEM. False if there is none. */
bool trust_add_intermediates(struct trust *trust, str bytes);
/* As X509_verify_cert(). If the chain lacks an issuer that is published, appends that URL to `missing`. */
int trust_verify(struct trust *trust, X509_STORE_CTX *context, struct buf *missing);
void trust_release(struct trust *trust);
