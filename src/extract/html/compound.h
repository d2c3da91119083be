/* An attribute's value with a syntax of its own, parsed with its references decoded but placed by its bytes.
 */
#pragma once

#include "extract/links.h"

struct compound {
    str raw, text;
    str raw_rest;              /* what has not been placed yet ... */
    const char *text_position; /* ... and where that is in `text` */
    struct buf decoded, character;
    str pending; /* the bytes of `character` that have not been taken */
    bool is_url, is_string;
};

struct compound compound_of(str raw);
/* Of what follows "javascript:", whose percent-escapes are decoded too. */
struct compound compound_of_script_url(str raw);
/* Of a string in a script element or file, without its quotes. */
struct compound compound_of_script_string(str raw);
/* Of text that has no character references, such as a script element's. */
struct compound compound_of_raw_text(str raw);
/* The bytes that spell a part of `text`. Asking for the parts in order takes linear time. */
str compound_raw_part(struct compound *value, str part);
/* Adds a reference whose text is a part of `text`. False if it is left out. */
bool compound_add(struct references *references, struct compound *value, struct reference reference);
void compound_release(struct compound *value);
