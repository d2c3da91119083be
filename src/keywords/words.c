#include "keywords/words.h"

#include "base/mem.h"
#include "base/placeholder.h"

enum {
    MIN_HEX_RUN = 24,
    MIN_RANDOM_LENGTH = 12,
    MIN_UNSPOKEN_LETTERS = 16,
};

/* "XMLImport" breaks before its last capital, but a plural such as "URLs" does not. */
static bool begins_word(str text, size_t at)
{
    char before = text.ptr[at - 1], c = text.ptr[at];
    if (ascii_is_digit(before) != ascii_is_digit(c))
        return true;
    return ascii_is_upper(c) &&
           (!ascii_is_upper(before) ||
            (at + 2 < text.len && ascii_is_lower(text.ptr[at + 1]) && ascii_is_lower(text.ptr[at + 2])));
}

str word_next(str *rest)
{
    while (rest->len && !char_is_in_word(rest->ptr[0]))
        *rest = str_skip(*rest, 1);
    size_t end = MIN(rest->len, 1);
    while (end < rest->len && char_is_in_word(rest->ptr[end]) && !begins_word(*rest, end))
        end++;
    str word = str_head(*rest, end);
    *rest = str_skip(*rest, end);
    return word;
}

/* Chance leaves one digest in a hundred with too few changes between letters and digits. */
static bool holds_digest(str text)
{
    size_t run = 0, digits = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (ascii_hex_value(text.ptr[i]) < 0) {
            run = digits = 0;
            continue;
        }
        if (ascii_is_digit(text.ptr[i]))
            digits++;
        if (++run >= MIN_HEX_RUN && digits && digits < run)
            return true;
    }
    return false;
}

/* Words have far more vowels than rare letters. Letters that are drawn at random have fewer. */
static bool lacks_vowels(str text)
{
    size_t letters = 0, vowels = 0, rare = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (!ascii_is_alnum(text.ptr[i]) && !ascii_is_among(text.ptr[i], "-_"))
            return false;
        letters += ascii_is_alpha(text.ptr[i]);
        vowels += ascii_is_among(ascii_lower(text.ptr[i]), "aeiou");
        rare += ascii_is_among(ascii_lower(text.ptr[i]), "jkqvwxz");
    }
    return letters >= MIN_UNSPOKEN_LETTERS && 10 * vowels < letters + 10 * rare;
}

bool word_is_random(str text)
{
    if (text.len < MIN_RANDOM_LENGTH || str_find_char(text, '%') != STR_NONE)
        return false;
    if (text.len == PLACEHOLDER_LENGTH && placeholder_find(text) == 0)
        return true; /* as is what it stands for */
    size_t changes = str_count_changes(text);
    return (changes >= 4 && 6 * changes >= text.len) || (changes >= 2 && lacks_vowels(text)) ||
           (text.len >= MIN_HEX_RUN && text.len <= 2 * (size_t)MIN_HEX_RUN && holds_digest(text));
}

bool word_is_number(str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!ascii_is_digit(text.ptr[i]))
            return false;
    return text.len > 0;
}

bool word_is_year(str text)
{
    uint64_t year = 0;
    return text.len == 4 && str_to_u64(text, &year) && year >= 1900 && year < 2200;
}
