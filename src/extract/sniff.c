#include "extract/sniff.h"

#include "extract/html/tokenizer.h"
#include "extract/scan.h"
#include "model/media.h"

enum {
    PRESCAN_SIZE = 1024,
    DECLARATION_SIZE = 40, /* of a <meta charset> with the longest name */
};

/* A declaration that is readable as ASCII cannot be in UTF-16. */
static const struct charset *self_declared(const struct charset *charset)
{
    return charset && charset_is_utf16(charset) ? charset_utf8 : charset;
}

static const struct charset *meta_charset(const struct token *meta)
{
    if (meta->attributes & HAS(CHARSET))
        return charset_of_label(meta->values[ATTRIBUTE_CHARSET]);
    if (str_eq_nocase(token_value(meta, ATTRIBUTE_HTTP_EQUIV), S("content-type")))
        return charset_of_content_type(token_value(meta, ATTRIBUTE_CONTENT));
    return NULL;
}

enum reach {
    REACH_OPENING,  /* the first PRESCAN_SIZE bytes */
    REACH_HEAD,     /* and on to the end of the head, as browsers read */
    REACH_RAW_TEXT, /* the opening, scripts and the like included, as in the standard's prescan */
};

/* 13.2.3.2 */
static const struct charset *prescan(const struct sniffed *page, enum reach reach)
{
    struct tokenizer tokenizer = tokenizer_of(
        reach == REACH_HEAD ? page->content : str_head(page->content, PRESCAN_SIZE), page->is_xhtml);
    struct token token;
    bool is_in_head = true;
    while ((is_in_head || tokenizer.at - page->content.ptr < PRESCAN_SIZE) &&
           tokenizer_next(&tokenizer, &token)) {
        if (token.kind != TOKEN_START_TAG)
            continue;
        const struct charset *charset = token.tag == TAG_META ? meta_charset(&token) : NULL;
        if (charset)
            return self_declared(charset);
        if (reach == REACH_RAW_TEXT)
            tokenizer.at -= token.content.len;
        is_in_head &= (token.traits & TRAIT_HEAD) != 0;
    }
    return NULL;
}

/* The charset that is quoted after `key` in `opening`. */
static const struct charset *quoted_charset(str opening, str key)
{
    str rest = str_skip(opening, str_find(opening, key));
    if (!str_take(&rest, key) || rest.len == 0)
        return NULL;
    char quote = rest.ptr[0];
    rest = str_skip(rest, 1);
    return self_declared(charset_of_label(str_next(&rest, quote)));
}

static const struct charset *xml_charset(str opening)
{
    return str_starts(opening, S("<?xml")) ? quoted_charset(str_next(&opening, '>'), S("encoding=")) : NULL;
}

static const struct charset *declared_charset(const struct sniffed *sniffed, enum document_kind kind)
{
    str opening = str_head(sniffed->content, PRESCAN_SIZE);
    if (kind == DOCUMENT_CSS) /* CSS Syntax, 3.2 */
        return str_starts(opening, S("@charset \"")) ? quoted_charset(opening, S("@charset ")) : NULL;
    if (kind != DOCUMENT_HTML)
        return kind == DOCUMENT_SVG ? xml_charset(opening) : NULL;
    const struct charset *charset = prescan(sniffed, REACH_HEAD);
    if (!charset)
        charset = prescan(sniffed, REACH_RAW_TEXT);
    return charset ? charset : xml_charset(opening);
}

/* Before any other declaration, and early enough for a prescan. Only the doctype must come first. */
static uint32_t declaration_offset(const struct sniffed *page)
{
    struct tokenizer tokenizer = tokenizer_of(page->content, page->is_xhtml);
    struct token token;
    size_t offset = 0;
    while (tokenizer_next(&tokenizer, &token) && str_trim(token.text).len == 0) {
        size_t after = tokenizer.at - page->content.ptr;
        bool opens_page = token.kind == TOKEN_START_TAG && (token.tag == TAG_HTML || token.tag == TAG_HEAD);
        if (token.kind == TOKEN_DOCTYPE ||
            (opens_page && (page->is_xhtml || after + DECLARATION_SIZE <= PRESCAN_SIZE)))
            offset = after;
        else if (token.kind != TOKEN_COMMENT)
            break;
    }
    return (uint32_t)offset;
}

struct sniffed sniff(const struct extract_input *input, enum document_kind kind)
{
    struct sniffed sniffed = {
        .content = input->body.len ? input->body : S(""),
        .is_xhtml = kind == DOCUMENT_SVG ||
                    str_eq_nocase(media_essence(input->content_type), S("application/xhtml+xml")),
    };
    if (kind == DOCUMENT_LISTING) /* its names are bytes, whatever the first one starts with */
        return (struct sniffed){.content = str_without_bom(sniffed.content), .charset = charset_utf8};
    sniffed.charset = charset_take_bom(&sniffed.content);
    if (kind == DOCUMENT_HTML)
        sniffed.declaration_offset =
            (uint32_t)(input->body.len - sniffed.content.len) + declaration_offset(&sniffed);
    if (sniffed.charset)
        return sniffed;
    sniffed.charset = charset_of_content_type(input->content_type);
    sniffed.lacks_declaration =
        sniffed.charset && kind == DOCUMENT_HTML && prescan(&sniffed, REACH_OPENING) != sniffed.charset;
    if (!sniffed.charset)
        sniffed.charset = declared_charset(&sniffed, kind);
    if (!sniffed.charset)
        sniffed.charset =
            kind == DOCUMENT_HTML && !sniffed.is_xhtml ? charset_of_label(S("windows-1252")) : charset_utf8;
    return sniffed;
}
