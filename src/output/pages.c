/* pages.jsonl and changes.jsonl: text for a search index. */
#include <openssl/evp.h>

#include "model/media.h"
#include "output/changes.h"
#include "output/digest.h"
#include "output/text.h"
#include "output/text_store.h"

struct pages {
    struct text_store *store; /* first, for text_store_append() */
    const struct output_dirs *dirs;
    EVP_MD *sha256;
    struct outfile pages, changes;
    struct buf scratch;
};

static void close_pages(void *self)
{
    struct pages *pages = self;
    text_store_close(pages->store);
    EVP_MD_free(pages->sha256);
    outfile_release(&pages->pages);
    outfile_release(&pages->changes);
    buf_release(&pages->scratch);
    free(pages);
}

static void *open_pages(const struct output_dirs *dirs, struct sink_checkpoint *checkpoint,
                        struct error *error)
{
    struct pages *pages = mem_zeroed(1, sizeof *pages);
    pages->dirs = dirs;
    pages->sha256 = digest_find("SHA256", error);
    pages->store = pages->sha256 ? text_store_open(dirs, "pages", FORMAT_JSONL, checkpoint, error) : NULL;
    if (pages->store)
        return pages;
    close_pages(pages);
    return NULL;
}

static bool has_text(const struct document *document)
{
    return document && (document->kind == DOCUMENT_HTML || document->kind == DOCUMENT_TEXT);
}

/* Servers often give documents a generic type, and a page may be too large to be parsed. */
static bool is_listed_without_text(const struct entry *entry)
{
    str type = entry->version.content_type;
    if (entry->discovery.role == ROLE_SITEMAP)
        return false;
    return media_type_is_document(type) || media_type_is_html(type) ||
           str_eq_nocase(media_essence(type), S("text/plain")) ||
           (!entry->version.suffix && media_type_is_document(media_type_of_url(&entry->url)));
}

static void add_text(struct text_write *line, const struct entry *entry, const struct page_text *text)
{
    buf_reserve(&line->text, text->markdown.len + text->markdown.len / 16 + 512);
    json_add_member(&line->text, "title", text->title);
    json_add_member(&line->text, "markdown", text->markdown);
    /* The state has no hash for a page without Markdown. */
    line->change_hash = entry->version.text_hash ? entry->version.text_hash : page_text_hash(text);
}

static bool add_facts(const struct pages *pages, const struct capture *capture, struct buf *line,
                      struct error *error)
{
    json_add_member(line, "content_type", capture->entry->version.content_type);
    if (capture->entry->version.name.len)
        json_add_member(line, "name", capture->entry->version.name);
    buf_add(line, S(",\"fetched_at\":\""));
    time_add_rfc3339(line, capture->response->time);
    buf_add(line, S("\",\"sha256\":\""));
    bool ok = digest_body_hex(pages->sha256, capture_body(capture), line, error);
    buf_add_char(line, '"');
    return ok;
}

/* The store keeps a line without `url` and `path`, which are taken from the catalog at the finish. */
static bool prepare(void *self, const struct capture *capture, struct sink_write **write, struct error *error)
{
    struct text_write *line = text_write_new(capture->entry);
    bool ok = true;
    if (has_text(capture->document))
        add_text(line, capture->entry, &capture->document->text);
    if (line->text.len || is_listed_without_text(capture->entry))
        ok = add_facts(self, capture, &line->text, error);
    *write = text_write_finish(line);
    return ok;
}

static bool begin(void *self, struct error *error)
{
    struct pages *pages = self;
    return output_dirs_open_draft(pages->dirs, "pages.jsonl", &pages->pages, error) &&
           output_dirs_open_draft(pages->dirs, "changes.jsonl", &pages->changes, error) &&
           text_store_begin_merge(pages->store, error);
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
    if (entry->version.formats & FORMAT_MIRROR) {
        pages->scratch.len = 0;
        output_dirs_add_path(pages->dirs, entry, &pages->scratch);
        json_add_member(out, "path", buf_str(&pages->scratch));
    }
    return outfile_add(&pages->pages, S("}\n"), error);
}

static bool visit(void *self, const struct entry *entry, struct error *error)
{
    struct pages *pages = self;
    struct text_store_line line;
    if (!text_store_merge(pages->store, entry, &line, error))
        return false;
    if (line.text.len && !add_page(pages, entry, line.text, error))
        return false;
    if (line.change != CHANGE_NONE) {
        buf_add_char(&pages->changes.pending, '{');
        change_add_members(&pages->changes.pending, entry, line.change);
    }
    return outfile_drain(&pages->changes, error);
}

static bool finish(void *self, const struct run_info *info, struct error *error)
{
    (void)info;
    struct pages *pages = self;
    return outfile_flush(&pages->changes, error) && output_dirs_publish(pages->dirs, &pages->pages, error) &&
           output_dirs_publish(pages->dirs, &pages->changes, error) &&
           text_store_end_merge(pages->store, error);
}

const struct sink_type pages_sink = {
    .format = FORMAT_JSONL,
    .open = open_pages,
    .close = close_pages,
    .has_lost = text_store_has_lost,
    .prepare = prepare,
    .discard = text_write_free,
    .append = text_store_append,
    .flush = text_store_flush,
    .begin = begin,
    .visit = visit,
    .finish = finish,
};
