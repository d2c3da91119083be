/* What a request asks for, without the numbers and keys that differ from one time or record to the next. */
#include "keywords/words.h"
#include "render/render_private.h"

static uint64_t hash_fixed_parts(str text, uint64_t hash)
{
    while (text.len) {
        size_t length = 0;
        bool has_digit = false;
        for (; length < text.len && !ascii_is_among(text.ptr[length], "/?&=,:\" "); length++)
            has_digit |= ascii_is_digit(text.ptr[length]);
        if (!has_digit && !word_is_random(str_head(text, length)))
            hash = hash64(str_head(text, length), hash);
        text = str_skip(text, length + 1);
    }
    return hash;
}

uint64_t address_shape(const struct url *url)
{
    return hash_fixed_parts(url_target(url), hash64(url_origin(url), 0));
}

uint64_t request_shape(const struct request *request)
{
    return hash_fixed_parts(request->body, address_shape(&request->url));
}
