/* Credentials as data. Options, YAML, netrc, RDF and Nutch scopes compile to this, and `auth` applies it. */
#pragma once

#include "base/regex.h"
#include "base/secret.h"
#include "base/vec.h"
#include "model/origin_set.h"
#include "model/source_location.h"

/* Strongest first. */
enum auth_scheme {
    AUTH_NEGOTIATE = 1 << 0,
    AUTH_NTLM = 1 << 1,
    AUTH_DIGEST = 1 << 2,
    AUTH_BASIC = 1 << 3,
    AUTH_ANY = (1 << 4) - 1,
};

struct secret_field {
    str name;
    const struct secret *value;
};

struct cookie {
    str domain, path, name;
    const struct secret *value;
    int64_t expires; /* seconds since 1970; 0 for a session cookie */
    bool subdomains, secure, http_only;
};

/* A client's, for TLS. */
struct certificate {
    const char *file;                /* NULL for none */
    const char *key_file;            /* NULL if the key is in `file` */
    const struct secret *passphrase; /* of the key; or NULL */
};

enum totp_hash {
    TOTP_SHA1,
    TOTP_SHA256,
    TOTP_SHA512,
};

enum {
    TOTP_USUAL_DIGITS = 6,
    TOTP_MAX_DIGITS = 10,
    TOTP_USUAL_PERIOD = 30,
};

/* How one-time codes are made. A zeroed one is what authenticator apps assume. */
struct totp_format {
    enum totp_hash hash;
    unsigned digits, period;
};

struct login_settings {
    struct url url;                  /* log in here, before the first page */
    str form;                        /* an id, else a name */
    VEC(struct secret_field) fields; /* added or overriding */
    VEC(str) removed_fields;
    VEC(struct secret_field) headers; /* sent with the post */
    const struct secret *data;        /* posted as it stands, without reading a form */
    const struct secret *totp_key;    /* decoded from base32 */
    struct totp_format totp_format;
    double session_timeout; /* seconds; 0 for none */
    const struct regex *logged_out_url, *logged_out_text, *logged_in_text;
    bool password_in_url;
    bool every_request;
    bool in_browser;
    const char *profile; /* the folder in which the login browser's is kept; or NULL */
};

/* All that the command line, one `sites` entry or one Nutch form gives to a set of origins. */
struct identity {
    struct source_location location;
    struct origin_set origins;

    str user; /* for login forms, FTP and OAuth2; challenges are answered by `password_rule`s */
    const struct secret *password;
    VEC(struct secret_field) headers;
    bool headers_are_credentials; /* some header is more than a preference such as Accept-Language */
    const struct secret *bearer;
    struct url oauth2_token_url;
    str oauth2_scope;
    VEC(struct cookie) cookies; /* imported, or from a Cookie header */
    struct certificate certificate;
    struct login_settings login;
};

/* Which tool's conventions a rule follows. */
enum rule_style {
    RULE_NATIVE,      /* -u, `sites`, netrc */
    RULE_WEBMIRROR,   /* tried in order and unasked; nothing is learned, and tries are not limited */
    RULE_NUTCH_SCOPE, /* the best match wins; it switches RULE_NUTCH_DEFAULT off on its host and port */
    RULE_NUTCH_DEFAULT,
};

/* Where one password answers challenges. A field that is empty or zero matches everything. */
struct password_rule {
    enum rule_style style;
    struct source_location location;

    const struct identity *within; /* the origins that this covers */
    str host;                      /* in lower case */
    uint16_t port;
    const struct regex *url_pattern; /* searched in the href, and anchored by whoever made it */
    str realm;                       /* for NTLM in a Nutch rule it is the domain instead */
    const struct regex *realm_pattern;
    unsigned schemes; /* enum auth_scheme */

    str user;                      /* may be DOMAIN\name */
    const struct secret *password; /* Webmirror: the whole string, and no `user`; NULL for its `noauth` */
    bool from_ticket_cache;        /* --negotiate */
    bool preemptive;
};

/* The first that matches a URL decides its proxy. */
struct proxy_rule {
    struct source_location location;
    unsigned schemes;                /* a bit for each enum scheme that it serves */
    const struct regex *url_pattern; /* or NULL */
    VEC(str) exceptions;             /* hosts, ".suffixes", "*" patterns and networks, as in no_proxy */
    const char *address;             /* "http://host:port", or https, socks5 or socks5h; without userinfo */
    struct password_rule login;      /* only its user, password, realm and ticket fields count */
};

bool identity_covers(const struct identity *identity, const struct url *url);
/* Whether it can log in by itself, and so renew a lost session. */
bool identity_can_log_in(const struct identity *identity);
