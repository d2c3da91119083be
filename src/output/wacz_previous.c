#include "output/wacz_previous.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <zip.h>

enum {
    PIECE_SIZE = 256 * 1024
};

static bool is_warc_name(str name)
{
    return str_starts(name, S("hallpass-")) && str_ends(name, S(".warc.gz")) &&
           str_find_char(name, '/') == STR_NONE;
}

bool warc_files_list(const struct output_dirs *dirs, struct arena *arena, warc_file_list *files,
                     struct error *error)
{
    const char *folder = arena_printf(arena, "%s/warc", dirs->dir);
    struct dirent **found = NULL;
    int count = scandir(folder, &found, NULL, NULL);
    if (count < 0)
        return errno == ENOENT || fail_errno(error, "cannot read %s", folder);
    for (int i = 0; i < count; i++) {
        const char *name = found[i]->d_name;
        if (is_warc_name(str_of(name)))
            VEC_PUSH_IN(arena, files,
                        (struct warc_file){arena_cstr(arena, str_of(name)),
                                           arena_printf(arena, "%s/%s", folder, name)});
        free(found[i]);
    }
    free(found);
    return true;
}

/* NULL if there is none that can be read. */
static zip_t *open_package(const struct output_dirs *dirs)
{
    struct buf path = {0};
    buf_printf(&path, "%s/crawl.wacz", dirs->dir);
    zip_t *zip = zip_open(buf_cstr(&path), ZIP_RDONLY, NULL);
    buf_release(&path);
    return zip;
}

static bool holds(zip_t *zip, const struct warc_file *file)
{
    struct buf name = {0};
    zip_stat_t packed;
    struct stat status;
    buf_printf(&name, "archive/%s", file->name);
    bool is_held = zip_stat(zip, buf_cstr(&name), 0, &packed) == 0 && stat(file->path, &status) == 0 &&
                   packed.size == (uint64_t)status.st_size;
    buf_release(&name);
    return is_held;
}

bool wacz_is_up_to_date(const struct output_dirs *dirs, const warc_file_list *files)
{
    zip_t *zip = open_package(dirs);
    bool is_up_to_date = zip && zip_name_locate(zip, WACZ_INDEX_NAME, 0) >= 0;
    VEC_EACH (file, files)
        is_up_to_date = is_up_to_date && holds(zip, file);
    zip_discard(zip);
    return is_up_to_date;
}

static bool fail_to_unpack(const struct output_dirs *dirs, const char *cause, struct error *error)
{
    return fail_with(error, FAULT_LOCAL,
                     "%s/crawl.wacz is damaged (%s); restore it or warc/, or move it away", dirs->dir, cause);
}

static bool copy_member(const struct output_dirs *dirs, zip_file_t *member, struct outfile *copy,
                        struct error *error)
{
    zip_int64_t count;
    while ((count = zip_fread(member, buf_reserve(&copy->pending, PIECE_SIZE), PIECE_SIZE)) > 0) {
        copy->pending.len += (size_t)count;
        if (!outfile_flush(copy, error))
            return false;
    }
    return count == 0 || fail_to_unpack(dirs, zip_file_strerror(member), error);
}

static bool unpack(const struct output_dirs *dirs, zip_t *zip, zip_uint64_t index, const char *path,
                   struct error *error)
{
    zip_file_t *member = zip_fopen_index(zip, index, 0);
    if (!member)
        return fail_to_unpack(dirs, zip_strerror(zip), error);
    struct outfile copy = {0};
    bool ok = outfile_open(&copy, path, 0, error) && copy_member(dirs, member, &copy, error);
    outfile_release(&copy);
    zip_fclose(member);
    return ok;
}

static bool is_listed(const warc_file_list *files, str name)
{
    VEC_EACH (file, files)
        if (str_eq(str_of(file->name), name))
            return true;
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct warc_file *)a)->name, ((const struct warc_file *)b)->name);
}

bool wacz_recover_files(const struct output_dirs *dirs, struct arena *arena, warc_file_list *files,
                        struct error *error)
{
    zip_t *zip = open_package(dirs);
    bool ok = true;
    for (zip_int64_t i = 0; ok && zip && i < zip_get_num_entries(zip, 0); i++) {
        str name = str_of(zip_get_name(zip, i, 0));
        if (!str_take(&name, S("archive/")) || !is_warc_name(name) || is_listed(files, name))
            continue;
        struct warc_file file = {arena_cstr(arena, name),
                                 arena_printf(arena, "%s/%s", dirs->scratch_dir, name.ptr)};
        VEC_PUSH_IN(arena, files, file);
        ok = unpack(dirs, zip, i, file.path, error);
    }
    zip_discard(zip);
    if (files->count)
        qsort(files->items, files->count, sizeof *files->items, compare_names);
    return ok;
}
