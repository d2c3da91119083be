#include "keywords/ages.h"

#include "base/buf.h"
#include "base/mem.h"
#include "keywords/forms.h"
#include "keywords/words.h"

enum {
    MAX_AMOUNT_WORDS = 4, /* "less than a", "etwa einer" */
    MAX_LINK_LENGTH = 500,
};

static const struct marker {
    const char *text;
    bool comes_first;
} markers[] = {{" ago", false}, {" geleden", false}, {"vor ", true}, {"il y a ", true}, {"hace ", true}};

static bool is_amount(str word)
{
    return word_is_number(word) || text_mentions(word, WORDS_AMOUNT);
}

/* Takes the word that ends `*text`, but for spaces. */
static str take_last_word(str *text)
{
    while (str_ends(*text, S(" ")))
        text->len--;
    size_t end = text->len;
    while (text->len && char_is_in_word(text->ptr[text->len - 1]))
        text->len--;
    return (str){text->ptr + text->len, end - text->len};
}

/* The length of the amount and unit that end `text`, perhaps as a link's label; 0 if none do. */
static size_t age_before(str text)
{
    str rest = text;
    if (str_ends(rest, S(")"))) {
        str tail = str_skip(rest, rest.len - MIN(rest.len, MAX_LINK_LENGTH));
        size_t label_end = str_find_last(tail, ']');
        rest.len -= label_end == STR_NONE ? 0 : tail.len - label_end;
    }
    if (!text_mentions(take_last_word(&rest), WORDS_TIME_UNIT))
        return 0;
    size_t length = 0;
    for (unsigned count = 0; count < MAX_AMOUNT_WORDS && is_amount(take_last_word(&rest)); count++)
        length = text.len - rest.len;
    return length;
}

static size_t age_after(str text)
{
    str rest = text, word = word_next(&rest);
    unsigned count = 0;
    for (; count < MAX_AMOUNT_WORDS && is_amount(word); count++)
        word = word_next(&rest);
    return count && text_mentions(word, WORDS_TIME_UNIT) ? text.len - rest.len : 0;
}

static str without_ages(struct arena *arena, str text, const struct marker *marker)
{
    str sign = str_of(marker->text), rest = text; /* what is not yet copied */
    struct buf kept = {0};
    for (size_t from = 0, at; (at = str_find(str_skip(rest, from), sign)) != STR_NONE;) {
        str before = str_head(rest, from + at), after = str_skip(rest, before.len + sign.len);
        size_t length = marker->comes_first ? age_after(after) : age_before(before);
        from = length ? 0 : before.len + sign.len;
        if (!length)
            continue;
        buf_add(&kept, marker->comes_first ? before : str_head(before, before.len - length));
        rest = marker->comes_first ? str_skip(after, length) : after;
    }
    if (rest.len == text.len)
        return text;
    buf_add(&kept, rest);
    return arena_take_buf(arena, &kept);
}

str markdown_without_ages(struct arena *arena, str markdown)
{
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        markdown = without_ages(arena, markdown, &markers[i]);
    return markdown;
}
