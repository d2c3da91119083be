/* The addresses that a script spells out, and what it does with them. The script is read, and never run. */
#pragma once

#include "extract/script/outline.h"

enum address_use {
    USE_NAVIGATION, /* location = "...", location.replace("...") */
    USE_WINDOW,     /* window.open("...") */
    USE_CONTENT,    /* it is fetched by GET, and the answer goes into the page */
    USE_ARGUMENT,   /* of some other function */
    USE_CALL,       /* no address, but the call of a function that may have one */
};

struct script_address {
    str text;  /* as the string spells it */
    str rest;  /* a second string that is added to it; may be empty */
    str place; /* where it is used: `text` itself, or the name of a variable that holds it */
    enum address_use use;
    enum timing timing; /* never TIMING_DEFERRED */
    bool is_whole;      /* the string is all of the address, and serves nothing else */
    str callee;         /* of USE_ARGUMENT and USE_CALL */
};

typedef VEC(struct script_address) script_address_list;

/* Appends them in the order of their places. */
void script_find_addresses(const struct outline *outline, script_address_list *addresses);

/* Where the expression starts that the token at `index` sends the browser to; 0 if it does no such thing. */
size_t script_destination_at(const struct outline *outline, size_t index, enum address_use *use);

/* Whether a string that nothing else marks as an address has the shape of a page's. */
bool text_looks_like_address(str text);
/* Whether the call is a statement of its own with one argument, so that nothing gets its answer. */
bool script_discards_answer(const struct outline *outline, size_t index);
