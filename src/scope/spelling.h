/* Ways to read a URL that the rules share. */
#pragma once

#include "base/buf.h"

/*
 * Appends `text` in the one spelling that RFC 3986 gives to equivalent ones: unreserved characters plain,
 * bytes that a URL cannot hold encoded, and escapes in upper case.
 */
void spelling_add_canonical(struct buf *out, str text);

/* Takes the next name=value, still encoded. Servers split at '&', and some at ';' or a further '?' too. */
bool spelling_next_field(str *rest, str *name, str *value);

/* Takes the next run of letters. "editPage_2" has the words "edit" and "Page". Empty after the last. */
str spelling_next_word(str *rest);

/* Whether `text` looks drawn at random, as session ids and digests do. */
bool spelling_is_random(str text);
bool spelling_is_number(str text);
bool spelling_is_year(str text);
