/* What a script does besides naming addresses, as far as its words show. */
#pragma once

#include "extract/script/outline.h"

/* Whether it asks before it acts, submits a form, or sends anything but a GET. */
bool script_may_change_data(const struct outline *outline);
/* Whether the token belongs to a request that the script makes while the page stays. */
bool script_requests_at(const struct outline *outline, size_t index);
bool script_writes_to_page(const struct outline *outline);

struct opened_data {
    str name;         /* without its prefix; empty if there is none */
    bool is_doubtful; /* the listener climbs to the row, so it may be that of any button in it */
};

/* The data attribute that one of its functions opens and does no more with. */
struct opened_data script_opened_data(const struct outline *outline);

/* Of two that hold, the later one counts. */
enum callee_meaning {
    CALLEE_UNKNOWN,
    CALLEE_SHOWS,      /* showItem, on this page or on another */
    CALLEE_NAVIGATES,  /* openPopup, goToPage */
    CALLEE_REQUESTS,   /* loadPanel */
    CALLEE_MAY_CHANGE, /* closeItem */
    CALLEE_CHANGES,    /* deleteRow, doPost */
};

static inline bool callee_is_doubtful(enum callee_meaning meaning)
{
    return meaning == CALLEE_UNKNOWN || meaning >= CALLEE_MAY_CHANGE;
}

enum callee_meaning callee_meaning_of(str name);
/* Whether a function or a field of this name is about a page to look at. */
bool name_leads_to_page(str name);
