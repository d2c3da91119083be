#include "extract/text/selection.h"

#include "extract/text/body.h"
#include "keywords/forms.h"
#include "keywords/words.h"

enum {
    MAX_BANNER_SIZE = 3000,
    MAX_UNNAMED_BANNER_SIZE = 500,
    BANNER_END_SIZE = 32, /* which holds the labels of its buttons */
    MIN_REVEALED_SIZE = 8,
    MIN_MISPLACED_PROSE = 400,
};

static const struct measures *measures_of(const struct tree_builder *builder, uint32_t index)
{
    return &builder->measures.items[index];
}

static str plain_between(const struct tree_builder *builder, size_t start, size_t end)
{
    return trimmed(str_skip(str_head(buf_str(&builder->writer->plain), end), start));
}

/* Flags the outermost nodes of the region that are no furniture. Returns their prose, or -1 if there is none.
 */
static int64_t flag_region(struct tree_builder *builder, enum region region, uint8_t flags)
{
    int64_t prose = -1;
    for (uint32_t i = 1; i < builder->measures.count;) {
        const struct measures *measures = measures_of(builder, i);
        struct tree_node *node = builder_node(builder, i);
        bool is_teaser = measures->regions & (REGION_FURNITURE | REGION_ASIDE) || node->flags & NODE_COMMENTS;
        if (measures->regions & region) {
            node->flags |= flags;
            prose = MAX(prose, 0) + node->prose;
        }
        bool is_sure = region & (REGION_MAIN | REGION_SELECTED);
        i = measures->regions & region || (is_teaser && !is_sure) ? measures->next : i + 1;
    }
    return prose;
}

/* Teasers and comments carry the weaker marks too, so those count only around most of the prose. */
static void flag_weakly_marked(struct tree_builder *builder)
{
    static const enum region weaker[] = {REGION_ARTICLE, REGION_NAMED_CONTENT};
    int64_t prose =
        builder_node(builder, 0)->prose - MAX(flag_region(builder, REGION_FURNITURE | REGION_ASIDE, 0), 0);
    for (size_t i = 0; i < COUNT_OF(weaker); i++) {
        if (2 * flag_region(builder, weaker[i], 0) >= prose) {
            flag_region(builder, weaker[i], NODE_GUESSED_MAIN);
            return;
        }
    }
}

void select_marked_content(struct tree_builder *builder)
{
    if (flag_region(builder, REGION_MAIN, NODE_MAIN) < 0)
        flag_weakly_marked(builder);
    if (tree_has(builder->tree, NODE_MAIN | NODE_GUESSED_MAIN))
        flag_region(builder, REGION_FURNITURE | REGION_ASIDE, NODE_FURNITURE);
}

/* --- Furniture and comments. --- */

/* It begins with cookies, and ends with a way to agree. */
static bool reads_as_banner(str text)
{
    str rest = text, end = str_skip(text, text.len - MIN(text.len, BANNER_END_SIZE)), last = S("");
    if (text.len > MAX_UNNAMED_BANNER_SIZE ||
        str_find_nocase(str_next(&rest, '\n'), S("cookies")) == STR_NONE)
        return false;
    for (str words = end, word; (word = str_next_word(&words)).len;)
        last = word;
    return text_mentions(end, WORDS_AGREEING) || text_mentions(last, WORDS_CONSENT) ||
           name_is_among(last, WORDS_YES);
}

static bool is_consent_banner(const struct tree_builder *builder, uint32_t index)
{
    const struct measures *measures = measures_of(builder, index);
    if (!measures->controls || measures->has_title)
        return false;
    str text = plain_between(builder, measures->plain_start, measures->plain_end);
    if (measures->regions & REGION_CONSENT)
        return text.len <= MAX_BANNER_SIZE && str_find_nocase(text, S("cookie")) != STR_NONE;
    /* Without the name, only at the top of the page's tree, and not as what a heading announces. */
    return index && builder_node(builder, index)->parent == 0 && measures->tag == TAG_DIV &&
           !node_is_heading(builder_node(builder, index - 1)) && reads_as_banner(text);
}

/* An element that is misused, or never closed, may hold the page's content. */
static bool holds_the_page(const struct tree_builder *builder, uint32_t index)
{
    const struct measures *measures = measures_of(builder, index), *page = measures_of(builder, 0);
    uint32_t prose = builder_node(builder, index)->prose, all = builder_node(builder, 0)->prose;
    if (prose + measures->links == all + page->links)
        return true;
    bool may_be_content = measures->has_title || (!page->has_title && prose >= MIN_MISPLACED_PROSE);
    return may_be_content && prose > all - all / 4;
}

static bool is_furniture(const struct tree_builder *builder, uint32_t index)
{
    const struct measures *measures = measures_of(builder, index);
    uint32_t prose = builder_node(builder, index)->prose;
    bool has_fields = measures->has_data && prose > measures->links;
    return measures->regions & REGION_FURNITURE || (measures->regions & REGION_ASIDE && !has_fields) ||
           (measures->regions & REGION_HIDDEN && prose < MIN_REVEALED_SIZE && !measures->has_title) ||
           is_consent_banner(builder, index);
}

/* A manual's section about comments has that id too, and has only paragraphs where they have their own
 * blocks. */
static bool is_comments(const struct tree_builder *builder, uint32_t index)
{
    const struct measures *measures = measures_of(builder, index);
    if (!(measures->regions & REGION_COMMENTS) || measures->regions & (REGION_MAIN | REGION_FURNITURE) ||
        measures->has_title || node_is_heading(builder_node(builder, index)))
        return false;
    uint32_t parent = builder_node(builder, index)->parent;
    return measures->tag != TAG_SECTION || measures_of(builder, parent)->tag != TAG_SECTION;
}

static uint32_t first_main(const struct tree_builder *builder)
{
    for (uint32_t i = 1; i < builder->measures.count; i++)
        if (builder_node(builder, i)->flags & NODE_MAIN)
            return i;
    return 0;
}

static void flag_furniture_and_comments(struct tree_builder *builder)
{
    uint32_t main = first_main(builder);
    for (uint32_t i = 1; i < builder->measures.count;) {
        unsigned flag = is_comments(builder, i)    ? NODE_COMMENTS
                        : is_furniture(builder, i) ? NODE_FURNITURE
                                                   : 0;
        if (flag && (builder_holds(builder, i, main) || holds_the_page(builder, i)))
            flag = 0;
        builder_node(builder, i)->flags |= (uint8_t)flag;
        i = flag ? measures_of(builder, i)->next : i + 1;
    }
}

/* The next letter or digit, outside the addresses of Markdown's links; 0 at the end. */
static char take_letter(str *text)
{
    while (text->len) {
        char c = text->ptr[0];
        if (str_starts(*text, S("](")))
            str_next(text, ')');
        else
            *text = str_skip(*text, 1);
        if (char_is_in_word(c) && c != '_')
            return c;
    }
    return 0;
}

static bool have_same_letters(const struct tree_builder *builder, uint32_t first, uint32_t second)
{
    const struct measures *a = measures_of(builder, first), *b = measures_of(builder, second);
    str one = plain_between(builder, a->plain_start, a->plain_end),
        other = plain_between(builder, b->plain_start, b->plain_end);
    size_t count = 0;
    for (char c; (c = take_letter(&one)); count++)
        if (c != take_letter(&other))
            return false;
    return count >= MIN_REVEALED_SIZE && !take_letter(&other);
}

/* For its editor, a page may keep the bare source of a formatted text just after that text. */
static void flag_sources(struct tree_builder *builder)
{
    for (uint32_t i = 1; i < builder->measures.count; i++) {
        uint32_t next = measures_of(builder, i)->next;
        if (next > i + 1 && next < builder->measures.count && measures_of(builder, next)->next == next + 1 &&
            measures_of(builder, next)->tag == TAG_DIV &&
            builder_node(builder, next)->parent == builder_node(builder, i)->parent &&
            !(builder_node(builder, i)->flags & NODE_FURNITURE) && have_same_letters(builder, i, next))
            builder_node(builder, next)->flags |= NODE_FURNITURE;
    }
}

static bool is_sequel(const struct tree_builder *builder, uint32_t index)
{
    const struct measures *measures = measures_of(builder, index);
    return (measures->has_remark || builder_node(builder, index)->prose > measures->links) &&
           !(measures->regions & (REGION_NAVIGATION | REGION_ACCESSORY | REGION_HIDDEN)) &&
           !(builder_node(builder, index)->flags & (NODE_MAIN | NODE_FURNITURE | NODE_COMMENTS));
}

/* Replies and a record's fields may stand after the main element. A single line there is more likely a
 * footer. */
static void flag_sequels(struct tree_builder *builder)
{
    struct tree_node *last = NULL;
    size_t lines = 0;
    for (uint32_t i = first_main(builder); i < builder->measures.count; i = measures_of(builder, i)->next) {
        if (!is_sequel(builder, i))
            continue;
        last = builder_node(builder, i);
        last->flags |= NODE_SEQUEL;
        str text =
            plain_between(builder, measures_of(builder, i)->plain_start, measures_of(builder, i)->plain_end);
        lines += str_find_char(text, '\n') == STR_NONE ? 1 : 2;
    }
    if (lines == 1)
        last->flags |= NODE_GUESSED_FURNITURE;
}

/* A single button may show a record's state. */
static void flag_controls(struct tree_builder *builder)
{
    for (uint32_t i = 1; i < builder->measures.count; i++) {
        const struct measures *measures = measures_of(builder, i);
        struct tree_node *node = builder_node(builder, i);
        bool is_buttons =
            !node->prose && measures->controls > 1 && node->kind == NODE_CONTAINER &&
            str_find(str_skip(str_head(buf_str(&builder->writer->markdown), node->end), node->start),
                     S("](")) == STR_NONE;
        if ((measures->regions & REGION_POPUP || is_buttons) && !measures->has_title)
            node->flags |= NODE_CONTROLS;
    }
}

void select_content(struct tree_builder *builder, bool is_article)
{
    if (flag_region(builder, REGION_SELECTED, NODE_MAIN | NODE_SELECTED) >= 0)
        return;
    bool has_main = flag_region(builder, REGION_MAIN, NODE_MAIN) >= 0;
    flag_furniture_and_comments(builder);
    flag_sources(builder);
    flag_controls(builder);
    if (has_main)
        flag_sequels(builder);
    if (is_article && flag_article_body(builder))
        return;
    if (!has_main)
        flag_weakly_marked(builder);
    flag_navigation(builder);
}

/* --- The result. --- */

static void add_plain_between(const struct tree_builder *builder, size_t start, size_t end, struct buf *out)
{
    str text = plain_between(builder, start, end);
    if (text.len && out->len)
        buf_add_char(out, '\n');
    buf_add(out, text);
}

static void add_plain_of(const struct tree_builder *builder, uint32_t index, struct buf *out)
{
    size_t start = measures_of(builder, index)->plain_start;
    for (uint32_t i = index + 1; i < measures_of(builder, index)->next;) {
        const struct measures *measures = measures_of(builder, i);
        bool is_dropped = builder_node(builder, i)->flags & (NODE_FURNITURE | NODE_GUESSED_FURNITURE);
        if (is_dropped) {
            add_plain_between(builder, start, measures->plain_start, out);
            start = measures->plain_end;
        }
        i = is_dropped ? measures->next : i + 1;
    }
    add_plain_between(builder, start, measures_of(builder, index)->plain_end, out);
}

static void add_plain(const struct tree_builder *builder, struct buf *out)
{
    unsigned main = tree_has(builder->tree, NODE_GUESSED_MAIN) ? NODE_GUESSED_MAIN : NODE_MAIN;
    if (!tree_has(builder->tree, main)) {
        add_plain_of(builder, 0, out);
        return;
    }
    for (uint32_t i = 0; i < builder->measures.count;) {
        unsigned flags = builder_node(builder, i)->flags;
        bool is_kept = flags & (main | NODE_COMMENTS) ||
                       (main == NODE_MAIN && flags & NODE_SEQUEL && !(flags & NODE_GUESSED_FURNITURE));
        if (is_kept)
            add_plain_of(builder, i, out);
        i = is_kept ? measures_of(builder, i)->next : i + 1;
    }
}

static str adopt(struct arena *arena, struct buf *buf)
{
    str text = buf_str(buf);
    if (buf->data)
        arena_adopt(arena, buf->data, buf->capacity);
    *buf = (struct buf){0};
    return text;
}

void selection_keep_text(const struct tree_builder *builder)
{
    struct arena *arena = builder->source->arena;
    struct page_text *text = &builder->source->document->text;
    struct buf plain = {0};
    buf_reserve(&plain, builder->writer->plain.len);
    add_plain(builder, &plain);
    buf_release(&builder->writer->plain);
    text->plain = adopt(arena, &plain);
    text->tree.markdown = adopt(arena, &builder->writer->markdown);
    struct tree_cut cut = {0};
    tree_cut(&text->tree, &cut);
    text->markdown = adopt(arena, &cut.markdown);
    text->comments = adopt(arena, &cut.comments);
    tree_cut_release(&cut);
}
