/* The charsets of the Encoding Standard, converted by iconv. */
#pragma once

#include <iconv.h>

#include "base/buf.h"

struct charset {
    const char *name;
    const char *iconv_name; /* of the superset that browsers mean by `name` */
    const char *labels;     /* besides `name` */
    bool hides_ascii;       /* a byte below 128 may not be the character that it seems to be */
};

extern const struct charset *const charset_utf8;

/* NULL for an unknown label. */
const struct charset *charset_of_label(str label);
/* By a "charset=" in a Content-Type; NULL if there is none. */
const struct charset *charset_of_content_type(str content_type);
/* Takes a byte order mark from the front of `*text`; NULL if there is none. */
const struct charset *charset_take_bom(str *text);
bool charset_is_utf16(const struct charset *charset);
/*
 * In Shift_JIS, GBK and Big5 a character may end in the byte of a backslash. Gives `text` with a letter for
 * each of those, in `scratch` if it has to be copied.
 */
str charset_without_false_backslashes(const struct charset *charset, str text, struct buf *scratch);

/* Converts many texts from and to one charset. Zeroed but for `charset`, it is ready. */
struct converter {
    const struct charset *charset;
    iconv_t decoder, encoder; /* opened when first needed */
};

/* Appends valid UTF-8, with U+FFFD for invalid bytes. */
void converter_decode(struct converter *converter, struct buf *out, str bytes);
/* Appends a URL's query, given in UTF-8, as a browser sends it from a page in this charset. */
void converter_encode_query(struct converter *converter, struct buf *out, str query);
void converter_release(struct converter *converter);
