/* UTF-8, on libunistring. */
#pragma once

#include "base/buf.h"

enum {
    UTF8_REPLACEMENT = 0xFFFD
};

/* Takes one character from a `*rest` that is not empty. Invalid bytes give UTF8_REPLACEMENT. */
uint32_t utf8_next(str *rest);
/* A surrogate or a number past Unicode gives UTF8_REPLACEMENT. */
void utf8_add(struct buf *out, uint32_t code_point);
bool utf8_is_valid(str text);
/* Appends `text` with UTF8_REPLACEMENT for what is invalid. */
void utf8_add_repaired(struct buf *out, str text);
