#include "keywords/handoff.h"

#include "keywords/words.h"

enum {
    MIN_TICKET_LENGTH = 6
};

/* From SAML 2.0's bindings, WS-Federation, RFC 6749, RFC 7636 and OpenID Connect. */
static const char protocol_fields[] =
    "SAMLRequest SAMLResponse SAMLart wresult grant_type code_verifier id_token";
/* What an identity provider adds to the address that it sends a browser back to; also from CAS. */
static const char ticket_parameters[] = "code ticket token access_token id_token";
/* Folders of such endpoints, and the names that mean one only at the end of a path. */
static const char protocol_words[] =
    "auth authn authenticate authorize oauth oidc openid saml sso mfa otp totp webauthn";
static const char endpoint_names[] = "token session sessions callback 2fa";

static bool names_endpoint(str path)
{
    str last = {0};
    for (str rest = path; rest.len;) {
        last = str_next(&rest, '/');
        str words = last;
        if (str_is_one_of(word_next(&words), protocol_words))
            return true;
    }
    return str_is_one_of(last, endpoint_names);
}

static bool has_protocol_field(str text)
{
    for (str rest = str_of(protocol_fields), field; (field = str_next_word(&rest)).len;)
        if (str_find(text, field) != STR_NONE)
            return true;
    return false;
}

/* Analytics send the page's whole address, and so the ticket in it, without redeeming it. */
static bool redeems_ticket(const struct url *page, const struct url *url, str body)
{
    if (str_find(body, url_query(page)) != STR_NONE && str_find(body, url_path(page)) != STR_NONE)
        return false;
    str name, value;
    for (str rest = url_query(page); url_query_next(&rest, &name, &value);)
        if (str_is_one_of(name, ticket_parameters) && value.len >= MIN_TICKET_LENGTH &&
            (str_find(body, value) != STR_NONE || str_find(url_query(url), value) != STR_NONE))
            return true;
    return false;
}

bool handoff_is_step(const struct url *page, const struct url *url, str body)
{
    return names_endpoint(url_path(url)) || has_protocol_field(body) || has_protocol_field(url_query(url)) ||
           redeems_ticket(page, url, body);
}
