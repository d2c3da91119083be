#include "extract/listing.h"

#include "base/utf8.h"
#include "extract/links.h"

struct listing {
    const struct url *url;
    str rest;
    struct buf scratch;
};

static bool next_entry(struct listing *listing, struct listing_entry *entry)
{
    bool is_menu = listing->url->scheme == SCHEME_GOPHER;
    str line;
    while (str_next_line(&listing->rest, &line) && !(is_menu && str_eq(line, S(".")))) {
        listing->scratch.len = 0;
        if ((is_menu ? gopher_read_entry : ftp_read_entry)(line, &listing->scratch, entry))
            return true;
    }
    return false;
}

void read_listing(struct source *source)
{
    struct listing listing = {.url = source->url, .rest = source->content};
    struct listing_entry entry;
    while (next_entry(&listing, &entry))
        if (entry.reference.len)
            add_listed_link(source, entry.reference, ROLE_PAGE);
    buf_release(&listing.scratch);
}

static void add_escaped(struct buf *out, str text)
{
    while (text.len) {
        uint32_t character = utf8_next(&text);
        if (character == '&' || character == '<' || character == '>' || character == '"')
            buf_printf(out, "&#%u;", character);
        else
            utf8_add(out, character < ' ' ? ' ' : character);
    }
}

/* A menu may name any URL, and a script's must not become a link in the copy. */
static bool is_fetchable(const struct url *base, str reference)
{
    struct arena arena = {0};
    bool fetchable = reference.len && url_parse(&arena, reference, base, &(struct url){0}, NULL) == URL_OK;
    arena_release(&arena);
    return fetchable;
}

void extract_listing_page(const struct extract_input *input, struct buf *out)
{
    buf_add(out, S("<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>"));
    add_escaped(out, input->url->href);
    buf_add(out, S("</title>\n<pre>\n"));
    struct listing listing = {.url = input->url, .rest = str_without_bom(input->body)};
    struct listing_entry entry;
    while (next_entry(&listing, &entry)) {
        bool is_link = is_fetchable(input->url, entry.reference);
        if (is_link) {
            buf_add(out, S("<a href=\""));
            add_escaped(out, entry.reference);
            buf_add(out, S("\">"));
        }
        add_escaped(out, entry.label);
        buf_add(out, is_link ? S("</a>\n") : S("\n"));
    }
    buf_add(out, S("</pre>\n"));
    buf_release(&listing.scratch);
}
