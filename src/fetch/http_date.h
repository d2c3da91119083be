/* Dates in headers. */
#pragma once

#include "base/str.h"

/* Any of the three forms of RFC 9110 section 5.6.7, as seconds since 1970. */
bool http_date_parse(str text, int64_t *seconds);
