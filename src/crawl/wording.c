#include "crawl/wording.h"

#include "base/hash.h"
#include "base/vec.h"
#include "keywords/words.h"

enum {
    MIN_WORDS = 2,
    MAX_NOTICE_PROSE = 1200, /* bytes of Markdown outside links */
    MAX_LETTERS = 4000,
};

/* Empty at the end, and for a word with a digit. */
static str take_word(str *text)
{
    size_t start = 0;
    while (start < text->len && !char_is_in_word(text->ptr[start]))
        start++;
    size_t end = start;
    bool has_digit = false;
    for (; end < text->len && char_is_in_word(text->ptr[end]); end++)
        has_digit |= ascii_is_digit(text->ptr[end]);
    str word = str_skip(str_head(*text, end), has_digit ? end : start);
    *text = str_skip(*text, end);
    return word;
}

typedef VEC(str) word_list;

static word_list words_of_address(struct arena *arena, const struct url *url)
{
    struct buf decoded = {0};
    url_percent_decode(&decoded, str_skip(url->href, url_origin(url).len));
    word_list words = {0};
    for (str rest = arena_take_buf(arena, &decoded); rest.len;) {
        str word = take_word(&rest);
        if (word.len)
            VEC_PUSH_IN(arena, &words, word);
    }
    return words;
}

static bool has_word(const word_list *words, str word)
{
    VEC_EACH (other, words)
        if (str_eq_nocase(*other, word))
            return true;
    return false;
}

/* Takes the text before the next link, and that link. */
static str take_prose(str *markdown, uint32_t *links)
{
    size_t label_end = str_find(*markdown, S("]("));
    str prose = str_head(*markdown, label_end);
    *markdown = str_skip(*markdown, label_end);
    if (label_end == STR_NONE)
        return prose;
    str_next(markdown, ')');
    ++*links;
    return str_head(prose, str_find_last(prose, '['));
}

bool wording_may_be_notice(str content)
{
    uint32_t links = 0;
    size_t size = 0;
    while (content.len && size <= MAX_NOTICE_PROSE)
        size += take_prose(&content, &links).len + 1;
    return size <= MAX_NOTICE_PROSE;
}

struct wording wording_of(str markdown, const struct url *url)
{
    struct arena arena = {0};
    word_list address = words_of_address(&arena, url);
    uint64_t hash = 0;
    uint32_t links = 0;
    size_t words = 0, letters = 0;
    while (markdown.len && letters <= MAX_LETTERS) {
        for (str prose = take_prose(&markdown, &links); prose.len && letters <= MAX_LETTERS;) {
            str word = take_word(&prose);
            letters += word.len;
            if (word.len && !has_word(&address, word)) {
                hash = hash64(word, hash);
                words++;
            }
        }
    }
    arena_release(&arena);
    bool is_fit = words >= MIN_WORDS && letters <= MAX_LETTERS;
    return (struct wording){
        is_fit ? MAX((uint32_t)(hash % WORDING_MISSING), WORDING_UNFIT + 1) : WORDING_UNFIT, links};
}
