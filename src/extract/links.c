#include "extract/links.h"

#include "base/utf8.h"
#include "extract/css.h"
#include "extract/script/lexer.h"

enum {
    MAX_DECLARATION_LENGTH = 200
};

static bool afford_link(struct source *source, size_t count)
{
    bool fits = count < source_share(source, EXTRACT_LINK_LIMIT);
    source->document->has_too_many_links |= !fits;
    return fits;
}

bool afford_url(struct source *source, const struct url *url)
{
    source->url_bytes += url->href.len;
    bool fits = source->url_bytes <= source_share(source, EXTRACT_URL_BYTES_LIMIT);
    source->document->has_too_many_links |= !fits;
    return fits;
}

/* A custom property is taken for a mask if it holds an SVG, since that is how icon sets use them. */
static bool is_mask(const struct source *source, str url)
{
    const char *start = url.ptr;
    while (start > source->body.ptr && url.ptr - start < MAX_DECLARATION_LENGTH &&
           !ascii_is_among(start[-1], "{;="))
        start--;
    str declaration = str_between(start, url.ptr), property = str_next(&declaration, ':');
    if (str_find(property, S("--")) != STR_NONE)
        return str_find_nocase(url, S(".svg")) != STR_NONE;
    return str_find_nocase(property, S("mask")) != STR_NONE;
}

bool references_add(struct references *references, struct reference reference)
{
    if (reference.syntax == SYNTAX_ATTRIBUTE)
        reference.text = trimmed(reference.text);
    if (reference.text.len == 0 || !afford_link(references->source, references->list.count))
        return false;
    bool is_css = reference.syntax == SYNTAX_CSS || reference.syntax == SYNTAX_CSS_ATTRIBUTE;
    if (is_css && reference.role == ROLE_IMAGE && is_mask(references->source, reference.text))
        reference.flags |= LINK_NEEDS_ORIGIN;
    struct link link = {
        .url.href = reference.address,
        .label = reference.label,
        .offset = (uint32_t)(reference.text.ptr - references->source->body.ptr),
        .length = (uint32_t)reference.text.len,
        .role = reference.role,
        .syntax = reference.syntax,
        .flags = reference.flags,
    };
    VEC_PUSH(&references->list, link);
    return true;
}

void references_add_css(struct references *references, str css)
{
    struct buf scratch = {0};
    str scanned = charset_without_false_backslashes(references->source->converter.charset, css, &scratch);
    struct css_scanner scanner = {.rest = scanned};
    struct reference reference = {.syntax = SYNTAX_CSS};
    while (css_next_reference(&scanner, &reference)) {
        reference.text.ptr = css.ptr + (reference.text.ptr - scanned.ptr);
        references_add(references, reference);
    }
    buf_release(&scratch);
}

static int compare_offsets(const void *a, const void *b)
{
    uint32_t first = ((const struct link *)a)->offset, second = ((const struct link *)b)->offset;
    return first < second ? -1 : first > second ? 1 : 0;
}

void references_sort(struct references *references, size_t start)
{
    if (references->list.count > start + 1)
        qsort(references->list.items + start, references->list.count - start, sizeof(struct link),
              compare_offsets);
}

struct link *references_find(const struct references *references, uint32_t offset)
{
    return bsearch(&(struct link){.offset = offset}, references->list.items, references->list.count,
                   sizeof(struct link), compare_offsets);
}

/* A page in a legacy charset sends its queries in that charset, though its paths go as UTF-8. */
static str with_encoded_query(struct source *source, str text)
{
    const struct charset *charset = source->converter.charset;
    if (charset == charset_utf8 || charset_is_utf16(charset))
        return text;
    str address = str_head(text, str_find_char(text, '#'));
    str query = str_skip(address, str_find_char(address, '?'));
    if (is_ascii(query))
        return text;
    struct buf *out = &source->converted;
    out->len = 0;
    buf_add(out, str_between(text.ptr, query.ptr));
    converter_encode_query(&source->converter, out, query);
    buf_add(out, str_skip(text, address.len));
    return buf_str(out);
}

/* The result lasts until the source next decodes something. */
ALWAYS_INLINE str decode_reference(struct source *source, str raw, enum link_syntax syntax)
{
    str text = source_decode(source, raw, syntax == SYNTAX_CSS ? IN_RAW_TEXT : IN_ATTRIBUTE);
    if (syntax == SYNTAX_ATTRIBUTE || syntax == SYNTAX_NONE)
        return text.ptr == raw.ptr ? text : with_encoded_query(source, trimmed(text));
    source->converted.len = 0;
    css_unescape(&source->converted, text);
    return trimmed(buf_str(&source->converted));
}

str script_string_value(struct source *source, str raw, enum text_context context, bool is_in_url)
{
    struct buf code = {0}, value = {0};
    str text = source_decode(source, raw, context);
    if (is_in_url)
        url_percent_decode(&code, text);
    script_unescape(&value, is_in_url && utf8_is_valid(buf_str(&code)) ? buf_str(&code) : text);
    str kept = arena_str(source->arena, with_encoded_query(source, trimmed(buf_str(&value))));
    buf_release(&code);
    buf_release(&value);
    return kept;
}

str script_address_from_page(struct source *source, str address)
{
    if (source->document->kind != DOCUMENT_SCRIPT)
        return address;
    str folder = url_directory(source->url);
    folder.len--;
    bool is_apart =
        str_is_one_of(str_skip(folder, str_find_last(folder, '/') + 1), "js javascript script scripts");
    bool has_scheme =
        str_find_char(address, ':') < MIN(str_find_char(address, '/'), str_find_char(address, '?'));
    if (!is_apart || address.ptr[0] == '/' || has_scheme)
        return address;
    return str_of(arena_printf(source->arena, "../%.*s", STR_ARG(address)));
}

enum url_result resolve_attribute(struct source *source, str raw, struct url *url, struct url_extras *extras)
{
    return url_parse(source->arena, decode_reference(source, raw, SYNTAX_ATTRIBUTE), &source->base, url,
                     extras);
}

/* In CSS and SVG a bare fragment means this document, whatever its base. */
static bool stays_on_page(const struct source *source, const struct link *link, str text)
{
    if (text.len == 0)
        return true;
    return text.ptr[0] == '#' && (link->role != ROLE_PAGE || str_eq(source->base.href, source->url->href));
}

ALWAYS_INLINE str address_of(struct source *source, const struct link *link)
{
    if (link->url.href.len)
        return link->url.href;
    return decode_reference(source, (str){source->body.ptr + link->offset, link->length}, link->syntax);
}

str references_address(struct references *references, const struct link *link)
{
    return arena_str(references->source->arena, address_of(references->source, link));
}

static bool resolve(struct source *source, struct link *link, struct arena *arena)
{
    str text = address_of(source, link);
    if (stays_on_page(source, link, text))
        return false;
    struct url_extras extras;
    enum url_result result = url_parse(arena, text, &source->base, &link->url, &extras);
    if (result == URL_OK)
        link->fragment = extras.fragment;
    else
        link->url = (struct url){0};
    if (link->flags & LINK_SAME_ORIGIN && result == URL_OK && !url_same_origin(&link->url, source->url))
        link->role = ROLE_MENTION;
    return result != URL_OTHER_SCHEME;
}

static bool resolve_place(struct source *source, struct link *link)
{
    struct arena arena = {0};
    bool is_link = resolve(source, link, &arena);
    link->url = (struct url){0};
    if (link->fragment.len)
        link->fragment = arena_str(source->arena, link->fragment);
    arena_release(&arena);
    return is_link;
}

void references_resolve(struct references *references)
{
    struct source *source = references->source;
    struct link *links = references->list.items;
    size_t count = 0;
    VEC_EACH (link, &references->list) {
        if (!(source->wants_no_urls ? resolve_place(source, link) : resolve(source, link, source->arena)))
            continue;
        links[count++] = *link;
        if (link->flags & LINK_NEEDS_ORIGIN)
            source->document->needs_inlining = true;
        if (!afford_url(source, &link->url))
            break;
    }
    arena_adopt(source->arena, links, references->list.count * sizeof *links);
    source->document->links.items = links;
    source->document->links.count = source->document->links.capacity = count;
}

bool add_listed_link(struct source *source, str text, enum role role)
{
    struct link link = {.role = (uint8_t)role, .syntax = SYNTAX_NONE};
    struct url_extras extras;
    if (source->document->has_too_many_links || !afford_link(source, source->document->links.count) ||
        url_parse(source->arena, text, source->url, &link.url, &extras) != URL_OK ||
        !afford_url(source, &link.url))
        return false;
    link.fragment = extras.fragment;
    VEC_PUSH_IN(source->arena, &source->document->links, link);
    return true;
}

bool add_header_link(struct source *source, str text, enum role role, uint16_t flags)
{
    struct document *document = source->document;
    text = str_trim(text);
    if (!text.len || text.ptr[0] == '#' || !add_listed_link(source, text, role))
        return false;
    struct link *link = VEC_LAST(&document->links), added = *link;
    added.flags = flags;
    if (document->kind == DOCUMENT_HTML) {
        added.syntax = SYNTAX_HEADER;
        added.offset = document->charset_offset;
    }
    for (; link > document->links.items && link[-1].offset > added.offset; link--)
        *link = link[-1];
    *link = added;
    return true;
}
