#include "output/template_phrases.h"

#include "base/hash.h"
#include "keywords/words.h"
#include "output/phrases.h"

enum {
    MAX_TITLE_LENGTH = 1000,
    MAX_NAMES = 3, /* a bar may name the previous page, the next, and the one above */
};

/* A phrase outside links and headings. */
struct statement {
    str text;
    uint32_t key;   /* a hash of its element's path and of its words, but for those with digits */
    bool is_remark; /* a sentence or a whole line, where a name or a date is neither */
};

typedef VEC(struct element_text) element_list;

/* --- One element. --- */

struct page_titles page_titles_of(const struct page_tree *page)
{
    struct page_titles titles = {0};
    size_t count = 0;
    for (enum node_kind kind = NODE_H1; kind <= NODE_H6 && count < MAX_TITLES; kind++)
        VEC_EACH (node, &page->nodes)
            if (node->kind == kind && count < MAX_TITLES)
                titles.markdown[count++] = str_head(tree_markdown_of(page, node), MAX_TITLE_LENGTH);
    return titles;
}

/* Empty at the end. */
static str take_word(str *text, size_t *digits)
{
    while (text->len && !char_is_in_word(text->ptr[0]))
        *text = str_skip(*text, 1);
    size_t length = 0;
    for (*digits = 0; length < text->len && char_is_in_word(text->ptr[length]); length++)
        if (ascii_is_digit(text->ptr[length]))
            ++*digits;
    str word = str_head(*text, length);
    *text = str_skip(*text, length);
    return word;
}

/* The next word with a digit, or an empty one. */
static str take_number(str *text)
{
    size_t digits = 0;
    str word;
    while ((word = take_word(text, &digits)).len && !digits)
        continue;
    return word;
}

static uint64_t hash_words(str text, uint64_t hash)
{
    size_t digits;
    for (str word; (word = take_word(&text, &digits)).len;)
        hash = digits ? hash : hash64(word, hash);
    return hash;
}

/* A year or a time of day. */
static bool has_date(str text)
{
    uint64_t value;
    for (str number; (number = take_number(&text)).len;)
        if (str_to_u64(number, &value) && (number.len == strlen("1999") || str_starts(text, S(":"))))
            return true;
    return false;
}

static bool ends_sentence(str text)
{
    text = str_trim(text);
    return (text.len && ascii_is_among(text.ptr[text.len - 1], ".!?")) || str_ends(text, S("。")) ||
           str_ends(text, S("！")) || str_ends(text, S("？"));
}

/* Reads on from `*offset`. */
static bool next_statement(const struct element_text *element, size_t *offset, struct statement *statement)
{
    str all = element->markdown;
    while (*offset < all.len) {
        str rest = str_skip(all, *offset);
        bool starts_line = !*offset || all.ptr[*offset - 1] == '\n', is_link;
        str phrase = phrase_take(&rest, &is_link), words = phrase;
        size_t end = *offset + phrase.len, digits;
        *offset = all.len - rest.len;
        if (is_link || (starts_line && str_starts(phrase, S("#"))) || !take_word(&words, &digits).len)
            continue;
        bool is_line = starts_line && (end == all.len || all.ptr[end] == '\n');
        *statement = (struct statement){phrase, (uint32_t)hash_words(phrase, element->path),
                                        (is_line || ends_sentence(phrase)) && !has_date(phrase)};
        return true;
    }
    return false;
}

/* As a table of contents and a trail do. */
static bool repeats_title(const struct element_text *element, const struct statement *statement)
{
    bool is_link;
    for (size_t i = 0; i < MAX_TITLES && element->titles.markdown[i].len; i++) {
        uint64_t key = element->path;
        for (str rest = element->titles.markdown[i]; rest.len;)
            key = hash_words(phrase_take(&rest, &is_link), key);
        if ((uint32_t)key == statement->key)
            return true;
    }
    return false;
}

static bool has_number(str text, str number)
{
    while (text.len)
        if (str_eq(take_number(&text), number))
            return true;
    return false;
}

/* Most numbers are clocks and counters, but records too may differ in nothing else. */
static bool has_number_of_title(const struct element_text *element, const struct statement *statement)
{
    bool is_link;
    for (size_t i = 0; i < MAX_TITLES; i++)
        for (str rest = element->titles.markdown[i]; rest.len;)
            for (str phrase = phrase_take(&rest, &is_link), number; (number = take_number(&phrase)).len;)
                if (has_number(statement->text, number))
                    return true;
    return false;
}

static bool is_usual(const struct template *template, uint32_t key)
{
    return bsearch(&key, template->phrases, template->phrase_count, sizeof key, template_compare_keys);
}

/* How many unusual phrases it has; more than MAX_NAMES if one is a remark. */
static size_t count_names(const struct template *template, const struct element_text *element)
{
    struct statement statement;
    size_t names = 0;
    for (size_t offset = 0; names <= MAX_NAMES && next_statement(element, &offset, &statement);)
        if (!is_usual(template, statement.key) && !repeats_title(element, &statement))
            names = statement.is_remark ? MAX_NAMES + 1 : names + 1;
    return names;
}

bool template_expects(const struct template *template, const struct element_text *element)
{
    const struct template_path *path = template_find(template, element->path);
    return !path->follows_title || count_names(template, element) <= path->names;
}

/* --- The elements of one path. --- */

static void sort_keys(void *items, size_t count, size_t size)
{
    if (count)
        qsort(items, count, size, template_compare_keys);
}

/* Sorted by path. */
static element_list elements_below_titles(const struct template *template, const struct page_tree *pages,
                                          size_t count)
{
    element_list elements = {0};
    for (size_t i = 0; i < count; i++) {
        struct page_titles titles = page_titles_of(&pages[i]);
        VEC_EACH (node, &pages[i].nodes) {
            const struct template_path *path = template_find(template, node->path);
            if (path && path->follows_title)
                VEC_PUSH(&elements,
                         (struct element_text){node->path, tree_markdown_of(&pages[i], node), titles});
        }
    }
    sort_keys(elements.items, elements.count, sizeof *elements.items);
    return elements;
}

/* How many elements from `start` on have its path. */
static size_t count_peers(const element_list *elements, size_t start)
{
    size_t end = start;
    while (end < elements->count && elements->items[end].path == elements->items[start].path)
        end++;
    return end - start;
}

struct phrase_use {
    uint32_t key, element; /* first, as it sorts */
    struct statement statement;
};

static int compare_uses(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct phrase_use, statement));
}

/* Two thirds of the elements have it, and its numbers neither follow the title's nor count a thread's
 * entries. */
static bool is_usual_among(const struct element_text *peers, size_t peer_count, const struct phrase_use *uses,
                           size_t count)
{
    size_t users = 0, numbered = 0;
    for (const struct phrase_use *use = uses; use < uses + count; use++) {
        const struct statement *statement = &use->statement;
        str words = statement->text;
        if (use == uses || use->element != use[-1].element) {
            users++;
            if (has_number_of_title(&peers[use->element], statement))
                numbered++;
        } else if (statement->is_remark && take_number(&words).len &&
                   !str_eq(statement->text, use[-1].statement.text)) {
            return false;
        }
    }
    return 3 * users >= 2 * peer_count && 3 * numbered < 2 * users;
}

static void add_usual_phrases(struct template *template, const struct element_text *peers, size_t count)
{
    VEC(struct phrase_use) uses = {0};
    struct statement statement;
    for (size_t i = 0; i < count; i++)
        for (size_t offset = 0, taken = 0;
             taken < MAX_TEMPLATE_PHRASES && next_statement(&peers[i], &offset, &statement); taken++)
            VEC_PUSH(&uses, (struct phrase_use){statement.key, (uint32_t)i, statement});
    if (uses.count)
        qsort(uses.items, uses.count, sizeof *uses.items, compare_uses);
    for (size_t start = 0, end = 0; start < uses.count; start = end) {
        while (end < uses.count && uses.items[end].key == uses.items[start].key)
            end++;
        if (template->phrase_count < MAX_TEMPLATE_PHRASES &&
            is_usual_among(peers, count, &uses.items[start], end - start))
            template->phrases[template->phrase_count++] = uses.items[start].key;
    }
    VEC_RELEASE(&uses);
    sort_keys(template->phrases, template->phrase_count, sizeof *template->phrases);
}

/* A bar has as many names on nearly every page, where threads differ in their lengths. */
static uint8_t usual_names(const struct template *template, const struct element_text *peers, size_t count)
{
    size_t with[MAX_NAMES + 2] = {0};
    for (size_t i = 0; i < count; i++)
        with[count_names(template, &peers[i])]++;
    for (size_t names = 1; names <= MAX_NAMES; names++)
        if (3 * with[names] >= 2 * count)
            return (uint8_t)names;
    return 0;
}

static bool is_mostly_expected(const struct template *template, const struct element_text *peers,
                               size_t count)
{
    size_t expected = 0;
    for (size_t i = 0; i < count; i++)
        if (template_expects(template, &peers[i]))
            expected++;
    return 2 * expected >= count;
}

/* --- The sample. --- */

static void remove_path(struct template *template, size_t index)
{
    struct template_path *path = &template->paths[index];
    memmove(path, path + 1, (--template->count - index) * sizeof *path);
}

void template_learn_phrases(struct template *template, const struct page_tree *pages, size_t count)
{
    element_list elements = elements_below_titles(template, pages, count);
    for (size_t start = 0, peer_count; start < elements.count; start += peer_count) {
        const struct element_text *peers = &elements.items[start];
        size_t index = template_find(template, peers->path) - template->paths;
        peer_count = count_peers(&elements, start);
        add_usual_phrases(template, peers, peer_count);
        template->paths[index].names = usual_names(template, peers, peer_count);
        if (!is_mostly_expected(template, peers, peer_count))
            remove_path(template, index);
    }
    VEC_RELEASE(&elements);
}

bool template_is_reworded(const struct template *template, const struct page_tree *pages, size_t count)
{
    element_list elements = elements_below_titles(template, pages, count);
    bool is_reworded = false;
    for (size_t start = 0, peer_count; !is_reworded && start < elements.count; start += peer_count) {
        const struct element_text *peers = &elements.items[start];
        peer_count = count_peers(&elements, start);
        is_reworded = template_find(template, peers->path)->is_common &&
                      !is_mostly_expected(template, peers, peer_count);
    }
    VEC_RELEASE(&elements);
    return is_reworded;
}
