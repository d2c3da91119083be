/* The charsets that documents name, or fail to. */
#pragma once

#include "extract/charset.h"

/* Appends `bytes` as UTF-8. Without a charset they are UTF-8 if they can be, and else Windows-1252. */
void add_decoded(struct buf *out, const struct charset *charset, str bytes);
const struct charset *charset_of_code_page(unsigned page);
