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
    enum form_words list, other_list;
    const char *words;
} rows[] = {
#define SHARED(list, other_list, source, words) {WORDS_##list, WORDS_##other_list, words},
#define WORDS(list, source, words) SHARED(list, list, source, words)
#include "keywords/forms.def"
};

struct entry {
    str letters; /* without the stars */
    bool has_open_start, has_open_end;
    const struct entry *next;
};

/* Written once, then only read. */
static struct word_list {
    const struct entry *first, *end;
    const struct entry *buckets[BUCKET_COUNT]; /* the entries, chained by their first letter */
} lists[FORM_WORDS_COUNT];

static struct entry entry_of(str word)
{
    bool has_open_start = str_take(&word, S("*")), has_open_end = str_ends(word, S("*"));
    str letters = has_open_end ? str_head(word, word.len - 1) : word;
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
    for (enum form_words id = 0; id < FORM_WORDS_COUNT; id++) {
        lists[id].first = entry;
        for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
            for (str rest = str_of(row->list == id || row->other_list == id ? row->words : ""); rest.len;
                 entry++) {
                assert(entry < entries + MAX_ENTRIES);
                *entry = entry_of(str_next(&rest, ' '));
                str letters = entry->letters;
                const struct entry **bucket = &lists[id].buckets[take_letter(&letters) % BUCKET_COUNT];
                entry->next = *bucket;
                *bucket = entry;
            }
        }
        lists[id].end = entry;
    }
}

static const struct word_list *list_of(enum form_words id)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_entries);
    return &lists[id];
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

static bool word_mentions(str word, str rest, const struct word_list *list)
{
    for (str tail = word; tail.len;) {
        str from = tail;
        for (const struct entry *entry = list->buckets[take_letter(&tail) % BUCKET_COUNT]; entry;
             entry = entry->next)
            if ((entry->has_open_start || from.len == word.len) && is_spelled_by(entry, from, rest))
                return true;
    }
    return false;
}

bool text_mentions(str text, enum form_words list)
{
    for (str word; (word = word_next(&text)).len;)
        if (word_mentions(word, text, list_of(list)))
            return true;
    return false;
}

bool text_matches(str text, enum form_words list, bool (*match)(str text, str word))
{
    const struct word_list *words = list_of(list);
    for (const struct entry *entry = words->first; entry < words->end; entry++)
        if (match(text, entry->letters))
            return true;
    return false;
}

bool name_is_among(str name, enum form_words list)
{
    return text_matches(name, list, str_eq_nocase);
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
    for (const struct entry *entry = list_of(list)->first; entry < lists[list].end; entry++) {
        buf_add(pattern, pattern->len ? S("|") : S(""));
        add_alternative(pattern, *entry);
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
