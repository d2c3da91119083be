/* What a script does besides naming addresses, as far as its words show. */
#pragma once

#include "base/map.h"
#include "extract/script/outline.h"

/* Whether it asks before it acts, submits a form, or sends anything but a GET. */
bool script_may_change_data(const struct outline *outline);
bool script_writes_to_page(const struct outline *outline);

enum callee_meaning {
    CALLEE_UNKNOWN,
    CALLEE_SHOWS,     /* showItem, on this page or on another */
    CALLEE_NAVIGATES, /* openPopup, goToPage */
    CALLEE_REQUESTS,  /* loadPanel */
    CALLEE_CHANGES,   /* deleteRow, doPost */
};

/* What the bodies of a page's functions show. Zeroed, it is empty. */
struct script_functions {
    struct map changing, requesting; /* sets of names */
};

void script_functions_add(struct script_functions *functions, const struct outline *outline);
/* CALLEE_CHANGES, CALLEE_REQUESTS or CALLEE_UNKNOWN. */
enum callee_meaning script_functions_meaning(const struct script_functions *functions, str name);
void script_functions_release(struct script_functions *functions);

enum callee_meaning callee_meaning_of(str name);
/* Whether a function or a field of this name is about a page to look at. */
bool name_leads_to_page(str name);
