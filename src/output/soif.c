/* objects.soif: summaries in Harvest's Summary Object Interchange Format (RFC 2655). */
#include <limits.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "base/map.h"
#include "model/media.h"
#include "output/digest.h"
#include "output/text_store.h"

enum {
    TIME_TO_LIVE = 4 * 7 * 24 * 3600,
    MAX_REFERENCE_BYTES = 1 << 20,
};

struct soif {
    struct text_store *store; /* first, for text_store_append() */
    const struct output_dirs *dirs;
    EVP_MD *md5;
    struct outfile objects;
    char host[HOST_NAME_MAX + 1];
};

static void close_soif(void *self)
{
    struct soif *soif = self;
    text_store_close(soif->store);
    EVP_MD_free(soif->md5);
    outfile_release(&soif->objects);
    free(soif);
}

static void *open_soif(const struct output_dirs *dirs, struct sink_checkpoint *checkpoint,
                       struct error *error)
{
    struct soif *soif = mem_zeroed(1, sizeof *soif);
    soif->dirs = dirs;
    gethostname(soif->host, sizeof soif->host - 1);
    soif->md5 = digest_find("MD5", error);
    soif->store = soif->md5 ? text_store_open(dirs, "objects", FORMAT_SOIF, checkpoint, error) : NULL;
    if (soif->store)
        return soif;
    close_soif(soif);
    return NULL;
}

/* An empty one is left out. */
static void add_attribute(struct buf *out, const char *name, str value)
{
    if (!value.len)
        return;
    buf_add(out, str_of(name));
    buf_add_char(out, '{');
    buf_add_u64(out, value.len);
    buf_add(out, S("}:\t"));
    buf_add(out, value);
    buf_add_char(out, '\n');
}

/* Takes the attribute's value from `value`, and empties that. */
static void move_attribute(struct buf *out, const char *name, struct buf *value)
{
    add_attribute(out, name, buf_str(value));
    value->len = 0;
}

static void add_number(struct buf *out, const char *name, uint64_t number, struct buf *scratch)
{
    buf_add_u64(scratch, number);
    move_attribute(out, name, scratch);
}

/* "HTML", "Text", or the type's extension in capitals. */
static void add_type_name(const struct capture *capture, struct buf *out)
{
    const struct entry *entry = capture->entry;
    enum document_kind kind = capture->document ? capture->document->kind : DOCUMENT_OTHER;
    str extension =
        entry->version.suffix ? media_suffix_extension(entry->version.suffix) : url_extension(&entry->url);
    if (kind == DOCUMENT_HTML)
        buf_add(out, S("HTML"));
    else if (kind == DOCUMENT_TEXT)
        buf_add(out, S("Text"));
    else if (!media_is_extension(extension))
        buf_add(out, S("Unknown"));
    else
        for (size_t i = 0; i < extension.len; i++)
            buf_add_char(out, (char)(extension.ptr[i] & (ascii_is_alpha(extension.ptr[i]) ? ~0x20 : ~0)));
}

static void list_references(const struct document *document, struct buf *out)
{
    struct map listed = {0};
    VEC_EACH (link, &document->links) {
        if (out->len >= MAX_REFERENCE_BYTES)
            break;
        if (!link->url.href.len || link->role == ROLE_MENTION)
            continue;
        struct map_slot *slot = map_put(&listed, link->url.href);
        if (slot->value)
            continue;
        slot->value = &listed;
        buf_add(out, out->len ? S("\n") : S(""));
        buf_add(out, link->url.href);
    }
    map_release(&listed);
}

static void add_content(struct buf *out, const struct document *document, struct buf *scratch)
{
    add_attribute(out, "Title", document->text.title);
    add_attribute(out, "Description", document->text.description);
    add_attribute(out, "Keywords", document->text.keywords);
    add_attribute(out, "Full-Text", document->text.plain);
    list_references(document, scratch);
    move_attribute(out, "URL-References", scratch);
}

static bool prepare(void *self, const struct capture *capture, struct sink_write **write, struct error *error)
{
    const struct soif *soif = self;
    struct text_write *summary = text_write_new(capture->entry);
    struct buf *out = &summary->text;
    struct buf value = {0};
    add_type_name(capture, &value);
    move_attribute(out, "Type", &value);
    if (capture->entry->version.text_hash)
        summary->change_hash = capture->entry->version.text_hash;
    if (capture->document)
        add_content(out, capture->document, &value);
    add_number(out, "File-Size", capture_body(capture)->size, &value);
    bool ok = digest_body_hex(soif->md5, capture_body(capture), &value, error);
    move_attribute(out, "MD5", &value);
    add_number(out, "Update-Time", capture->response->time, &value);
    time_t modified = version_modified_at(&capture->entry->version);
    if (modified > 0)
        add_number(out, "Last-Modification-Time", modified, &value);
    add_number(out, "Time-to-Live", TIME_TO_LIVE, &value);
    add_attribute(out, "Gatherer-Name", S("hallpass"));
    add_attribute(out, "Gatherer-Host", str_of(soif->host));
    add_attribute(out, "Gatherer-Version", S(HALLPASS_VERSION));
    buf_release(&value);
    *write = text_write_finish(summary);
    return ok;
}

static bool begin(void *self, struct error *error)
{
    struct soif *soif = self;
    return output_dirs_open_draft(soif->dirs, "objects.soif", &soif->objects, error) &&
           text_store_begin_merge(soif->store, error);
}

static bool merge(void *self, struct entry *entry, struct error *error)
{
    struct soif *soif = self;
    struct text_store_line line = {0};
    if (!text_store_merge(soif->store, entry, &line, error))
        return false;
    if (!line.text.len)
        return true;
    buf_printf(&soif->objects.pending, "@FILE { %s\n", entry->url.href.ptr);
    return outfile_add(&soif->objects, line.text, error) && outfile_add(&soif->objects, S("}\n"), error);
}

static bool finish(void *self, const struct run_info *info, struct error *error)
{
    (void)info;
    struct soif *soif = self;
    return output_dirs_publish(soif->dirs, &soif->objects, error) && text_store_end_merge(soif->store, error);
}

const struct sink_type soif_sink = {
    .format = FORMAT_SOIF,
    .open = open_soif,
    .close = close_soif,
    .has_lost = text_store_has_lost,
    .prepare = prepare,
    .withdraw = text_write_withdrawal,
    .discard = text_write_free,
    .append = text_store_append,
    .flush = text_store_flush,
    .begin = begin,
    .merge = merge,
    .finish = finish,
};
