/* Splits names and labels into words, and tells words from ids. Pure. */
#pragma once

#include "base/str.h"

/* A letter or a digit. Every byte of a character beyond ASCII counts as one. */
static inline bool char_is_in_word(char c)
{
    return ascii_is_alnum(c) || (uint8_t)c >= 0x80;
}

/* Takes the next run of letters or of digits: "editPage_2" has "edit", "Page" and "2". Empty after the last.
 */
str word_next(str *rest);

/* Whether `text` looks drawn at random, as session ids and digests do. */
bool word_is_random(str text);
bool word_is_number(str text);
bool word_is_year(str text);
