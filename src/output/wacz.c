/* crawl.wacz (WACZ 1.1.1): all the files in warc/, and an index that is made by reading them back. */
#include <errno.h>
#include <jansson.h>
#include <openssl/evp.h>
#include <unistd.h>
#include <zip.h>

#include "base/codec.h"
#include "base/file.h"
#include "output/cdxj.h"
#include "output/digest.h"
#include "output/newest_pages.h"
#include "output/sink.h"
#include "output/sorter.h"
#include "output/text.h"
#include "output/wacz_previous.h"
#include "output/warc_record.h"

#define REVISITS_NAME "revisits.warc.gz"

enum {
    SORTING_MEMORY = 16 << 20
};

/* A file that is made here, with the digest of all that was added to it. */
struct listing {
    struct outfile file;
    EVP_MD_CTX *digest;
};

struct package {
    const struct output_dirs *dirs;
    struct arena arena;
    const char *draft;
    zip_t *zip;
    EVP_MD *sha256;
    json_t *resources;
    struct sorter *index_lines;
    struct newest_pages *newest_pages;
    struct recorder *recorder;
    struct body revisits;
    struct listing index, pages;
    const char *warc_name; /* that is being read */
    struct buf line;
};

static bool fail_in_zip(const struct package *package, zip_error_t *cause, struct error *error)
{
    if (zip_error_system_type(cause) != ZIP_ET_SYS)
        return fail_with(error, FAULT_LOCAL, "cannot write %s: %s", package->draft,
                         zip_error_strerror(cause));
    errno = zip_error_code_system(cause);
    return fail_errno(error, "cannot write %s", package->draft);
}

/* Uncompressed, because a replayer reads records by their offsets. */
static bool add_to_zip(struct package *package, const char *name, zip_source_t *source, struct error *error)
{
    zip_int64_t index = source ? zip_file_add(package->zip, name, source, 0) : -1;
    if (index < 0)
        zip_source_free(source);
    return (index >= 0 && zip_set_file_compression(package->zip, index, ZIP_CM_STORE, 0) == 0) ||
           fail_in_zip(package, zip_get_error(package->zip), error);
}

static bool add_resource(struct package *package, const char *name, const char *path, EVP_MD_CTX *digest,
                         struct error *error)
{
    zip_source_t *source = zip_source_file(package->zip, path, 0, -1);
    zip_stat_t status = {0};
    if (source)
        zip_source_stat(source, &status);
    package->line.len = 0;
    digest_take_hex(digest, &package->line);
    json_array_append_new(package->resources,
                          json_pack("{s:s, s:s, s:s+, s:I}", "name", strrchr(name, '/') + 1, "path", name,
                                    "hash", "sha256:", buf_cstr(&package->line), "bytes",
                                    (json_int_t)status.size));
    return add_to_zip(package, name, source, error);
}

/* --- The index and the list of pages. --- */

static bool listing_open(struct package *package, struct listing *listing, const char *name,
                         struct error *error)
{
    listing->digest = digest_new(package->sha256);
    return output_dirs_open_draft(package->dirs, name, &listing->file, error);
}

static bool listing_add(struct listing *listing, str line, struct error *error)
{
    digest_add(listing->digest, line);
    return outfile_add(&listing->file, line, error);
}

static bool listing_pack(struct package *package, struct listing *listing, const char *name,
                         struct error *error)
{
    return outfile_flush(&listing->file, error) &&
           add_resource(package, name, listing->file.path, listing->digest, error);
}

static void listing_release(struct listing *listing)
{
    if (listing->file.path)
        unlink(listing->file.path);
    outfile_release(&listing->file);
    EVP_MD_CTX_free(listing->digest);
}

static bool list_page(struct package *package, const struct newest_page *page, str date, struct error *error)
{
    struct buf *line = &package->line;
    uint64_t id = hash64(page->url, 0);
    line->len = 0;
    buf_add(line, S("{\"id\":\""));
    hex_encode(line, BYTES_OF(id));
    buf_add_char(line, '"');
    json_add_member(line, "url", page->url);
    json_add_member(line, "ts", date);
    if (page->title.len) {
        struct buf title = {0};
        url_percent_decode(&title, page->title);
        json_add_member(line, "title", buf_str(&title));
        buf_release(&title);
    }
    buf_add(line, S("}\n"));
    return listing_add(&package->pages, buf_str(line), error);
}

static bool add_page(void *context, const struct newest_page *page, struct error *error)
{
    struct package *package = context;
    if (!page->revisit_date.len)
        return list_page(package, page, page->date, error);
    return list_page(package, page, page->revisit_date, error) &&
           recorder_add_revisit(package->recorder, page->url, page->date, page->payload_digest,
                                page->revisit_date, &package->revisits, error);
}

static bool index_record(void *context, const struct scanned_record *record, struct error *error)
{
    struct package *package = context;
    if (!str_is_one_of(record->type, "response resource revisit"))
        return true;
    package->line.len = 0;
    cdxj_add_line(&package->line, record, package->warc_name);
    return sorter_add(package->index_lines, buf_str(&package->line), error) &&
           (str_eq(record->type, S("revisit")) || record->method.len ||
            newest_pages_add(package->newest_pages, record, package->warc_name, error));
}

static bool write_index(struct package *package, struct error *error)
{
    for (str line; sorter_next(package->index_lines, &line, error);) {
        if (!line.ptr)
            return true;
        if (!listing_add(&package->index, line, error))
            break;
    }
    return false;
}

/* --- The package. --- */

static bool add_warc(struct package *package, const char *name, const char *path, struct error *error)
{
    EVP_MD_CTX *digest = digest_new(package->sha256);
    package->warc_name = name;
    bool ok = warc_scan(path, digest, index_record, package, error) &&
              add_resource(package, arena_printf(&package->arena, "archive/%s", name), path, digest, error);
    EVP_MD_CTX_free(digest);
    return ok;
}

static bool add_warcs(struct package *package, const warc_file_list *files, struct error *error)
{
    VEC_EACH (file, files)
        if (!add_warc(package, file->name, file->path, error))
            return false;
    return true;
}

/* The revisits are made anew for each package, so that they do not pile up in warc/. */
static bool add_pages(struct package *package, struct error *error)
{
    const char *scratch_dir = package->dirs->scratch_dir;
    struct body *revisits = &package->revisits;
    package->recorder = recorder_new(package->sha256, scratch_dir);
    bool ok = newest_pages_visit(package->newest_pages, add_page, package, error);
    recorder_free(package->recorder);
    return ok && (!revisits->size || (body_spill(revisits, scratch_dir, error) &&
                                      add_warc(package, REVISITS_NAME, revisits->path, error)));
}

/* Takes `json`, and leaves its text in `*text`. */
static bool add_json(struct package *package, const char *name, json_t *json, str *text, struct error *error)
{
    char *dump = mem_checked(json_dumps(json, JSON_INDENT(2)));
    *text = arena_str(&package->arena, str_of(dump));
    free(dump);
    json_decref(json);
    return add_to_zip(package, name, zip_source_buffer(package->zip, text->ptr, text->len, 0), error);
}

static bool add_manifest(struct package *package, const struct run_info *info, struct error *error)
{
    struct buf *scratch = &package->line;
    const char *start = info->start_count ? info->starts[0].url.href.ptr : NULL;
    scratch->len = 0;
    time_add_rfc3339(scratch, info->started_at);
    json_t *manifest =
        json_pack("{s:s, s:s, s:s*, s:s*, s:s, s:s, s:O}", "profile", "data-package", "wacz_version", "1.1.1",
                  "title", start, "mainPageUrl", start, "created", buf_cstr(scratch), "software",
                  "hallpass " HALLPASS_VERSION, "resources", package->resources);
    str text;
    if (!add_json(package, "datapackage.json", manifest, &text, error))
        return false;
    scratch->len = 0;
    digest_hex(scratch, package->sha256, text);
    json_t *digest =
        json_pack("{s:s, s:s+}", "path", "datapackage.json", "hash", "sha256:", buf_cstr(scratch));
    return add_json(package, "datapackage-digest.json", digest, &text, error);
}

static bool open_zip(struct package *package, struct error *error)
{
    int code = 0;
    package->zip = zip_open(package->draft, ZIP_CREATE | ZIP_TRUNCATE, &code);
    if (package->zip)
        return true;
    zip_error_t cause;
    zip_error_init_with_code(&cause, code);
    fail_in_zip(package, &cause, error);
    zip_error_fini(&cause);
    return false;
}

static bool publish_zip(struct package *package, struct error *error)
{
    if (zip_close(package->zip) != 0)
        return fail_in_zip(package, zip_get_error(package->zip), error);
    package->zip = NULL;
    return file_publish(package->draft, arena_printf(&package->arena, "%s/crawl.wacz", package->dirs->dir),
                        error);
}

static bool pack(struct package *package, const warc_file_list *files, const struct run_info *info,
                 struct error *error)
{
    str pages_head = S("{\"format\":\"json-pages-1.0\",\"id\":\"pages\",\"title\":\"All Pages\"}\n");
    return open_zip(package, error) && listing_open(package, &package->index, "wacz-index", error) &&
           listing_open(package, &package->pages, "wacz-pages", error) &&
           listing_add(&package->pages, pages_head, error) && add_warcs(package, files, error) &&
           add_pages(package, error) && write_index(package, error) &&
           listing_pack(package, &package->index, WACZ_INDEX_NAME, error) &&
           listing_pack(package, &package->pages, "pages/pages.jsonl", error) &&
           add_manifest(package, info, error) && publish_zip(package, error);
}

static bool finish(void *self, const struct run_info *info, struct error *error)
{
    const struct output_dirs *dirs = self;
    struct package package = {dirs, .resources = json_array(), .sha256 = digest_find("SHA256", error)};
    package.draft = arena_printf(&package.arena, "%s/crawl.wacz", dirs->scratch_dir);
    package.index_lines = sorter_new(arena_printf(&package.arena, "%s.sort", package.draft), SORTING_MEMORY);
    package.newest_pages =
        newest_pages_new(arena_printf(&package.arena, "%s.pages", package.draft), SORTING_MEMORY);
    warc_file_list files = {0};
    bool ok = package.sha256 && warc_files_list(dirs, &package.arena, &files, error) &&
              (wacz_is_up_to_date(dirs, &files) || (wacz_recover_files(dirs, &package.arena, &files, error) &&
                                                    pack(&package, &files, info, error)));
    zip_discard(package.zip);
    listing_release(&package.index);
    listing_release(&package.pages);
    body_release(&package.revisits);
    newest_pages_free(package.newest_pages);
    sorter_free(package.index_lines);
    json_decref(package.resources);
    EVP_MD_free(package.sha256);
    buf_release(&package.line);
    arena_release(&package.arena);
    return ok;
}

/* It keeps nothing of its own. */
static void *open_wacz(const struct output_dirs *dirs, struct sink_checkpoint *checkpoint,
                       struct error *error)
{
    (void)checkpoint, (void)error;
    return (void *)dirs;
}

const struct sink_type wacz_sink = {
    .format = FORMAT_WACZ,
    .open = open_wacz,
    .finish = finish,
};
