#include "output/warc_restore.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "base/file.h"
#include "base/log.h"

enum {
    PIECE_SIZE = 128 << 10,
    MAX_NOTE_SIZE = 64 << 20,
};

static bool is_own_name(str name)
{
    return str_starts(name, S("hallpass-")) && str_ends(name, S(".warc.gz")) &&
           str_find_char(name, '/') == STR_NONE;
}

static const char *warc_path(const struct output_dirs *dirs, struct arena *arena, str name)
{
    return arena_printf(arena, "%s/warc/%.*s", dirs->dir, STR_ARG(name));
}

static const char *note_path(const struct output_dirs *dirs, struct arena *arena)
{
    return arena_printf(arena, "%s/warc-files", dirs->state_dir);
}

static void list_files(const struct output_dirs *dirs, struct arena *arena, struct buf *lines)
{
    DIR *folder = opendir(warc_path(dirs, arena, S("")));
    for (const struct dirent *file; folder && (file = readdir(folder));)
        if (is_own_name(str_of(file->d_name)))
            buf_printf(lines, "%s\n", file->d_name);
    if (folder)
        closedir(folder);
}

/* libzip checks the CRC. A member that is damaged stays missing. */
static bool unpack(const struct output_dirs *dirs, zip_t *zip, zip_uint64_t index, const char *path,
                   struct error *error)
{
    struct outfile draft = {0};
    zip_file_t *member = zip_fopen_index(zip, index, 0);
    zip_int64_t count = -1;
    bool ok = output_dirs_open_draft(dirs, "restored.warc.gz", &draft, error);
    while (ok && member &&
           (count = zip_fread(member, buf_reserve(&draft.pending, PIECE_SIZE), PIECE_SIZE)) > 0) {
        draft.pending.len += (size_t)count;
        ok = outfile_drain(&draft, error);
    }
    if (member)
        zip_fclose(member);
    if (ok && count == 0) {
        log_info("%s was missing, and is restored from crawl.wacz.", path);
        ok = file_make_parents(path, error) && outfile_publish(&draft, path, error);
    }
    outfile_release(&draft);
    return ok;
}

static bool unpack_missing(const struct output_dirs *dirs, struct arena *arena, struct error *error)
{
    zip_t *zip = zip_open(arena_printf(arena, "%s/crawl.wacz", dirs->dir), ZIP_RDONLY, NULL);
    bool ok = true;
    for (zip_int64_t i = 0; ok && zip && i < zip_get_num_entries(zip, 0); i++) {
        zip_stat_t packed;
        struct stat status;
        str name = zip_stat_index(zip, (zip_uint64_t)i, 0, &packed) == 0 ? str_of(packed.name) : S("");
        if (!str_take(&name, S("archive/")) || !is_own_name(name))
            continue;
        const char *path = warc_path(dirs, arena, name);
        if (stat(path, &status) != 0 || (uint64_t)status.st_size < packed.size)
            ok = unpack(dirs, zip, (zip_uint64_t)i, path, error);
    }
    if (zip)
        zip_discard(zip);
    return ok;
}

bool warc_restore(const struct output_dirs *dirs, bool *has_lost, struct error *error)
{
    struct arena arena = {0};
    struct buf expected = {0}, present = {0};
    const char *note = note_path(dirs, &arena);
    bool ok = unpack_missing(dirs, &arena, error) &&
              (access(note, F_OK) != 0 || file_read(note, MAX_NOTE_SIZE, &expected, error));
    list_files(dirs, &arena, &present);
    *has_lost = !present.len;
    for (str rest = buf_str(&expected), name; str_next_line(&rest, &name);)
        *has_lost |= access(warc_path(dirs, &arena, name), F_OK) != 0;
    buf_release(&expected);
    buf_release(&present);
    arena_release(&arena);
    return ok;
}

bool warc_note_files(const struct output_dirs *dirs, struct error *error)
{
    struct arena arena = {0};
    struct buf lines = {0};
    list_files(dirs, &arena, &lines);
    bool ok = file_replace(note_path(dirs, &arena), buf_str(&lines), 0666, error);
    buf_release(&lines);
    arena_release(&arena);
    return ok;
}
