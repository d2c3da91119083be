#include "extract/html/tag_links.h"

#include "extract/css.h"
#include "extract/html/compound.h"
#include "extract/refresh.h"

#define CONFIRMING_ATTRIBUTES \
    (HAS(DATA_CONFIRM) | HAS(DATA_TURBO_CONFIRM) | HAS(HX_CONFIRM) | HAS(HX_POST) | HAS(HX_PUT) | \
     HAS(HX_PATCH) | HAS(HX_DELETE))
#define METHOD_ATTRIBUTES (HAS(DATA_METHOD) | HAS(DATA_TURBO_METHOD) | HAS(DATA_AJAX_METHOD))

static void add_style(struct references *references, struct compound *value)
{
    if (str_find_char(value->text, '(') == STR_NONE && str_find_char(value->text, '@') == STR_NONE)
        return;
    struct css_scanner scanner = {.rest = value->text};
    struct reference reference = {.syntax = SYNTAX_CSS_ATTRIBUTE};
    while (css_next_reference(&scanner, &reference))
        compound_add(references, value, reference);
}

static const char *descriptors_end(const char *at, const char *end)
{
    for (bool is_in_parentheses = false; at < end && (is_in_parentheses || *at != ','); at++)
        is_in_parentheses = *at == '(' || (is_in_parentheses && *at != ')');
    return at;
}

/* 4.8.4.3.10 */
static void add_srcset(struct references *references, struct compound *value)
{
    const char *at = value->text.ptr, *end = end_of(value->text);
    while ((at = skip_any_of(at, end, ", \t\n\r\f")) < end) {
        str rest = str_between(at, end), url = str_next_word(&rest);
        at = str_ends(url, S(",")) ? rest.ptr : descriptors_end(rest.ptr, end);
        while (url.len && (str_ends(url, S(",")) || (uint8_t)url.ptr[url.len - 1] < ' '))
            url.len--;
        compound_add(references, value,
                     (struct reference){.text = url, .role = ROLE_IMAGE, .syntax = SYNTAX_ATTRIBUTE});
    }
}

static void add_refresh(struct references *references, struct compound *value)
{
    str url = refresh_address(value->text);
    if (url.len)
        compound_add(
            references, value,
            (struct reference){
                .text = url, .role = ROLE_PAGE, .syntax = SYNTAX_ATTRIBUTE, .flags = LINK_OPENS_PAGE});
}

static void add_compound(struct references *references, str raw,
                         void (*add)(struct references *, struct compound *))
{
    struct compound value = compound_of(raw);
    add(references, &value);
    compound_release(&value);
}

void add_style_references(struct references *references, str css)
{
    /* XML has character references in a style element too. */
    if (references->source->is_xhtml && str_find(css, S("<![CDATA[")) == STR_NONE)
        add_compound(references, css, add_style);
    else
        references_add_css(references, css);
}

bool tag_has_scripted_method(const struct token *tag)
{
    for (uint64_t methods = tag->attributes & METHOD_ATTRIBUTES; methods; methods &= methods - 1)
        if (token_has_word(tag, __builtin_ctzll(methods), "post put patch delete"))
            return true;
    return tag->attributes & CONFIRMING_ATTRIBUTES;
}

bool tag_holds_state(const struct token *tag)
{
    return (tag->tag == TAG_INPUT && token_has_word(tag, ATTRIBUTE_TYPE, "checkbox radio")) ||
           token_has_word(tag, ATTRIBUTE_ROLE, "checkbox radio switch menuitemcheckbox menuitemradio");
}

bool tag_is_button(const struct token *tag)
{
    return tag->tag == TAG_BUTTON || tag->tag == TAG_INPUT ||
           token_has_word(tag, ATTRIBUTE_ROLE, "button menuitem") ||
           token_has_word(tag, ATTRIBUTE_CLASS, "btn button");
}

/* The functions that describe a reference set its role and flags, and are false if it is none. */
static bool described(struct reference *reference, enum role role, unsigned flags)
{
    reference->role = (uint8_t)role;
    reference->flags = (uint16_t)flags;
    return true;
}

static bool names_other_format(const struct token *tag)
{
    return token_has_word(tag, ATTRIBUTE_REL, "alternate") && token_value(tag, ATTRIBUTE_TYPE).len &&
           !token_has_word(tag, ATTRIBUTE_TYPE, "text/html application/xhtml+xml");
}

static bool describe_link_element(const struct token *tag, struct reference *reference)
{
    static const struct {
        const char *relations;
        uint8_t role;
        uint16_t flags;
    } kinds[] = {
        {"stylesheet", ROLE_ASSET, LINK_STYLE_SHEET},
        {"icon apple-touch-icon apple-touch-icon-precomposed apple-touch-startup-image mask-icon image_src",
         ROLE_IMAGE, 0},
        {"modulepreload", ROLE_ASSET, LINK_SCRIPT},
        {"canonical", ROLE_MENTION, LINK_CANONICAL},
        {"preload manifest", ROLE_ASSET, 0},
        {"next prev previous first last up start top home index contents toc chapter section subsection "
         "appendix glossary help alternate",
         ROLE_PAGE, 0},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (token_has_word(tag, ATTRIBUTE_REL, kinds[i].relations))
            return described(reference, kinds[i].role,
                             kinds[i].role == ROLE_PAGE && names_other_format(tag) ? LINK_OTHER_FORMAT
                                                                                   : kinds[i].flags);
    return !token_has_word(tag, ATTRIBUTE_REL, "preconnect dns-prefetch") &&
           described(reference, ROLE_MENTION, 0);
}

static bool describe_href(const struct token *tag, struct reference *reference)
{
    switch (tag->tag) {
    case TAG_A:
    case TAG_AREA:
        return described(reference, ROLE_PAGE,
                         (tag_has_scripted_method(tag) ? LINK_SCRIPTED_METHOD : 0) |
                             (tag->attributes & HAS(DOWNLOAD) ? LINK_DOWNLOADS : 0));
    case TAG_LINK:
        return describe_link_element(tag, reference);
    case TAG_IMAGE:
    case TAG_FEIMAGE:
        return described(reference, ROLE_IMAGE, 0);
    case TAG_USE:
        return described(reference, ROLE_IMAGE, LINK_NEEDS_ORIGIN);
    default:
        return tag->tag == TAG_SCRIPT && described(reference, ROLE_ASSET, LINK_SCRIPT);
    }
}

static bool describe_src(const struct token *tag, struct reference *reference)
{
    switch (tag->tag) {
    case TAG_IMG:
    case TAG_IMAGE:
        return described(reference, ROLE_IMAGE, 0);
    case TAG_INPUT:
        return token_has_word(tag, ATTRIBUTE_TYPE, "image") && described(reference, ROLE_IMAGE, 0);
    case TAG_SCRIPT:
        return described(reference, ROLE_ASSET, LINK_SCRIPT);
    case TAG_FRAME:
    case TAG_IFRAME:
        return described(reference, ROLE_FRAME, 0);
    case TAG_SOURCE:
    case TAG_VIDEO:
    case TAG_AUDIO:
    case TAG_TRACK:
    case TAG_EMBED:
        return described(reference, ROLE_ASSET, 0);
    default: /* custom elements that load a part of the page */
        return (str_ends_nocase(tag->name, S("-frame")) || str_ends_nocase(tag->name, S("-fragment"))) &&
               described(reference, ROLE_FRAME, LINK_SAME_ORIGIN);
    }
}

/* What rewriting puts in a value's place must pass this too. */
static bool looks_like_path(str text)
{
    return str_find_char(text, '.') != STR_NONE || str_find_char(text, '/') != STR_NONE;
}

static bool describe(const struct token *tag, enum attribute attribute, struct reference *reference)
{
    switch (attribute) {
    case ATTRIBUTE_HREF:
    case ATTRIBUTE_XLINK__HREF:
        return describe_href(tag, reference);
    case ATTRIBUTE_SRC:
    case ATTRIBUTE_DATA_ORIGINAL:
        return describe_src(tag, reference);
    case ATTRIBUTE_DATA_SRC:
    case ATTRIBUTE_DATA_LAZY_SRC: /* on other tags, scripts keep all sorts of things in these */
        return describe_src(tag, reference) ||
               (looks_like_path(reference->text) && described(reference, ROLE_IMAGE, 0));
    case ATTRIBUTE_POSTER:
    case ATTRIBUTE_BACKGROUND:
        return tag->tag != TAG_OTHER && described(reference, ROLE_IMAGE, 0);
    case ATTRIBUTE_DATA:
        return tag->tag == TAG_OBJECT && described(reference, ROLE_ASSET, 0);
    default:
        return tag->traits & TRAIT_FORM && described(reference, ROLE_MENTION, LINK_SUBMITS_FORM);
    }
}

static void add_attribute(struct references *references, const struct token *tag, enum attribute attribute)
{
    struct reference reference = {.text = tag->values[attribute], .syntax = SYNTAX_ATTRIBUTE};
    if (attribute == ATTRIBUTE_STYLE) {
        add_compound(references, reference.text, add_style);
    } else if (UINT64_C(1) << attribute & (HAS(SRCSET) | HAS(DATA_SRCSET) | HAS(IMAGESRCSET))) {
        add_compound(references, reference.text, add_srcset);
    } else if (attribute == ATTRIBUTE_CONTENT) {
        if (tag->tag == TAG_META && token_has_word(tag, ATTRIBUTE_HTTP_EQUIV, "refresh"))
            add_compound(references, reference.text, add_refresh);
    } else if (describe(tag, attribute, &reference)) {
        references_add(references, reference);
    }
}

/* Of a set of attributes that is not empty, the one that stands first. */
static enum attribute first_of(const struct token *tag, uint64_t attributes)
{
    enum attribute first = __builtin_ctzll(attributes);
    while (attributes &= attributes - 1)
        if (tag->values[__builtin_ctzll(attributes)].ptr < tag->values[first].ptr)
            first = __builtin_ctzll(attributes);
    return first;
}

void add_tag_references(struct references *references, const struct token *tag)
{
    for (uint64_t left = tag->attributes & LINK_ATTRIBUTES; left;) {
        enum attribute attribute = first_of(tag, left);
        add_attribute(references, tag, attribute);
        left &= ~(UINT64_C(1) << attribute);
    }
}

bool tag_is_submit_button(const struct token *tag)
{
    return tag->tag == TAG_BUTTON
               ? !token_has_word(tag, ATTRIBUTE_TYPE, "button reset")
               : tag->tag == TAG_INPUT && token_has_word(tag, ATTRIBUTE_TYPE, "submit image");
}

str tag_click_script(const struct token *tag, str attributes)
{
    str href = trimmed(token_value(tag, ATTRIBUTE_HREF));
    for (struct html_attribute attribute; html_next_attribute(&attributes, &attribute);)
        if (str_eq_nocase(attribute.name, S("onclick")))
            return attribute.value;
    return is_script_url(href) ? href : S("");
}
