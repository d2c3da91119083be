/* Labels that say two things: "Show and mark read". Pure. */
#pragma once

#include "base/str.h"

/*
 * Of a label that starts by reading or leading on, the rest from where it may name a second thing to do.
 * Empty if there is none, as in "View terms and conditions" or "Download (2 MB)".
 */
str label_second_order(str label);
