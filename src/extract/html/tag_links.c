#include "extract/html/tag_links.h"

#include "extract/css.h"

#define CONFIRMING_ATTRIBUTES \
    (HAS(DATA_CONFIRM) | HAS(DATA_TURBO_CONFIRM) | HAS(HX_CONFIRM) | HAS(HX_POST) | HAS(HX_PUT) | \
     HAS(HX_PATCH) | HAS(HX_DELETE))
#define METHOD_ATTRIBUTES (HAS(DATA_METHOD) | HAS(DATA_TURBO_METHOD) | HAS(DATA_AJAX_METHOD))

/* A value with a syntax of its own, parsed with its references decoded but placed by its raw bytes. */
struct compound {
    str text;
    str raw_rest;              /* what has not been placed yet ... */
    const char *text_position; /* ... and where that is in `text` */
    struct buf decoded, character;
};

/* Takes one character of `*raw` as one byte. Beyond ASCII any byte will do, as the text is decoded later. */
static char take_character(str *raw, struct buf *scratch)
{
    scratch->len = 0;
    size_t length = html_read_reference(scratch, *raw, IN_ATTRIBUTE);
    const char *character = length ? scratch->data : raw->ptr;
    *raw = str_skip(*raw, MAX(length, 1));
    return *character;
}

static struct compound compound_of(str raw)
{
    struct compound value = {.text = raw, .raw_rest = raw};
    if (str_find_char(raw, '&') != STR_NONE) {
        while (raw.len)
            buf_add_char(&value.decoded, take_character(&raw, &value.character));
        value.text = buf_str(&value.decoded);
    }
    value.text_position = value.text.ptr;
    return value;
}

/* Places must be asked for in order. */
static const char *raw_position(struct compound *value, const char *position)
{
    if (value->decoded.len == 0)
        return position;
    for (; value->text_position < position; value->text_position++)
        take_character(&value->raw_rest, &value->character);
    return value->raw_rest.ptr;
}

static void add_part(struct references *references, struct compound *value, struct reference reference)
{
    const char *start = raw_position(value, reference.text.ptr);
    reference.text = str_between(start, raw_position(value, end_of(reference.text)));
    /* After a character reference that lacks its ';', a replacement would become part of that. */
    if (!ascii_is_alnum(start[-1]))
        references_add(references, reference);
}

static void add_style(struct references *references, struct compound *value)
{
    if (str_find_char(value->text, '(') == STR_NONE)
        return;
    struct css_scanner scanner = {.rest = value->text};
    struct reference reference = {.syntax = SYNTAX_CSS_ATTRIBUTE};
    while (css_next_reference(&scanner, &reference))
        add_part(references, value, reference);
}

static const char *skip_any_of(const char *at, const char *end, const char *characters)
{
    while (at < end && ascii_is_among(*at, characters))
        at++;
    return at;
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
        add_part(references, value,
                 (struct reference){.text = url, .role = ROLE_IMAGE, .syntax = SYNTAX_ATTRIBUTE});
    }
}

/* 4.2.5.3, the shared declarative refresh steps. */
static void add_refresh(struct references *references, struct compound *value)
{
    const char *end = end_of(value->text), *delay = skip_spaces(value->text.ptr, end);
    const char *after_delay = skip_any_of(delay, end, "0123456789.");
    const char *at = skip_any_of(after_delay, end, ",; \t\n\r\f");
    if (after_delay == delay || at == after_delay)
        return;
    if (str_starts_nocase(str_between(at, end), S("url"))) {
        const char *equals = skip_spaces(at + strlen("url"), end);
        if (equals < end && *equals == '=')
            at = skip_spaces(equals + 1, end);
    }
    bool is_quoted = at < end && (*at == '"' || *at == '\'');
    str url = is_quoted ? str_between(at + 1, scan_for(at + 1, end, *at)) : str_between(at, end);
    add_part(references, value,
             (struct reference){
                 .text = url, .role = ROLE_PAGE, .syntax = SYNTAX_ATTRIBUTE, .flags = LINK_OPENS_PAGE});
}

static void add_compound(struct references *references, str raw,
                         void (*add)(struct references *, struct compound *))
{
    struct compound value = compound_of(raw);
    add(references, &value);
    buf_release(&value.decoded);
    buf_release(&value.character);
}

static bool has_scripted_method(const struct token *tag)
{
    for (uint64_t methods = tag->attributes & METHOD_ATTRIBUTES; methods; methods &= methods - 1)
        if (token_has_word(tag, __builtin_ctzll(methods), "post put patch delete"))
            return true;
    return tag->attributes & CONFIRMING_ATTRIBUTES;
}

/* The functions that describe a reference set its role and flags, and are false if it is none. */
static bool described(struct reference *reference, enum role role, unsigned flags)
{
    reference->role = (uint8_t)role;
    reference->flags = (uint8_t)flags;
    return true;
}

static bool describe_link_element(const struct token *tag, struct reference *reference)
{
    static const struct {
        const char *relations;
        uint8_t role, flags;
    } kinds[] = {
        {"stylesheet", ROLE_ASSET, LINK_STYLE_SHEET},
        {"icon apple-touch-icon apple-touch-icon-precomposed apple-touch-startup-image mask-icon image_src",
         ROLE_IMAGE, 0},
        {"modulepreload", ROLE_ASSET, LINK_SCRIPT},
        {"preload manifest", ROLE_ASSET, 0},
        {"next prev previous first last up start top home index contents toc chapter section subsection "
         "appendix glossary help alternate",
         ROLE_PAGE, 0},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (token_has_word(tag, ATTRIBUTE_REL, kinds[i].relations))
            return described(reference, kinds[i].role, kinds[i].flags);
    return !token_has_word(tag, ATTRIBUTE_REL, "preconnect dns-prefetch") &&
           described(reference, ROLE_MENTION, 0);
}

static bool describe_href(const struct token *tag, struct reference *reference)
{
    switch (tag->tag) {
    case TAG_A:
    case TAG_AREA:
        return described(reference, ROLE_PAGE, has_scripted_method(tag) ? LINK_SCRIPTED_METHOD : 0);
    case TAG_LINK:
        return describe_link_element(tag, reference);
    case TAG_IMAGE:
    case TAG_FEIMAGE:
    case TAG_USE:
        return described(reference, ROLE_IMAGE, 0);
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
    default:
        return false;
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
