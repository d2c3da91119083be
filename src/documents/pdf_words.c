/* What a line's characters tell: its direction, its case, and whether it starts a list's item. */
#include <unictype.h>

#include "base/utf8.h"
#include "documents/pdf_private.h"
#include "extract/scan.h"

enum {
    MAX_ITEM_NUMBER = 3 /* digits */
};

enum direction {
    NEUTRAL,
    LEFT_TO_RIGHT,
    RIGHT_TO_LEFT,
};

static enum direction direction_of(uint32_t c)
{
    int class = uc_bidi_class(c);
    if (class == UC_BIDI_R || class == UC_BIDI_AL)
        return RIGHT_TO_LEFT;
    return class == UC_BIDI_L || class == UC_BIDI_EN || class == UC_BIDI_AN ? LEFT_TO_RIGHT : NEUTRAL;
}

static void reverse(uint32_t *first, uint32_t *last)
{
    for (; first < last; first++, last--) {
        uint32_t c = *first;
        *first = *last;
        *last = c;
    }
}

/* A run reaches over what is neutral between its characters. */
static void reverse_runs(uint32_t *characters, size_t count, enum direction direction)
{
    for (size_t i = 0; i < count; i++) {
        if (direction_of(characters[i]) != direction)
            continue;
        size_t first = i, last = i;
        for (enum direction next;
             ++i < count && (!(next = direction_of(characters[i])) || next == direction);)
            last = next ? i : last;
        reverse(&characters[first], &characters[last]);
    }
}

void pdf_reorder(struct buf *text, size_t start)
{
    str rest = str_skip(buf_str(text), start);
    if (is_ascii(rest))
        return;
    VEC(uint32_t) line = {0};
    size_t counts[RIGHT_TO_LEFT + 1] = {0};
    while (rest.len) {
        VEC_PUSH(&line, utf8_next(&rest));
        counts[direction_of(*VEC_LAST(&line))]++;
    }
    bool is_right_to_left = counts[RIGHT_TO_LEFT] > counts[LEFT_TO_RIGHT];
    if (is_right_to_left)
        reverse(line.items, VEC_LAST(&line));
    reverse_runs(line.items, line.count, is_right_to_left ? LEFT_TO_RIGHT : RIGHT_TO_LEFT);
    text->len = start;
    VEC_EACH (c, &line)
        utf8_add(text, *c);
    VEC_RELEASE(&line);
}

bool pdf_starts_in_lower_case(str text)
{
    return text.len && uc_is_lower(utf8_next(&text));
}

/* Word's bullets are characters of the Symbol and Wingdings fonts, which have no Unicode. */
bool pdf_is_bullet(str word)
{
    uint32_t c = word.len ? utf8_next(&word) : 0;
    return !word.len && (uc_is_property_private_use(c) || c == 0xB7 || c == 0x2022 || c == 0x2023 ||
                         (c >= 0x25A0 && c <= 0x25FF));
}

bool pdf_is_item_number(str word)
{
    str_take(&word, S("("));
    size_t length = (size_t)(skip_any_of(word.ptr, end_of(word), "0123456789") - word.ptr);
    if (!length && word.len && pdf_starts_in_lower_case(str_head(word, 1)))
        length = 1;
    return length && length <= MAX_ITEM_NUMBER && str_is_one_of(str_skip(word, length), ". )");
}
