/* Why a URL has its state: a code for the program to go by, and a sentence for people. */
#pragma once

#include "base/str.h"

/* The numbers are stored, so new codes go at the end. */
enum reason_code {
    REASON_NONE,
    REASON_OTHER,
    REASON_SCHEME,
    REASON_LINK_KIND, /* as with --assets none */
    REASON_DEPTH,
    REASON_OTHER_ORIGIN,
    REASON_DIRECTORY,
    REASON_PATTERN,
    REASON_ROBOTS,
    REASON_FILTER_COMMAND,
    REASON_HOST_LIMIT,
    REASON_URL_LIMIT,
    REASON_QUOTA,
    REASON_UNSAFE_URL,
    REASON_ACTION,
    REASON_ENDS_SESSION,
    REASON_TRAP,
    REASON_LOGIN_PAGE,
    REASON_LOGIN_NEEDED, /* credentials are missing, or were refused */
    REASON_HTTP_STATUS,
    REASON_NETWORK, /* no usable answer came, or the address is off limits */
    REASON_BAD_REDIRECT,
    REASON_INCOMPLETE, /* it is stored, but some of its links or text were left out */
    REASON_SECRET_EXPIRED,
    REASON_CONTROL,    /* a control on a record that is not known to read */
    REASON_SORT_ORDER, /* which a site may remember */
    REASON_SWITCH,     /* its route was seen to change something in the session */
    REASON_NOTICE,     /* its route gives one same answer */
    REASON_VIEW,       /* left out by --views skip */
    REASON_NO_LOGIN,   /* a start page, stored as anonymous visitors see it although an account was given */
    REASON_NEEDS_SCRIPTS,   /* it is stored as served, and a script makes its content */
    REASON_REQUEST_REFUSED, /* it is rendered, without the answer to a request that may only have read */
    REASON_UNEXPLORED,      /* it is rendered, and some of its controls were left unused */
    REASON_SCRIPTED_PAGER,  /* it is stored, but the further pages of its list are out of reach */
    REASON_ALIAS,           /* it is another address of the page that it redirects to */
    REASON_NOINDEX,         /* it is stored, and kept out of the text outputs */
    REASON_NOT_ITSELF,      /* an empty answer or an error message stands where the copy has content */
    REASON_SAYS_MISSING,    /* it is gone, though its status is a success */
    REASON_PREVIEW,         /* past the samples that `hallpass preview` takes */
    REASON_NO_TEXT,         /* it is a stored document whose text could not be read */
    REASON_UNFINISHED,      /* it is rendered, but blank or without some of its data */
    REASON_COUNT,
};

struct reason {
    enum reason_code code;
    str text; /* the rule or the cause, without the URL, so that equal reasons can be grouped */
};

#define REASON_OF(code, literal) ((struct reason){code, S(literal)})
#define ALIAS_REASON REASON_OF(REASON_ALIAS, "it is another address of a stored page")
#define REASON_JOINT "; and "           /* between the causes in one text */
#define UNUSED_CONTROLS "left unused: " /* starts the last of them */
#define NO_REASON REASON_OF(REASON_NONE, "")
