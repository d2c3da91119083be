/* What an answer shows of whether its visitor is logged in. Pure: any thread may call it. */
#pragma once

#include "model/document.h"
#include "model/exchange.h"
#include "model/identity.h"

/* An answer, decoded and extracted with EXTRACT_FORMS. */
struct answer {
    const struct url *url;
    const struct response *response;
    const struct document *document;
    str content; /* empty if it is too large to parse */
};

enum indicator {
    INDICATOR_LOGOUT_LINK = 1 << 0, /* a link or button that logs out */
    INDICATOR_LOGIN_LINK = 1 << 1,  /* these three only on a page without INDICATOR_LOGOUT_LINK */
    INDICATOR_LOGIN_FORM = 1 << 2,
    INDICATOR_HAND_OFF = 1 << 3, /* only a form or a refresh that passes the visitor on to a login */
    INDICATOR_TO_LOGIN = 1 << 4, /* a redirect to what looks like a login page or an identity provider */
    INDICATOR_SAID_IN = 1 << 5,  /* by --logged-in-text */
    INDICATOR_SAID_OUT = 1 << 6, /* by --logged-out-url, --logged-out-text, or no --logged-in-text */
    INDICATOR_LET_IN = 1 << 12,  /* a rendered page's script was answered where an anonymous one gets 401 */

    INDICATORS_OFFER_LOGIN = INDICATOR_LOGIN_LINK | INDICATOR_LOGIN_FORM | INDICATOR_HAND_OFF,
    INDICATORS_AUTHENTICATED = INDICATOR_LOGOUT_LINK | INDICATOR_SAID_IN | INDICATOR_LET_IN,
    INDICATORS_ANONYMOUS =
        INDICATOR_LOGIN_FORM | INDICATOR_HAND_OFF | INDICATOR_TO_LOGIN | INDICATOR_SAID_OUT,
};

/* Whether an answer was given to a visitor who is logged in. The first that applies is the verdict. */
enum login_verdict {
    VERDICT_LOGIN_REQUIRED, /* 401, or one of INDICATORS_ANONYMOUS */
    VERDICT_FORBIDDEN,      /* 403: no login, or one without the right */
    VERDICT_NOT_FOUND,      /* 404, with which some sites hide private pages */
    VERDICT_UNAVAILABLE,    /* 429 or 5xx, which say nothing of the visitor */
    VERDICT_BAD_REQUEST,    /* any other 4xx */
    VERDICT_AUTHENTICATED,
    VERDICT_UNKNOWN,
};

unsigned indicators_of(const struct login_settings *settings, const struct answer *answer);
/* Whatever the status: an error page may have the logout link too. */
bool indicators_show_authenticated(unsigned indicators);

enum login_verdict login_verdict(int status, unsigned indicators);

static inline bool verdict_is_refusal(enum login_verdict verdict)
{
    return verdict == VERDICT_LOGIN_REQUIRED || verdict == VERDICT_FORBIDDEN;
}

/* A refusal or any error. */
static inline bool verdict_is_failure(enum login_verdict verdict)
{
    return verdict != VERDICT_AUTHENTICATED && verdict != VERDICT_UNKNOWN;
}

/* Whether `url` is the page `login_page`, whatever either says about where to go afterwards. */
bool indicators_is_login_page(const struct url *login_page, const struct url *url);

/* Whether it has too few links to be a page of the site, as the steps of a login have. */
bool indicators_is_sparse(const struct document *document);
