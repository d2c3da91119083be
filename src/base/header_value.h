/* The parameters and quoted strings in a header's value: RFC 9110, section 5.6, and RFC 2045, section 5.1. */
#pragma once

#include "base/buf.h"

enum backslashes {
    BACKSLASHES_ESCAPE,
    BACKSLASHES_IN_PATH, /* old servers quote a Windows path as it is, so only \" and \\ are escapes */
};

/* Takes the quoted string that `*rest` starts with, and appends its text. False if it is never closed. */
bool header_take_quoted(str *rest, enum backslashes backslashes, struct buf *text);
/* Takes up to a separator that stands in no quoted value, and drops that. */
str header_take_part(str *rest, char separator);
/* Appends the value of the first of the ';'-separated parameters with this name. False if it has none. */
bool header_find_parameter(str parameters, str name, enum backslashes backslashes, struct buf *value);
/* What follows the charset and the language in the value of a `name*`, still percent-encoded: RFC 8187. */
str header_extended_text(str value);
