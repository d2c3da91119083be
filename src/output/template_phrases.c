#include "output/template_phrases.h"

#include "base/hash.h"
#include "output/phrases.h"

enum {
    MAX_NAMES = 3, /* a bar may name the previous page, the next, and the one above */
};

/* A phrase outside links. */
struct statement {
    uint32_t key;   /* a hash of its element's path and of its words, but for those with digits */
    bool is_remark; /* a sentence or a whole line, where a name or a date is neither */
};

struct element_text {
    uint32_t path; /* first, as the key */
    str markdown;
};

typedef VEC(struct element_text) element_list;

/* --- One element. --- */

static bool is_in_word(char c)
{
    return ascii_is_alnum(c) || (uint8_t)c >= 0x80;
}

/* Empty at the end. */
static str take_word(str *text, size_t *digits)
{
    while (text->len && !is_in_word(text->ptr[0]))
        *text = str_skip(*text, 1);
    size_t length = 0;
    for (*digits = 0; length < text->len && is_in_word(text->ptr[length]); length++)
        if (ascii_is_digit(text->ptr[length]))
            ++*digits;
    str word = str_head(*text, length);
    *text = str_skip(*text, length);
    return word;
}

static bool ends_sentence(str text)
{
    text = str_trim(text);
    return (text.len && ascii_is_among(text.ptr[text.len - 1], ".!?")) || str_ends(text, S("。")) ||
           str_ends(text, S("！")) || str_ends(text, S("？"));
}

/* False if the phrase has no word. */
static bool read_statement(uint32_t path, str phrase, bool is_line, struct statement *statement)
{
    uint64_t key = path;
    bool has_word = false, has_date = false;
    size_t digits;
    for (str rest = phrase, word; (word = take_word(&rest, &digits)).len; has_word = true) {
        key = digits ? key : hash64(word, key);
        has_date |= digits == word.len && (digits == strlen("1999") || str_starts(rest, S(":")));
    }
    *statement = (struct statement){(uint32_t)key, !has_date && !str_starts(phrase, S("#")) &&
                                                       (is_line || ends_sentence(phrase))};
    return has_word;
}

/* Reads on from `*offset`. */
static bool next_statement(struct element_text element, size_t *offset, struct statement *statement)
{
    str all = element.markdown;
    while (*offset < all.len) {
        str rest = str_skip(all, *offset);
        bool starts_line = !*offset || all.ptr[*offset - 1] == '\n', is_link;
        str phrase = phrase_take(&rest, &is_link);
        size_t end = *offset + phrase.len;
        *offset = all.len - rest.len;
        bool is_line = starts_line && (end == all.len || all.ptr[end] == '\n');
        if (!is_link && read_statement(element.path, phrase, is_line, statement))
            return true;
    }
    return false;
}

static bool is_usual(const struct template *template, uint32_t key)
{
    return bsearch(&key, template->phrases, template->phrase_count, sizeof key, template_compare_keys);
}

/* How many unusual phrases it has; more than MAX_NAMES if one is a remark. */
static size_t count_names(const struct template *template, struct element_text element)
{
    struct statement statement;
    size_t names = 0;
    for (size_t offset = 0; names <= MAX_NAMES && next_statement(element, &offset, &statement);)
        if (!is_usual(template, statement.key))
            names = statement.is_remark ? MAX_NAMES + 1 : names + 1;
    return names;
}

bool template_expects(const struct template *template, const struct template_path *path, str markdown)
{
    return !path->follows_title ||
           count_names(template, (struct element_text){path->path, markdown}) <= path->names;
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
        VEC_EACH (node, &pages[i].nodes) {
            const struct template_path *path = template_find(template, node->path);
            if (path && path->follows_title)
                VEC_PUSH(&elements, (struct element_text){node->path, tree_markdown_of(&pages[i], node)});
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
    uint32_t key, element;
};

static int compare_uses(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct phrase_use));
}

/* Those that two thirds of the elements have. */
static void add_usual_phrases(struct template *template, const struct element_text *peers, size_t count)
{
    VEC(struct phrase_use) uses = {0};
    struct statement statement;
    for (size_t i = 0; i < count; i++)
        for (size_t offset = 0; next_statement(peers[i], &offset, &statement);)
            VEC_PUSH(&uses, (struct phrase_use){statement.key, (uint32_t)i});
    if (uses.count)
        qsort(uses.items, uses.count, sizeof *uses.items, compare_uses);
    for (size_t start = 0, end = 0; start < uses.count; start = end) {
        size_t users = 1;
        while (++end < uses.count && uses.items[end].key == uses.items[start].key)
            if (uses.items[end].element != uses.items[end - 1].element)
                users++;
        if (3 * users >= 2 * count && template->phrase_count < MAX_TEMPLATE_PHRASES)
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
        with[count_names(template, peers[i])]++;
    for (uint8_t names = 1; names <= MAX_NAMES; names++)
        if (3 * with[names] >= 2 * count)
            return names;
    return 0;
}

static bool is_mostly_expected(const struct template *template, const struct element_text *peers,
                               size_t count)
{
    const struct template_path *path = template_find(template, peers->path);
    size_t expected = 0;
    for (size_t i = 0; i < count; i++)
        if (template_expects(template, path, peers[i].markdown))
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
