#include "extract/text/regions.h"

#include <pthread.h>

#include "base/hash.h"
#include "base/mem.h"

enum {
    WORD_SLOTS = 512
};

/* The web's common words for the parts of a page. Only the first eight letters of each count. */
static const struct {
    enum region region;
    const char *words;
} vocabulary[] = {
    {REGION_NAVIGATION,
     "nav navbar navigation menu menubar breadcrumb crumbs sidebar toolbar pagination pager "
     "skip footer"},
    {REGION_ACCESSORY,
     "share sharing social related recommended trending popular promo promotion sponsor "
     "sponsored ad ads advert advertisement newsletter subscribe subscription signup caption "
     "credit credits byline author bio meta date dateline timestamp tags popup modal "
     "gallery slideshow carousel teaser copyright disclaimer"},
    {REGION_COMMENTS, "comment comments commentlist replies"},
    {REGION_CONSENT, "cookie cookies cookiebar cookienotice cookieconsent consent gdpr"},
    {REGION_STORY, "article entry post story news"},
    {REGION_TEXT, "body content text"},
    {REGION_EDITING, "edit editsection"},
    {REGION_POPUP, "menu modal popup popover dialog"},
};

static struct word {
    uint64_t letters;
    unsigned regions;
} word_table[WORD_SLOTS];

/* Takes the next word of a name such as "post-shareBar", as its first letters in lower case. */
static uint64_t take_word(str *name)
{
    size_t at = 0;
    while (at < name->len && !ascii_is_alpha(name->ptr[at]))
        at++;
    uint64_t letters = 0;
    for (bool was_lower = false; at < name->len && ascii_is_alpha(name->ptr[at]); at++) {
        bool is_lower = name->ptr[at] >= 'a';
        if (was_lower && !is_lower)
            break;
        was_lower = is_lower;
        if (letters >> 56 == 0)
            letters = letters << 8 | (uint8_t)ascii_lower(name->ptr[at]);
    }
    *name = str_skip(*name, at);
    return letters;
}

static struct word *slot_of(uint64_t letters)
{
    size_t slot = (letters * UINT64_C(0x9E3779B97F4A7C15) >> 32) % WORD_SLOTS;
    while (word_table[slot].letters && word_table[slot].letters != letters)
        slot = (slot + 1) % WORD_SLOTS;
    return &word_table[slot];
}

static void fill_word_table(void)
{
    for (size_t i = 0; i < COUNT_OF(vocabulary); i++) {
        for (str words = str_of(vocabulary[i].words); words.len;) {
            uint64_t letters = take_word(&words);
            struct word *slot = slot_of(letters);
            *slot = (struct word){letters, slot->regions | vocabulary[i].region};
        }
    }
}

/* A name such as "has-sidebar" or "tag-social" tells of something else than the element itself. */
static unsigned regions_of_name(str name)
{
    size_t dash = str_find_char(name, '-');
    if (dash <= strlen("category") && str_is_one_of(str_head(name, dash), "has no with tag category"))
        return 0;
    unsigned regions = 0;
    while (name.len)
        regions |= slot_of(take_word(&name))->regions;
    return regions & REGION_STORY && regions & REGION_TEXT ? regions
                                                           : regions & ~(REGION_STORY | REGION_TEXT);
}

static const struct known_classes *read_classes(struct class_cache *cache, str classes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_word_table);
    struct known_classes *known = &cache->slots[hash64(classes, 0) % CLASS_CACHE_SLOTS];
    if (str_eq(known->classes, classes))
        return known;
    *known = (struct known_classes){.classes = classes};
    while (classes.len) {
        str name = str_next_word(&classes);
        known->regions |= str_eq(name, S("footer")) ? REGION_FURNITURE : regions_of_name(name);
        known->is_section |= str_eq_nocase(name, S("section"));
    }
    return known;
}

unsigned regions_named(struct class_cache *cache, const struct token *tag)
{
    if (!(tag->attributes & (HAS(CLASS) | HAS(ID))))
        return 0;
    const struct known_classes *known = read_classes(cache, token_value(tag, ATTRIBUTE_CLASS));
    unsigned regions = known->regions;
    str id = token_value(tag, ATTRIBUTE_ID);
    /* The ids of sections and headings are made from their words, which may be any. */
    if (tag->tag == TAG_SECTION || known->is_section)
        return regions | (str_eq(id, S("comments")) ? REGION_COMMENTS : 0);
    if (!id.len || (tag->tag != TAG_DIV && tag->tag != TAG_UL && tag->tag != TAG_OL && tag->tag != TAG_TD))
        return regions;
    if (str_is_one_of(id, "content main main-content main_content maincontent"))
        return regions | REGION_NAMED_CONTENT;
    return regions | (str_eq(id, S("footer")) ? REGION_FURNITURE : regions_of_name(id));
}

/* A script can only show what it can find. Icons and the like are hidden from screen readers alone. */
static unsigned regions_of_visibility(const struct token *tag)
{
    if (!(tag->attributes & (HAS(HIDDEN) | HAS(STYLE) | HAS(ARIA_HIDDEN))))
        return 0;
    bool is_container = tag->traits & TRAIT_BLOCK && tag->tag != TAG_P;
    if (token_has_word(tag, ATTRIBUTE_ARIA_HIDDEN, "true"))
        return is_container ? REGION_HIDDEN : REGION_UNSEEN;
    if (!token_is_invisible(tag))
        return 0;
    return (is_container || tag->attributes & HAS(ID)) && !region_is_alert(tag) ? REGION_HIDDEN
                                                                                : REGION_UNSEEN;
}

static unsigned regions_of_aside(const struct token *tag)
{
    bool is_note = str_find(token_value(tag, ATTRIBUTE_CLASS), S("note")) != STR_NONE ||
                   token_has_word(tag, ATTRIBUTE_CLASS, "admonition callout warning tip topic") ||
                   token_has_word(tag, ATTRIBUTE_ROLE, "note doc-footnote");
    return is_note ? 0 : REGION_ASIDE;
}

static unsigned regions_of_tag(const struct token *tag)
{
    switch (tag->tag) {
    case TAG_MAIN:
        return REGION_MAIN;
    case TAG_ARTICLE:
        return REGION_ARTICLE;
    case TAG_ASIDE:
        return regions_of_aside(tag);
    case TAG_NAV:
    case TAG_FOOTER:
    case TAG_SEARCH:
    case TAG_DIALOG:
    case TAG_NOSCRIPT:
        return REGION_FURNITURE;
    default:
        /* A template with a shadow root is a component's content, and a browser shows it. */
        return tag->traits & TRAIT_UNSEEN && !(tag->attributes & HAS(SHADOWROOTMODE)) ? REGION_UNSEEN : 0;
    }
}

static unsigned regions_of_role(const struct token *tag)
{
    if (token_has_word(tag, ATTRIBUTE_ROLE, "main"))
        return REGION_MAIN;
    if (token_has_word(tag, ATTRIBUTE_ROLE, "article"))
        return REGION_ARTICLE;
    if (token_has_word(tag, ATTRIBUTE_ROLE, "complementary"))
        return REGION_ASIDE;
    return token_has_word(
               tag, ATTRIBUTE_ROLE,
               "navigation banner contentinfo search menu menubar toolbar tablist dialog alertdialog")
               ? REGION_FURNITURE
               : 0;
}

unsigned regions_of(const struct token *tag)
{
    unsigned regions = regions_of_tag(tag);
    if (regions & REGION_UNSEEN || !tag->attributes)
        return regions;
    unsigned by_role = tag->attributes & HAS(ROLE) ? regions_of_role(tag) : 0;
    return (by_role ? by_role : regions) | regions_of_visibility(tag);
}

static bool name_has(str name, str words)
{
    while (name.len && words.len)
        if (str_find_nocase(name, str_next_word(&words)) != STR_NONE)
            return true;
    return false;
}

#define ERROR_NAMES "error invalid fail danger"

/* As in "errorlist", "login_error" and "alert-danger". */
static bool names_trouble(str name)
{
    return name_has(name, S(ERROR_NAMES " alert flash"));
}

bool region_is_calm(const struct token *tag)
{
    str classes = token_value(tag, ATTRIBUTE_CLASS);
    return name_has(classes, S("info success")) && !name_has(classes, S(ERROR_NAMES));
}

bool region_is_alert(const struct token *tag)
{
    if (token_has_word(tag, ATTRIBUTE_ROLE, "alert alertdialog"))
        return true;
    return (names_trouble(token_value(tag, ATTRIBUTE_CLASS)) ||
            (tag->tag != TAG_SECTION && names_trouble(token_value(tag, ATTRIBUTE_ID)))) &&
           !token_has_word(tag, ATTRIBUTE_CLASS, "hidden hide d-none");
}
