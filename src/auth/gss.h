/*
 * NTLM and Kerberos tokens, from GSSAPI. handshake_step() can block on a key distribution centre. It may run
 * on any thread, but on one at a time for each login.
 */
#pragma once

#include "base/buf.h"
#include "base/secret.h"

/* The credentials that GSSAPI has made of one password or ticket cache. */
struct gss_login;

struct gss_login *gss_login_new(void);
void gss_login_free(struct gss_login *login);

enum handshake_result {
    HANDSHAKE_OPENING,        /* NTLM's first token, which says nothing of the password */
    HANDSHAKE_PROOF,          /* NTLM's last */
    HANDSHAKE_TICKET,         /* a Kerberos token */
    HANDSHAKE_WRONG_PASSWORD, /* so says the key distribution centre */
    HANDSHAKE_IMPOSSIBLE,
};

/* Zero it, and fill in the first part. */
struct handshake {
    struct gss_login *login;
    str user, domain;              /* `user` may be DOMAIN\name or name@REALM */
    const struct secret *password; /* NULL for the ticket cache */
    str host;
    bool tries_kerberos; /* before NTLM */
    struct buf binding;  /* of the TLS channel; may be empty */
    struct buf input;    /* the server's last token */

    enum handshake_result result;
    struct buf output; /* the token to send; for HANDSHAKE_IMPOSSIBLE, the cause and the way out */
    void *context;
};

void handshake_step(struct handshake *handshake);
/* Leaves it zeroed. */
void handshake_release(struct handshake *handshake);

/* Process-wide: call it before any handshake. `workstation` may be NULL. */
void gss_configure(const char *workstation);
