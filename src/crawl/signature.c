#include "crawl/signature.h"

#include <stdlib.h>

#include "base/hash.h"
#include "model/variant.h"

enum {
    MIN_RANDOM_LENGTH = 8,
    MIN_TOKEN_LENGTH = 16,
    TIMESTAMP_DIGITS = 10,
    MAX_CLOCK_SKEW = 24 * 3600,
};

static bool is_clock(str word, int64_t now)
{
    size_t digits = 0;
    for (size_t i = 0; i < word.len; i++) {
        if (digits && word.ptr[i] == ':' && i + 1 < word.len && ascii_is_digit(word.ptr[i + 1]))
            return true;
        digits = ascii_is_digit(word.ptr[i]) ? digits + 1 : 0;
        uint64_t seconds = 0;
        if (digits == TIMESTAMP_DIGITS &&
            str_to_u64(str_skip(str_head(word, i + 1), i + 1 - digits), &seconds) &&
            llabs((int64_t)seconds - now) < MAX_CLOCK_SKEW)
            return true;
    }
    return false;
}

static bool is_value(str word)
{
    bool is_hex = true, has_inner_capital = false;
    for (size_t i = 0; i < word.len; i++) {
        char c = word.ptr[i];
        if (ascii_is_digit(c))
            return true;
        is_hex &= !ascii_is_alpha(c) || ascii_hex_value(c) >= 0;
        has_inner_capital |= i > 0 && ascii_is_upper(c);
    }
    return word.len >= MIN_RANDOM_LENGTH && (has_inner_capital || (is_hex && ascii_is_alpha(word.ptr[0])));
}

void signature_add_words(struct signature *signature, str text, int64_t now)
{
    size_t count = 0;
    for (str phrase; (phrase = str_next_word(&text)).len;) {
        while (phrase.len) {
            str word = str_next(&phrase, '&');
            if (is_value(word) && is_clock(word, now))
                continue;
            if (count < MAX_SIGNATURE_VALUES && is_value(word)) {
                signature->values[count++] = (uint32_t)hash64(word, 0);
                word = S("");
            }
            signature->shape = hash64(word, signature->shape);
        }
    }
}

static bool continues_path(str text, size_t at)
{
    return at < text.len && (ascii_is_alnum(text.ptr[at]) || text.ptr[at] == '/');
}

/* The length of the first of the spellings that stands at `at` as a whole; 0 if none does. */
static size_t quoted_length(str text, size_t at, const str *spellings, size_t count)
{
    if (at > 0 && continues_path(text, at - 1))
        return 0;
    for (const str *spelling = spellings; spelling < spellings + count; spelling++)
        if (str_starts(str_skip(text, at), *spelling) && !continues_path(text, at + spelling->len))
            return spelling->len;
    return 0;
}

void signature_drop_address(struct buf *out, str text, const struct url *url)
{
    const str parts[] = {url->href, url_before_fields(url), url_target(url), url_path(url)};
    str spellings[2 * COUNT_OF(parts)];
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct buf decoded = {0};
        url_percent_decode(&decoded, parts[i]);
        spellings[2 * i] = parts[i];
        spellings[2 * i + 1] = arena_take_buf(&arena, &decoded);
    }
    for (size_t at = 0; at < text.len;) {
        size_t length = quoted_length(text, at, spellings, COUNT_OF(spellings));
        if (!length)
            buf_add_char(out, text.ptr[at]);
        at += MAX(length, 1);
    }
    arena_release(&arena);
}

value_set signature_differences(const struct signature *a, const struct signature *b)
{
    value_set differences = 0;
    for (unsigned i = 0; i < MAX_SIGNATURE_VALUES; i++)
        if (a->values[i] != b->values[i])
            differences |= 1U << i;
    return differences;
}

uint64_t signature_hash(const struct signature *signature, value_set ignored)
{
    uint32_t values[MAX_SIGNATURE_VALUES];
    for (unsigned i = 0; i < MAX_SIGNATURE_VALUES; i++)
        values[i] = ignored & 1U << i ? 0 : signature->values[i];
    return hash64((str){(const char *)values, sizeof values}, signature->shape);
}

static bool may_be_in_token(char c)
{
    return ascii_is_alnum(c) || ascii_is_among(c, "+/=_-.:%");
}

uint64_t signature_of_markup(const struct document *document, str source)
{
    uint64_t hash = 0;
    VEC_EACH (link, &document->links)
        if (link->url.href.len)
            hash = hash64(url_before_fields(&link->url), hash);
    size_t hashed = 0;
    for (size_t start = 0, end; start < source.len; start = end + 1) {
        bool has_digit = false;
        for (end = start; end < source.len && may_be_in_token(source.ptr[end]); end++)
            has_digit |= ascii_is_digit(source.ptr[end]);
        if (has_digit || end - start >= MIN_TOKEN_LENGTH) {
            hash = hash64(str_skip(str_head(source, start), hashed), hash);
            hashed = end;
        }
    }
    return hash64(str_skip(source, hashed), hash) | 1;
}
