#include "extract/extract.h"

#include "extract/fingerprint.h"
#include "extract/html/page.h"
#include "extract/html/scripted.h"
#include "extract/links.h"
#include "extract/listing.h"
#include "extract/playlist.h"
#include "extract/refresh.h"
#include "extract/script/imports.h"
#include "extract/sitemap.h"
#include "extract/sniff.h"
#include "extract/svg.h"
#include "extract/text/text.h"
#include "model/media.h"

enum {
    SNIFF_SIZE = 1445 /* as in the MIME Sniffing Standard */
};

static enum document_kind kind_of_type(str type)
{
    if (str_is_one_of(type, "text/html application/xhtml+xml"))
        return DOCUMENT_HTML;
    if (str_eq_nocase(type, S("text/css")))
        return DOCUMENT_CSS;
    if (str_ends_nocase(type, S("javascript")) || str_ends_nocase(type, S("ecmascript")))
        return DOCUMENT_SCRIPT;
    if (str_ends_nocase(type, S("mpegurl")))
        return DOCUMENT_PLAYLIST;
    if (str_eq_nocase(type, S("image/svg+xml")))
        return DOCUMENT_SVG;
    return str_is_one_of(type, "text/plain text/markdown text/x-markdown") ? DOCUMENT_TEXT : DOCUMENT_OTHER;
}

/* MIME Sniffing, 7.1 */
static enum document_kind kind_of_bytes(str body)
{
    str opening = str_trim(str_without_bom(str_head(body, SNIFF_SIZE))), rest = opening;
    str word = str_next_word(&rest);
    if (str_starts(word, S("<!--")) ||
        str_is_one_of(str_next(&word, '>'), "<!doctype <html <head <script <iframe <h1 <div <font <table <a "
                                            "<style <title <b <body <br <p <meta"))
        return DOCUMENT_HTML;
    for (size_t i = 0; i < opening.len; i++)
        if ((uint8_t)opening.ptr[i] < ' ' && !ascii_is_space(opening.ptr[i]) && opening.ptr[i] != '\x1B')
            return DOCUMENT_OTHER;
    return opening.len == 0 || str_starts(opening, S("%PDF-")) ? DOCUMENT_OTHER : DOCUMENT_TEXT;
}

/* Some servers call every file that they do not know plain text. Only UTF-16 has zero bytes in text. */
static bool is_binary(const struct extract_input *input)
{
    str opening = str_head(input->body, SNIFF_SIZE);
    if (str_find_char(opening, '\0') == STR_NONE || str_starts(opening, S("\xFF\xFE")) ||
        str_starts(opening, S("\xFE\xFF")) || str_find_nocase(input->content_type, S("utf-16")) != STR_NONE)
        return false;
    str type = media_type_of_url(input->url);
    return type.len && kind_of_type(type) != DOCUMENT_TEXT;
}

enum document_kind extract_kind(const struct extract_input *input)
{
    const struct url *url = input->url;
    if (input->is_sitemap)
        return DOCUMENT_SITEMAP;
    str type = media_essence(input->content_type);
    /* Storage services do not know this type. */
    if (kind_of_type(type) != DOCUMENT_HTML && str_eq_nocase(url_extension(url), S("m3u8")))
        return DOCUMENT_PLAYLIST;
    if (type.len) {
        enum document_kind kind = kind_of_type(type);
        if (kind == DOCUMENT_SVG && str_starts(input->body, S("\x1F\x8B"))) /* an .svgz that came packed */
            return DOCUMENT_OTHER;
        return kind == DOCUMENT_TEXT && is_binary(input) ? DOCUMENT_OTHER : kind;
    }
    if (input->refresh.len && !input->body.len)
        return DOCUMENT_HTML;
    if (url->scheme == SCHEME_GOPHER) {
        char item = gopher_item_type(url);
        return item == '1'   ? DOCUMENT_LISTING
               : item == 'h' ? DOCUMENT_HTML
               : item == '0' ? DOCUMENT_TEXT
                             : DOCUMENT_OTHER;
    }
    if (!url_is_http(url) && str_ends(url_path(url), S("/")))
        return DOCUMENT_LISTING;
    type = media_type_of_url(url);
    return type.len ? kind_of_type(type) : kind_of_bytes(input->body);
}

static void read_plain_text(struct source *source, unsigned wants)
{
    if (wants & (EXTRACT_VERBATIM | EXTRACT_FINGERPRINT))
        fingerprint_add_verbatim(source, source->content);
    if (!(wants & (EXTRACT_TEXT | EXTRACT_FINGERPRINT)))
        return;
    str text = source_limit_text(source, source_keep(source, source->content, IN_RAW_TEXT));
    if (wants & EXTRACT_TEXT)
        source->document->text.markdown = source->document->text.plain = text;
    struct fingerprinter fingerprinter = {.source = source};
    for (str line; wants & EXTRACT_FINGERPRINT && str_next_line(&text, &line);) {
        fingerprint_add_text(&fingerprinter, line);
        fingerprint_end_block(&fingerprinter);
    }
}

static void read_references(struct source *source, void (*add)(struct references *, str))
{
    struct references references = {.source = source};
    add(&references, source->content);
    references_resolve(&references);
}

static void add_script_references(struct references *references, str code)
{
    references_add_imports(references, code);
    scripted_read_file(references, code);
}

static void read_source(struct source *source, unsigned wants)
{
    switch (source->document->kind) {
    case DOCUMENT_HTML:
        read_page(source, wants);
        if (wants & EXTRACT_TEXT)
            read_page_text(source, wants);
        break;
    case DOCUMENT_SVG:
        read_svg(source, wants);
        break;
    case DOCUMENT_CSS:
        read_references(source, references_add_css);
        break;
    case DOCUMENT_SCRIPT:
        read_references(source, add_script_references);
        break;
    case DOCUMENT_PLAYLIST:
        read_references(source, references_add_playlist);
        break;
    case DOCUMENT_TEXT:
        read_plain_text(source, wants);
        break;
    case DOCUMENT_LISTING:
        read_listing(source);
        break;
    case DOCUMENT_SITEMAP:
        read_sitemap(source);
        break;
    case DOCUMENT_CONVERTED:
    case DOCUMENT_OTHER:
        break;
    }
}

static void add_as_utf8(struct buf *out, const struct sniffed *sniffed)
{
    struct converter converter = {.charset = sniffed->charset};
    converter_decode(&converter, out, sniffed->content);
    converter_release(&converter);
}

/* Reads a copy in UTF-8, whose offsets are of no use to the caller. */
static void read_transcoded(struct source *source, const struct sniffed *sniffed, unsigned wants)
{
    struct buf text = {0};
    add_as_utf8(&text, sniffed);
    source->body = source->content = arena_str(source->arena, buf_str(&text));
    source->converter.charset = charset_utf8;
    buf_release(&text);
    read_source(source, wants);
    VEC_EACH (link, &source->document->links)
        link->syntax = SYNTAX_NONE;
    source->document->base_attributes.count = 0;
    source->document->lacks_charset = false;
}

void extract(struct arena *arena, const struct extract_input *input, struct document *document)
{
    enum document_kind kind = extract_kind(input);
    struct sniffed sniffed = sniff(input, kind);
    *document = (struct document){
        .kind = kind,
        .charset = sniffed.charset->name,
        .lacks_charset = sniffed.lacks_declaration,
        .charset_offset = sniffed.declaration_offset,
    };
    struct source source = {
        .arena = arena,
        .document = document,
        .url = input->url,
        .base = *input->url,
        .body = input->body.len ? input->body : sniffed.content,
        .content = sniffed.content,
        .is_xhtml = sniffed.is_xhtml,
        .selectors = input->selectors,
        .is_memory_limited = input->is_memory_limited,
        .wants_no_urls = input->wants & EXTRACT_NO_URLS,
        .converter = {.charset = sniffed.charset},
    };
    if (sniffed.charset->hides_ascii && kind != DOCUMENT_OTHER)
        read_transcoded(&source, &sniffed, input->wants);
    else
        read_source(&source, input->wants);
    if (input->refresh.len && (kind == DOCUMENT_HTML || kind == DOCUMENT_TEXT))
        add_refresh_header(&source, input->refresh);
    source_release(&source);
}

bool extract_transcode(const struct extract_input *input, struct buf *out)
{
    enum document_kind kind = extract_kind(input);
    if (kind != DOCUMENT_HTML && kind != DOCUMENT_CSS)
        return false;
    struct sniffed sniffed = sniff(input, kind);
    if (!sniffed.charset->hides_ascii)
        return false;
    buf_add(out, S("\xEF\xBB\xBF"));
    add_as_utf8(out, &sniffed);
    return true;
}
