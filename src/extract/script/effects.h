/* What a script does besides naming addresses, as far as its words show. */
#pragma once

#include "base/map.h"
#include "extract/script/outline.h"

/* Whether it asks before it acts, submits a form, or sends anything but a GET. */
bool script_may_change_data(const struct outline *outline);
/* Adds the names of its functions of which that holds. */
void script_add_changing_functions(const struct outline *outline, struct map *names);
bool script_writes_to_page(const struct outline *outline);

enum callee_meaning {
    CALLEE_UNKNOWN,
    CALLEE_NAVIGATES, /* openPopup, goToPage */
    CALLEE_CHANGES,   /* deleteRow, doPost */
};

enum callee_meaning callee_meaning_of(str name);
