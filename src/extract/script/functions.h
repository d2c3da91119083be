/* The functions that a page's scripts declare. Each is read when it is first asked about. */
#pragma once

#include "base/map.h"
#include "extract/script/addresses.h"
#include "extract/script/effects.h"

/* Zeroed, it is empty. */
struct script_functions {
    struct map by_name; /* and by listener_name() */
};

/* The script's text must outlast `functions`. */
void script_functions_add(struct script_functions *functions, const struct outline *outline);
void script_functions_release(struct script_functions *functions);

/* What a call does, by the function's name and by its body if there is one. */
enum callee_meaning script_functions_meaning(struct script_functions *functions, str name);
/* Empty if there is no such function. */
str script_functions_body(const struct script_functions *functions, str name);
/* The address that its body spells out and goes to or loads; NULL if it has none, or may do more. */
const struct script_address *script_functions_destination(struct script_functions *functions, str name);
