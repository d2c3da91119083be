#include "output/page_lines.h"

#include "base/codec.h"
#include "keywords/ages.h"
#include "model/media.h"
#include "output/digest.h"
#include "output/text.h"

enum {
    ID_LENGTH = 32
};

void page_add_id(struct buf *out, const EVP_MD *sha256, str url)
{
    size_t start = out->len;
    digest_hex(out, sha256, url);
    out->len = start + ID_LENGTH;
}

/* --- Capturing. --- */

static bool has_text(const struct document *document)
{
    return document && (document->kind == DOCUMENT_HTML || document->kind == DOCUMENT_TEXT ||
                        document->kind == DOCUMENT_CONVERTED);
}

/* Servers often give documents a generic type, and a page may be too large to be parsed. */
static bool is_listed_without_text(const struct entry *entry)
{
    str type = entry->version.content_type;
    if (entry->discovery.role == ROLE_SITEMAP)
        return false;
    return entry->reason.code == REASON_NO_TEXT || media_type_is_document(type) || media_type_is_html(type) ||
           (str_eq_nocase(media_essence(type), S("text/plain")) &&
            entry->version.size > EXTRACT_SIZE_LIMIT) ||
           (!entry->version.suffix && media_type_is_document(media_type_of_url(&entry->url)));
}

static void add_if_stated(struct buf *out, const char *name, str text)
{
    if (text.len)
        json_add_member(out, name, text);
}

static void add_time(struct buf *out, const char *name, int64_t seconds)
{
    buf_printf(out, ",\"%s\":\"", name);
    time_add_rfc3339(out, seconds);
    buf_add_char(out, '"');
}

/* The page's own word counts before its headers'. */
static void add_metadata(struct buf *out, const struct page_text *text, const struct capture *capture)
{
    str languages = headers_get(&capture->response->headers, S("Content-Language"));
    add_if_stated(out, "language", text->language.len ? text->language : str_trim(str_next(&languages, ',')));
    add_if_stated(out, "description", text->description);
    add_if_stated(out, "author", text->author);
    int64_t modified = text->modified_at ? text->modified_at : version_modified_at(&capture->entry->version);
    if (modified > 0)
        add_time(out, "modified_at", modified);
}

static bool add_facts(const struct capture *capture, const EVP_MD *sha256, struct buf *out,
                      struct error *error)
{
    json_add_member(out, "content_type", capture->entry->version.content_type);
    add_if_stated(out, "name", capture->entry->version.name);
    add_time(out, "fetched_at", capture->response->time);
    buf_add(out, S(",\"sha256\":\""));
    bool ok = digest_body_hex(sha256, capture_body(capture), out, error);
    buf_add_char(out, '"');
    return ok;
}

bool page_lines_prepare(const struct capture *capture, const EVP_MD *sha256, struct buf *out,
                        struct error *error)
{
    static const struct page_text no_text;
    bool is_text = has_text(capture->document);
    if (!is_text && !is_listed_without_text(capture->entry))
        return true;
    const struct page_text *text = is_text ? &capture->document->text : &no_text;
    struct buf members = {0};
    add_metadata(&members, text, capture);
    bool ok = add_facts(capture, sha256, &members, error);
    struct page_record record = {buf_str(&members), is_text, url_origin(&capture->entry->url), text->title,
                                 text->tree};
    if (!record.tree.nodes.count)
        record.tree.markdown = text->markdown;
    page_record_pack(out, &record);
    buf_release(&members);
    return ok;
}

/* --- Publishing. --- */

bool page_lines_begin(struct page_lines *lines, const struct output_dirs *dirs, struct text_store *store,
                      struct error *error)
{
    page_lines_release(lines);
    lines->store = store;
    lines->templates = templates_new(dirs);
    return text_store_begin_merge(store, error) && templates_learn(lines->templates, store, error);
}

static bool cut_content(struct page_lines *lines, struct error *error)
{
    const struct template *template = templates_get(lines->templates, lines->record.origin, error);
    if (!template)
        return false;
    template_apply(template, &lines->record.tree);
    tree_cut(&lines->record.tree, &lines->cut);
    lines->line.markdown = buf_str(&lines->cut.markdown);
    lines->line.comments = buf_str(&lines->cut.comments);
    lines->line.anchors = lines->cut.anchors.items;
    lines->line.anchor_count = lines->cut.anchors.count;
    return true;
}

static bool make_line(void *context, str bytes, uint64_t *change_hash, struct error *error)
{
    struct page_lines *lines = context;
    struct page_record *record = &lines->record;
    struct page_line *line = &lines->line;
    page_record_unpack(bytes, record);
    *line =
        (struct page_line){.is_published = true, .members = record->members, .has_text = record->has_text};
    if (!record->has_text)
        return true;
    line->title = record->title;
    line->markdown = record->tree.markdown;
    if (record->tree.nodes.count && !cut_content(lines, error))
        return false;
    struct arena arena = {0};
    *change_hash =
        page_text_hash(&(struct page_text){.title = line->title,
                                           .markdown = markdown_without_ages(&arena, line->markdown),
                                           .comments = markdown_without_ages(&arena, line->comments)});
    arena_release(&arena);
    return true;
}

bool page_lines_next(struct page_lines *lines, struct entry *entry, struct error *error)
{
    struct text_store_line stored = {.publish = make_line, .context = lines};
    lines->line = (struct page_line){0};
    bool ok = text_store_merge(lines->store, entry, &stored, error);
    lines->line.change = stored.change;
    return ok;
}

void page_lines_release(struct page_lines *lines)
{
    templates_free(lines->templates);
    VEC_RELEASE(&lines->record.tree.nodes);
    tree_cut_release(&lines->cut);
    *lines = (struct page_lines){0};
}
