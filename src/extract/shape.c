/* Tells files apart that have links but no text to compare. */
#include "base/hash.h"
#include "extract/extract.h"
#include "extract/script/values.h"

enum {
    MAX_COUNTERS = 16
};

uint64_t extract_shape(str body, enum document_kind kind)
{
    uint64_t hash = 0;
    for (size_t numbers = 0; body.len;) {
        size_t length = 0;
        while (length < body.len && (ascii_is_alnum(body.ptr[length]) || (uint8_t)body.ptr[length] >= 0x80))
            length++;
        str word = str_head(body, length);
        if (text_has_digit(word)) {
            if (++numbers > MAX_COUNTERS && kind != DOCUMENT_SVG) /* whose numbers are its geometry */
                return 0;
        } else if (word.len) {
            hash = hash64(word, hash);
        }
        body = str_skip(body, length + 1);
    }
    return hash | 1;
}
