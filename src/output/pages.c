/* pages.jsonl, changes.jsonl, and what is made of the same text: chunks.jsonl and the search index. */
#include <openssl/evp.h>

#include "output/changes.h"
#include "output/chunks.h"
#include "output/digest.h"
#include "output/page_lines.h"
#include "output/search/index.h"
#include "output/text.h"

struct pages {
    struct text_store *store; /* first, for text_store_append() */
    const struct output_dirs *dirs;
    EVP_MD *sha256;
    struct page_lines lines;
    struct outfile pages, changes;
    struct outfile chunks;       /* closed if that format is off */
    struct search_index *search; /* or NULL */
    struct buf scratch;
};

static void close_pages(void *self)
{
    struct pages *pages = self;
    page_lines_release(&pages->lines);
    text_store_close(pages->store);
    EVP_MD_free(pages->sha256);
    outfile_release(&pages->pages);
    outfile_release(&pages->changes);
    outfile_release(&pages->chunks);
    search_index_free(pages->search);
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

static bool prepare(void *self, const struct capture *capture, struct sink_write **write, struct error *error)
{
    const struct pages *pages = self;
    struct text_write *line = text_write_new(capture->entry);
    bool ok = page_lines_prepare(capture, pages->sha256, &line->text, error);
    *write = text_write_finish(line);
    return ok;
}

static bool begin_derived(struct pages *pages, struct error *error)
{
    unsigned formats = pages->dirs->options.settings->formats;
    search_index_free(pages->search);
    pages->search = NULL;
    if (formats & FORMAT_SEARCH && !(pages->search = search_index_begin(pages->dirs, error)))
        return false;
    return !(formats & FORMAT_CHUNKS) ||
           output_dirs_open_draft(pages->dirs, "chunks.jsonl", &pages->chunks, error);
}

static bool add_derived(struct pages *pages, const struct entry *entry, const struct page_line *line,
                        struct error *error)
{
    size_t size = pages->dirs->options.settings->chunk_size;
    return (!pages->chunks.path ||
            chunks_write(&pages->chunks, &entry->url, line, size, pages->sha256, error)) &&
           (!pages->search || search_index_add(pages->search, entry, line, error));
}

static bool finish_derived(struct pages *pages, struct error *error)
{
    return (!pages->chunks.path || output_dirs_publish(pages->dirs, &pages->chunks, error)) &&
           (!pages->search || search_index_commit(pages->search, error));
}

static bool begin(void *self, struct error *error)
{
    struct pages *pages = self;
    if (!output_dirs_open_draft(pages->dirs, "pages.jsonl", &pages->pages, error))
        return false;
    outfile_write_in_background(&pages->pages);
    return output_dirs_open_draft(pages->dirs, "changes.jsonl", &pages->changes, error) &&
           begin_derived(pages, error) && page_lines_begin(&pages->lines, pages->dirs, pages->store, error);
}

static bool merge(void *self, struct entry *entry, struct error *error)
{
    return page_lines_next(&((struct pages *)self)->lines, entry, error);
}

static void add_aliases(struct buf *out, str aliases)
{
    buf_add(out, S(",\"aliases\":["));
    while (aliases.len) {
        json_add_string(out, str_next(&aliases, ' '));
        buf_add_char(out, aliases.len ? ',' : ']');
    }
}

static bool add_page(struct pages *pages, const struct entry *entry, const struct page_line *line,
                     struct error *error)
{
    struct buf *out = &pages->pages.pending;
    buf_add(out, S("{\"id\":\""));
    page_add_id(out, pages->sha256, entry->url.href);
    buf_add_char(out, '"');
    json_add_member(out, "url", entry->url.href);
    if (line->has_text) {
        json_add_member(out, "title", line->title);
        json_add_member(out, "markdown", line->markdown);
    }
    if (line->comments.len)
        json_add_member(out, "comments", line->comments);
    if (!outfile_add(&pages->pages, line->members, error))
        return false;
    if (entry->aliases.len)
        add_aliases(out, entry->aliases);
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
    const struct page_line *line = &pages->lines.line;
    if (line->is_published &&
        !(add_page(pages, entry, line, error) && add_derived(pages, entry, line, error)))
        return false;
    if (line->change != CHANGE_NONE) {
        buf_add_char(&pages->changes.pending, '{');
        change_add_members(&pages->changes.pending, entry, line->change);
    }
    return outfile_drain(&pages->changes, error);
}

static bool finish(void *self, const struct run_info *info, struct error *error)
{
    (void)info;
    struct pages *pages = self;
    return outfile_flush(&pages->changes, error) && output_dirs_publish(pages->dirs, &pages->pages, error) &&
           output_dirs_publish(pages->dirs, &pages->changes, error) && finish_derived(pages, error) &&
           text_store_end_merge(pages->store, error);
}

const struct sink_type pages_sink = {
    .format = FORMAT_JSONL,
    .open = open_pages,
    .close = close_pages,
    .has_lost = text_store_has_lost,
    .prepare = prepare,
    .withdraw = text_write_withdrawal,
    .discard = text_write_free,
    .append = text_store_append,
    .flush = text_store_flush,
    .begin = begin,
    .merge = merge,
    .visit = visit,
    .finish = finish,
};
