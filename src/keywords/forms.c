#include "keywords/forms.h"

#include <assert.h>
#include <pthread.h>
#include <unicase.h>

#include "base/mem.h"
#include "base/utf8.h"
#include "keywords/login.h"
#include "keywords/words.h"

enum {
    MAX_ENTRIES = 1024,
    BUCKET_COUNT = 64,
};

static const struct row {
    enum form_words list;
    const char *words;
} rows[] = {
#define WORDS(list, source, words) {WORDS_##list, words},
#include "keywords/forms.def"
#undef WORDS
};

struct entry {
    str letters; /* without the stars */
    bool has_open_start, has_open_end;
    const struct entry *next;
};

/* Each list's entries, chained by their first letter. Written once, then only read. */
static const struct entry *buckets[FORM_WORDS_COUNT][BUCKET_COUNT];

static struct entry entry_of(str spelling)
{
    bool has_open_start = str_take(&spelling, S("*")), has_open_end = str_ends(spelling, S("*"));
    str letters = has_open_end ? str_head(spelling, spelling.len - 1) : spelling;
    return (struct entry){letters, has_open_start, has_open_end, NULL};
}

static uint32_t take_letter(str *rest)
{
    char c = rest->ptr[0];
    if (c & 0x80)
        return uc_tolower(utf8_next(rest));
    *rest = str_skip(*rest, 1);
    return (uint32_t)ascii_lower(c);
}

static void index_entries(void)
{
    static struct entry entries[MAX_ENTRIES];
    struct entry *entry = entries;
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        for (str rest = str_of(row->words); rest.len; entry++) {
            assert(entry < entries + MAX_ENTRIES);
            *entry = entry_of(str_next(&rest, ' '));
            str letters = entry->letters;
            const struct entry **bucket = &buckets[row->list][take_letter(&letters) % BUCKET_COUNT];
            entry->next = *bucket;
            *bucket = entry;
        }
    }
}

/* Whether the entry's letters begin `word`, and go on in the words of `rest` if need be. */
static bool is_spelled_by(const struct entry *entry, str word, str rest)
{
    for (str letters = entry->letters; letters.len;) {
        uint32_t letter = take_letter(&letters);
        if (letter == '-' || letter == '\'')
            continue;
        if (!word.len && !entry->has_open_start)
            word = word_next(&rest);
        if (!word.len || take_letter(&word) != letter)
            return false;
    }
    return entry->has_open_end || !word.len;
}

static bool word_mentions(str word, str rest, enum form_words list)
{
    for (str tail = word; tail.len;) {
        str from = tail;
        for (const struct entry *entry = buckets[list][take_letter(&tail) % BUCKET_COUNT]; entry;
             entry = entry->next)
            if ((entry->has_open_start || from.len == word.len) && is_spelled_by(entry, from, rest))
                return true;
    }
    return false;
}

bool text_mentions(str text, enum form_words list)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_entries);
    for (str word; (word = word_next(&text)).len;)
        if (word_mentions(word, text, list))
            return true;
    return false;
}

bool name_is_among(str name, enum form_words list)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (row->list == list && str_is_one_of(name, row->words))
            return true;
    return false;
}

static void add_alternative(struct buf *pattern, struct entry entry)
{
    buf_add(pattern, entry.has_open_start ? S("") : S("(?<!\\p{L})"));
    for (str rest = entry.letters; rest.len;) {
        buf_add(pattern, str_next(&rest, '-'));
        buf_add(pattern, rest.len ? S("\\P{L}*") : S(""));
    }
    buf_add(pattern, entry.has_open_end ? S("") : S("(?!\\p{L})"));
}

void form_words_pattern(struct buf *pattern, enum form_words list)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        for (str rest = str_of(row->words); row->list == list && rest.len;) {
            buf_add(pattern, pattern->len ? S("|") : S(""));
            add_alternative(pattern, entry_of(str_next(&rest, ' ')));
        }
    }
}

static bool has_provider_path(const struct url *url)
{
    /* A manual has folders of these names too. */
    if (name_is_among(url_extension(url), WORDS_DOCUMENT_EXTENSION))
        return false;
    for (str rest = url_path(url); rest.len;) {
        str segment = str_next(&rest, '/');
        if (name_is_among(str_next(&segment, ';'), WORDS_PROVIDER_SEGMENT))
            return true;
    }
    return false;
}

static bool has_provider_query(const struct url *url)
{
    str name, value;
    for (str rest = url_query(url); url_query_next(&rest, &name, &value);)
        if (name_is_among(name, WORDS_PROVIDER_PARAMETER))
            return true;
    return false;
}

bool url_is_part_of_login(const struct url *url)
{
    enum meaning meaning = url_meaning(url);
    return meaning ? meaning == MEANS_LOGIN : has_provider_path(url) || has_provider_query(url);
}
