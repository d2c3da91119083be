#include "extract/text/regions.h"

enum {
    ALERT_LIMIT = 16,
    ALERT_SIZE_LIMIT = 400,
};

struct named_region {
    str name;
    enum region region;
};

static const struct named_region roles[] = {
    {S_INIT("main"), REGION_MAIN},
    {S_INIT("article"), REGION_ARTICLE},
    {S_INIT("alert"), REGION_ALERT},
    {S_INIT("alertdialog"), REGION_ALERT},
    {S_INIT("navigation"), REGION_BOILERPLATE},
    {S_INIT("banner"), REGION_BOILERPLATE},
    {S_INIT("contentinfo"), REGION_BOILERPLATE},
    {S_INIT("complementary"), REGION_BOILERPLATE},
    {S_INIT("search"), REGION_BOILERPLATE},
    {S_INIT("menu"), REGION_BOILERPLATE},
    {S_INIT("menubar"), REGION_BOILERPLATE},
    {S_INIT("toolbar"), REGION_BOILERPLATE},
    {S_INIT("tablist"), REGION_BOILERPLATE},
    {S_INIT("dialog"), REGION_BOILERPLATE},
    {S_INIT(""), REGION_NONE},
};

static const struct named_region ids[] = {
    {S_INIT("content"), REGION_NAMED_CONTENT},
    {S_INIT("main"), REGION_NAMED_CONTENT},
    {S_INIT("main-content"), REGION_NAMED_CONTENT},
    {S_INIT("main_content"), REGION_NAMED_CONTENT},
    {S_INIT("maincontent"), REGION_NAMED_CONTENT},
    {S_INIT("footer"), REGION_BOILERPLATE},
    {S_INIT("sidebar"), REGION_BOILERPLATE},
    {S_INIT("breadcrumbs"), REGION_BOILERPLATE},
    {S_INIT(""), REGION_NONE},
};

static const struct named_region classes[] = {
    {S_INIT("main-content"), REGION_NAMED_CONTENT}, {S_INIT("breadcrumb"), REGION_BOILERPLATE},
    {S_INIT("breadcrumbs"), REGION_BOILERPLATE},    {S_INIT("navbar"), REGION_BOILERPLATE},
    {S_INIT("footer"), REGION_BOILERPLATE},         {S_INIT("noprint"), REGION_BOILERPLATE},
    {S_INIT("printfooter"), REGION_BOILERPLATE},    {S_INIT("skip-link"), REGION_BOILERPLATE},
    {S_INIT("mw-jump-link"), REGION_BOILERPLATE},   {S_INIT("mw-editsection"), REGION_UNSEEN},
    {S_INIT("headerlink"), REGION_UNSEEN},          {S_INIT("navheader"), REGION_UNSEEN},
    {S_INIT("navfooter"), REGION_UNSEEN},           {S_INIT(""), REGION_NONE},
};

static block_marks mark_space(block bytes)
{
    return bytes <= ' ';
}

static enum region region_named(const struct named_region *table, str words, const char *readable_end)
{
    while (words.len) {
        str word = str_head(words, scan_until(words, readable_end, mark_space));
        for (const struct named_region *entry = table; entry->name.len; entry++)
            if (str_eq_nocase(word, entry->name))
                return entry->region;
        words = str_skip(words, word.len + 1);
    }
    return REGION_NONE;
}

static const str trouble_words[] = {S_INIT("error"), S_INIT("alert"), S_INIT("invalid"),
                                    S_INIT("fail"),  S_INIT("flash"), S_INIT("danger")};

/* The places in a block where one of those words may start, by its first and third letters. */
ALWAYS_INLINE block_marks mark_trouble(const char *at, const char *readable_end)
{
    block first = block_load(at, readable_end, ' ') | 0x20,
          third = block_load(at + 2, readable_end, ' ') | 0x20;
    block_marks marks = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(trouble_words); i++)
        marks |= (first == (uint8_t)trouble_words[i].ptr[0]) & (third == (uint8_t)trouble_words[i].ptr[2]);
    return marks;
}

/* As in "errorlist", "login_error" and "alert-danger". */
static bool names_trouble(str name, const char *readable_end)
{
    while (name.len >= strlen("fail")) {
        unsigned index = block_first(mark_trouble(name.ptr, readable_end));
        name = str_skip(name, index);
        if (index == BLOCK_SIZE)
            continue;
        for (size_t i = 0; i < COUNT_OF(trouble_words); i++)
            if (str_eq_nocase(str_head(name, trouble_words[i].len), trouble_words[i]))
                return true;
        name = str_skip(name, 1);
    }
    return false;
}

static bool is_hidden(const struct token *tag)
{
    if (!(tag->attributes & (HAS(HIDDEN) | HAS(STYLE) | HAS(ARIA_HIDDEN))))
        return false;
    /* A tab that is not the first is content all the same. */
    return (token_is_invisible(tag) || token_has_word(tag, ATTRIBUTE_ARIA_HIDDEN, "true")) &&
           !token_has_word(tag, ATTRIBUTE_ROLE, "tabpanel");
}

static enum region region_of_tag(enum tag tag)
{
    switch (tag) {
    case TAG_MAIN:
        return REGION_MAIN;
    case TAG_ARTICLE:
        return REGION_ARTICLE;
    case TAG_NAV:
    case TAG_FOOTER:
    case TAG_ASIDE:
    case TAG_SEARCH:
    case TAG_DIALOG:
    case TAG_NOSCRIPT:
        return REGION_BOILERPLATE;
    default:
        return tag_traits[tag] & TRAIT_UNSEEN ? REGION_UNSEEN : REGION_NONE;
    }
}

static enum region region_of_names(const struct token *tag, const char *readable_end)
{
    str class = token_value(tag, ATTRIBUTE_CLASS), id = token_value(tag, ATTRIBUTE_ID);
    /* The ids of sections and headings are made from their words, which may be any. */
    enum region region = tag->tag == TAG_DIV ? region_named(ids, id, readable_end) : REGION_NONE;
    if (region == REGION_NONE)
        region = region_named(classes, class, readable_end);
    if (region == REGION_NONE &&
        (names_trouble(class, readable_end) || (tag->tag != TAG_SECTION && names_trouble(id, readable_end))))
        return token_has_word(tag, ATTRIBUTE_CLASS, "hidden hide d-none") ? REGION_NONE : REGION_ALERT;
    return region;
}

enum region region_of(const struct token *tag, const char *readable_end)
{
    /* Such a template is a component's content, and a browser shows it. */
    enum region region = tag->attributes & HAS(SHADOWROOTMODE) ? REGION_NONE : region_of_tag(tag->tag);
    if (region == REGION_UNSEEN || tag->attributes == 0)
        return region;
    if (is_hidden(tag))
        return REGION_UNSEEN;
    enum region by_role = region_named(roles, token_value(tag, ATTRIBUTE_ROLE), readable_end);
    if (by_role != REGION_NONE)
        return by_role;
    if (tag->tag == TAG_ASIDE) {
        str class = token_value(tag, ATTRIBUTE_CLASS);
        bool is_note = str_find(class, S("note")) != STR_NONE ||
                       token_has_word(tag, ATTRIBUTE_CLASS, "admonition callout warning tip topic");
        return is_note || token_has_word(tag, ATTRIBUTE_ROLE, "note doc-footnote") ? REGION_NONE : region;
    }
    return region == REGION_NONE ? region_of_names(tag, readable_end) : region;
}

enum region regions_enter(struct regions *regions, enum region region, const struct writer *writer)
{
    size_t *depths = regions->depths;
    if (region == REGION_BOILERPLATE &&
        depths[REGION_MAIN] + depths[REGION_ARTICLE] + depths[REGION_NAMED_CONTENT])
        region = REGION_UNSEEN;
    bool is_teaser = region != REGION_MAIN && depths[REGION_BOILERPLATE];
    if (region == REGION_NONE ||
        (region_is_content(region) && (is_teaser || writer->is_one_line || writer->is_verbatim)))
        return REGION_NONE;
    if (depths[region]++ == 0 && region <= REGION_ALERT)
        VEC_PUSH(&regions->stretches[region],
                 (struct stretch){.markdown_start = writer->markdown.len, .plain_start = writer->plain.len});
    return region;
}

void regions_leave(struct regions *regions, enum region region, const struct writer *writer)
{
    if (--regions->depths[region] > 0 || region > REGION_ALERT)
        return;
    struct stretch *stretch = VEC_LAST(&regions->stretches[region]);
    stretch->markdown_end = writer->markdown.len;
    stretch->plain_end = writer->plain.len;
    bool is_empty = region == REGION_ALERT ? stretch->plain_end == stretch->plain_start
                                           : stretch->markdown_end == stretch->markdown_start;
    if (is_empty || (region == REGION_ALERT && regions->stretches[region].count > ALERT_LIMIT))
        regions->stretches[region].count--;
}

void regions_count_prose(struct regions *regions, size_t bytes)
{
    if (regions->depths[REGION_BOILERPLATE])
        return;
    regions->prose += bytes;
    for (enum region region = 0; region_is_content(region); region++)
        regions->prose_inside[region] += regions->depths[region] ? bytes : 0;
}

/* Teasers and comments carry the weaker markers too, so those count only around most of the prose. */
static enum region main_content(const struct regions *regions)
{
    for (enum region region = 0; region_is_content(region); region++)
        if (regions->stretches[region].count &&
            (region == REGION_MAIN || 2 * regions->prose_inside[region] >= regions->prose))
            return region;
    return REGION_NONE;
}

static str part_of(const struct buf *text, size_t start, size_t end)
{
    return trimmed(str_skip(str_head(buf_str(text), end), start));
}

static str without_outer_rules(str markdown)
{
    str_take(&markdown, S("---\n\n"));
    return str_ends(markdown, S("\n\n---")) ? str_head(markdown, markdown.len - strlen("\n\n---")) : markdown;
}

/* `joined` has room. */
static void join(char *joined, size_t *length, str separator, str part)
{
    if (*length && part.len)
        *length = (char *)mempcpy(joined + *length, separator.ptr, separator.len) - joined;
    *length = (char *)mempcpy(joined + *length, part.ptr, part.len) - joined;
}

static void keep_text(struct source *source, const struct writer *writer, const struct stretch *stretches,
                      size_t count)
{
    char *markdown = arena_alloc(source->arena, writer->markdown.len + 2 * count);
    char *plain = arena_alloc(source->arena, writer->plain.len + count);
    struct page_text *text = &source->document->text;
    text->markdown = (str){markdown, 0};
    text->plain = (str){plain, 0};
    for (const struct stretch *part = stretches; part < stretches + count; part++) {
        join(markdown, &text->markdown.len, S("\n\n"),
             without_outer_rules(part_of(&writer->markdown, part->markdown_start, part->markdown_end)));
        join(plain, &text->plain.len, S("\n"), part_of(&writer->plain, part->plain_start, part->plain_end));
    }
}

void regions_finish(struct regions *regions, const struct writer *writer, struct source *source)
{
    enum region content = main_content(regions);
    if (content == REGION_NONE)
        keep_text(source, writer, &(struct stretch){.markdown_end = SIZE_MAX, .plain_end = SIZE_MAX}, 1);
    else
        keep_text(source, writer, regions->stretches[content].items, regions->stretches[content].count);
    VEC_EACH (alert, &regions->stretches[REGION_ALERT]) {
        str line = source_keep_line(source, part_of(&writer->plain, alert->plain_start, alert->plain_end),
                                    ALERT_SIZE_LIMIT);
        if (line.len)
            VEC_PUSH_IN(source->arena, &source->document->alerts, line);
    }
    for (size_t i = 0; i < COUNT_OF(regions->stretches); i++)
        VEC_RELEASE(&regions->stretches[i]);
}
