/* The ways in which URLs, HTML, JSON, scripts and Markdown escape a character. Pure. */
#pragma once

#include "base/str.h"

enum {
    MAX_ESCAPES = 16,
    MAX_ESCAPE_LENGTH = 24,
};

struct escapes {
    char items[MAX_ESCAPES][MAX_ESCAPE_LENGTH]; /* in any letter case; longer ones before their prefixes */
    size_t count;
};

/* Takes the next character of `*rest`, and lists its escapes. Letters and digits have none. */
str escapes_next(str *rest, struct escapes *escapes);
/* How many bytes at the start of `text` spell `value`, plainly or with escapes; 0 if they do not. */
size_t escapes_match(str text, str value);
