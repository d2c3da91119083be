#include "extract/text/metadata.h"

#include <time.h>

enum {
    MAX_LANGUAGE_LENGTH = 35, /* RFC 5646 section 4.4.1 */
    MAX_AUTHOR_LENGTH = 512,
    MAX_DATE_LENGTH = 48,
};

static str attribute_named(str attributes, const char *names)
{
    struct html_attribute attribute;
    while (html_next_attribute(&attributes, &attribute))
        if (str_is_one_of(attribute.name, names))
            return attribute.value;
    return S("");
}

static void keep_first(struct source *source, str *field, str raw, size_t limit)
{
    if (!field->len)
        *field = source_keep_line(source, source_decode(source, raw, IN_ATTRIBUTE), limit);
}

/* ISO 8601, where a time without a zone is taken as UTC. 0 for anything else. */
static int64_t parse_date(str text)
{
    char date[MAX_DATE_LENGTH];
    struct tm parts = {0};
    snprintf(date, sizeof date, "%.*s", STR_ARG(str_head(trimmed(text), sizeof date - 1)));
    const char *rest = strptime(date, "%Y-%m-%d", &parts);
    if (!rest)
        return 0;
    if (*rest && (rest = strptime(rest + 1, "%H:%M", &parts))) {
        const char *seconds = strptime(rest, ":%S", &parts);
        rest = seconds ? seconds : rest;
        strptime(rest + strspn(rest, ".0123456789 "), "%z", &parts);
    }
    long offset = parts.tm_gmtoff;
    return MAX(timegm(&parts) - offset, 0);
}

static void keep_date(struct source *source, str text)
{
    struct page_text *page = &source->document->text;
    if (!page->modified_at)
        page->modified_at = parse_date(source_decode(source, text, IN_ATTRIBUTE));
}

static bool read_meta(struct source *source, const struct token *tag, str attributes)
{
    struct page_text *page = &source->document->text;
    str name = trimmed(attribute_named(attributes, "name property itemprop http-equiv"));
    str content = token_value(tag, ATTRIBUTE_CONTENT);
    if (str_is_one_of(name, "author article:author dc.creator dcterms.creator") &&
        !str_starts(content, S("http")))
        keep_first(source, &page->author, content, MAX_AUTHOR_LENGTH);
    else if (str_is_one_of(name, "content-language dc.language"))
        keep_first(source, &page->language, str_next(&content, ','), MAX_LANGUAGE_LENGTH);
    else if (str_is_one_of(name, "article:modified_time og:updated_time dcterms.modified dateModified"))
        keep_date(source, content);
    return str_is_one_of(name, "article:published_time datePublished og:title og:type");
}

/* The first string that JSON-LD gives the property, or nothing. */
static str linked_value(str data, str quoted_name)
{
    size_t at = str_find(data, quoted_name);
    str rest = at == STR_NONE ? S("") : str_trim(str_skip(data, at + quoted_name.len));
    if (!str_take(&rest, S(":")))
        return S("");
    rest = str_trim(rest);
    return str_take(&rest, S("\"")) ? str_next(&rest, '"') : S("");
}

static bool read_linked_data(struct source *source, str data)
{
    keep_date(source, linked_value(data, S("\"dateModified\"")));
    return linked_value(data, S("\"headline\"")).len;
}

bool metadata_read(struct source *source, const struct token *tag, str attributes)
{
    if (tag->tag == TAG_META)
        return read_meta(source, tag, attributes);
    if (tag->tag == TAG_HTML)
        keep_first(source, &source->document->text.language, attribute_named(attributes, "lang xml:lang"),
                   MAX_LANGUAGE_LENGTH);
    return token_has_word(tag, ATTRIBUTE_TYPE, "application/ld+json") &&
           read_linked_data(source, tag->content);
}
