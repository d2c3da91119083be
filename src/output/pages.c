/* pages.jsonl and changes.jsonl: text for a search index. */
#include <openssl/evp.h>

#include "model/media.h"
#include "output/digest.h"
#include "output/edition.h"
#include "output/text.h"

struct pages {
    struct edition *edition; /* first, for edition_append() */
    const struct venue *venue;
    EVP_MD *sha256;
    struct outfile pages, changes;
    struct buf scratch;
};

static void close_pages(void *self)
{
    struct pages *pages = self;
    edition_close(pages->edition);
    EVP_MD_free(pages->sha256);
    outfile_release(&pages->pages);
    outfile_release(&pages->changes);
    buf_release(&pages->scratch);
    free(pages);
}

static void *open_pages(const struct venue *venue, struct sink_mark *mark, struct error *error)
{
    struct pages *pages = mem_zeroed(1, sizeof *pages);
    pages->venue = venue;
    pages->sha256 = digest_find("SHA256", error);
    pages->edition = pages->sha256 ? edition_open(venue, "pages", FORMAT_JSONL, mark, error) : NULL;
    if (pages->edition)
        return pages;
    close_pages(pages);
    return NULL;
}

static bool has_text(const struct document *document)
{
    return document && (document->kind == DOCUMENT_HTML || document->kind == DOCUMENT_TEXT);
}

/* Servers often give documents no telling type, and a page may be too large to be parsed. */
static bool is_listed_without_text(const struct entry *entry)
{
    str type = entry->copy.content_type;
    if (entry->claim.role == ROLE_SITEMAP)
        return false;
    return media_type_is_document(type) || media_type_is_html(type) ||
           str_eq_nocase(media_essence(type), S("text/plain")) ||
           (!entry->copy.suffix && media_type_is_document(media_type_of_url(&entry->url)));
}

static void add_text(struct edition_part *line, const struct page_text *text)
{
    buf_reserve(&line->text, text->markdown.len + text->markdown.len / 16 + 512);
    json_add_member(&line->text, "title", text->title);
    json_add_member(&line->text, "markdown", text->markdown);
    line->meaning = hash64(text->markdown, hash64(text->title, 0));
}

static bool add_facts(const struct pages *pages, const struct capture *capture, struct buf *line,
                      struct error *error)
{
    json_add_member(line, "content_type", capture->entry->copy.content_type);
    buf_add(line, S(",\"fetched_at\":\""));
    time_add_rfc3339(line, capture->response->time);
    buf_add(line, S("\",\"sha256\":\""));
    bool ok = digest_body_hex(pages->sha256, capture_body(capture), line, error);
    buf_add_char(line, '"');
    return ok;
}

/* The edition keeps a line's members but for `url` and `path`, which the catalog knows best. */
static bool prepare(void *self, const struct capture *capture, struct part **part, struct error *error)
{
    struct edition_part *line = edition_part_new(capture->entry);
    bool ok = true;
    if (has_text(capture->document))
        add_text(line, &capture->document->text);
    if (line->text.len || is_listed_without_text(capture->entry))
        ok = add_facts(self, capture, &line->text, error);
    *part = edition_part_seal(line);
    return ok;
}

static bool begin(void *self, struct error *error)
{
    struct pages *pages = self;
    return venue_open_draft(pages->venue, "pages.jsonl", &pages->pages, error) &&
           venue_open_draft(pages->venue, "changes.jsonl", &pages->changes, error) &&
           edition_begin_merge(pages->edition, error);
}

static void begin_line(struct buf *out, const struct entry *entry)
{
    buf_add(out, S("{\"url\":"));
    json_add_string(out, entry->url.href);
}

static bool add_page(struct pages *pages, const struct entry *entry, str members, struct error *error)
{
    struct buf *out = &pages->pages.pending;
    begin_line(out, entry);
    if (!outfile_add(&pages->pages, members, error))
        return false;
    if (entry->copy.formats & FORMAT_MIRROR) {
        pages->scratch.len = 0;
        venue_add_path(pages->venue, entry, &pages->scratch);
        json_add_member(out, "path", buf_str(&pages->scratch));
    }
    return outfile_add(&pages->pages, S("}\n"), error);
}

static str why_gone(const struct entry *entry)
{
    if (entry->state == STATE_STORED)
        return S("no longer a page or a document");
    if (entry->state == STATE_REDIRECT)
        return S("redirected");
    return entry->reason.len ? entry->reason
                             : str_of(entry->state == STATE_GONE ? "missing" : state_name(entry->state));
}

static void add_change(struct buf *out, const struct entry *entry, enum change change)
{
    static const char *const names[] = {
        [CHANGE_NEW] = "new", [CHANGE_CHANGED] = "changed", [CHANGE_GONE] = "gone"};
    begin_line(out, entry);
    json_add_member(out, "change", str_of(names[change]));
    if (change == CHANGE_GONE)
        json_add_member(out, "reason", why_gone(entry));
    buf_add(out, S("}\n"));
}

static bool visit(void *self, const struct entry *entry, struct error *error)
{
    struct pages *pages = self;
    struct edition_line line;
    if (!edition_merge(pages->edition, entry, &line, error))
        return false;
    if (line.text.len && !add_page(pages, entry, line.text, error))
        return false;
    if (line.change != CHANGE_NONE)
        add_change(&pages->changes.pending, entry, line.change);
    return outfile_drain(&pages->changes, error);
}

static bool finish(void *self, const struct catalog *catalog, const struct run_story *story,
                   struct error *error)
{
    (void)catalog, (void)story;
    struct pages *pages = self;
    return outfile_flush(&pages->changes, error) && venue_publish(pages->venue, &pages->pages, error) &&
           venue_publish(pages->venue, &pages->changes, error) && edition_end_merge(pages->edition, error);
}

const struct sink_type pages_sink = {
    .format = FORMAT_JSONL,
    .open = open_pages,
    .close = close_pages,
    .prepare = prepare,
    .discard = edition_part_free,
    .append = edition_append,
    .flush = edition_flush,
    .begin = begin,
    .visit = visit,
    .finish = finish,
};
