#include "crawl/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "output/foreign_files.h"

#define SHAPE_NOTE S("mirror")

const char *folder_state_path(struct arena *arena, const char *dir)
{
    return arena_printf(arena, "%s/.hallpass", dir);
}

static const char *lock_path(struct arena *arena, const char *dir)
{
    return arena_printf(arena, "%s/lock", folder_state_path(arena, dir));
}

/* A record lock can be asked about without being taken, so `status` never gets in a crawl's way. */
bool folder_is_in_use(const char *dir)
{
    struct arena arena = {0};
    struct flock lock = {.l_type = F_WRLCK};
    int fd = open(lock_path(&arena, dir), O_RDONLY | O_CLOEXEC);
    bool is_in_use = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (fd >= 0)
        close(fd);
    arena_release(&arena);
    return is_in_use;
}

static bool take_lock(struct folder *folder, const char *dir, struct error *error)
{
    const char *path = lock_path(&folder->arena, dir);
    folder->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock < 0)
        return fail_errno(error, "cannot write to %s", folder->state);
    if (fcntl(folder->lock, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        return true;
    if (errno != EAGAIN && errno != EACCES)
        return fail_errno(error, "cannot lock %s", path);
    return fail_with(
        error, FAULT_LOCAL,
        "%s is in use by another hallpass; wait for that to end, or choose another folder with -o", dir);
}

/* A folder that others share on purpose, such as /tmp, has its sticky bit set. */
static void make_private(const char *dir)
{
    struct stat status;
    if (stat(dir, &status) != 0 || !(status.st_mode & 077))
        return;
    if (status.st_mode & S_ISVTX || chmod(dir, status.st_mode & 07700) != 0)
        log_warning("other users may read %s; -o with a folder of your own keeps the copy private", dir);
}

/* Once only, since a user may then open the copy to a web server or a group. */
static bool guard_folders(struct folder *folder, const struct output_settings *output, struct error *error)
{
    const char *sign = arena_printf(&folder->arena, "%s/private", folder->state);
    if (access(sign, F_OK) == 0)
        return true;
    make_private(output->dir);
    make_private(folder->state);
    if (output->mirror_dir && (output->formats & FORMAT_MIRROR))
        make_private(output->mirror_dir);
    return file_replace(sign, S(""), 0600, error);
}

bool folder_init(struct folder *folder, const struct settings *settings, struct error *error)
{
    const struct output_settings *output = &settings->output;
    mode_t mode = settings->has_credentials ? 0700 : 0777;
    *folder = (struct folder){.lock = -1};
    folder->state = folder_state_path(&folder->arena, output->dir);
    folder->spool = arena_printf(&folder->arena, "%s/spool", folder->state);
    if (!foreign_files_check(output, error) || !file_make_folder(output->dir, mode, error) ||
        !file_make_folder(folder->state, mode, error) || !take_lock(folder, output->dir, error))
        return false;
    if (output->mirror_dir && (output->formats & FORMAT_MIRROR) &&
        !file_make_folder(output->mirror_dir, mode, error))
        return false;
    if (settings->has_credentials && !guard_folders(folder, output, error))
        return false;
    folder->parts = parts_open(arena_printf(&folder->arena, "%s/parts", folder->state));
    file_remove_tree(folder->spool);
    return file_make_folder(folder->spool, 0700, error);
}

void folder_release(struct folder *folder)
{
    if (folder->state && folder->lock >= 0)
        close(folder->lock);
    parts_free(folder->parts);
    arena_release(&folder->arena);
}

bool mirror_shape_read(struct frontier *frontier, struct arena *arena, struct mirror_shape *shape,
                       struct error *error)
{
    struct buf note = {0};
    bool ok = frontier_read_own_metadata(frontier, SHAPE_NOTE, &note, error);
    json_t *saved = json_loadb(buf_str(&note).ptr, note.len, 0, NULL);
    const char *origin = NULL;
    const char *prefix = NULL;
    int layout = 0, no_rewrite = 0, is_rendered = 0;
    *shape = (struct mirror_shape){0};
    if (json_unpack(saved, "{si ss ss sb sb}", "layout", &layout, "first_origin", &origin, "place", &prefix,
                    "no_rewrite", &no_rewrite, "rendered", &is_rendered) == 0) {
        struct buf decoded = {0};
        url_percent_decode(&decoded, str_of(prefix));
        struct naming naming = {(enum layout)layout, arena_str(arena, str_of(origin))};
        *shape = (struct mirror_shape){naming, arena_cstr(arena, buf_str(&decoded)), no_rewrite, is_rendered};
        buf_release(&decoded);
    }
    json_decref(saved);
    buf_release(&note);
    return ok;
}

static bool write_shape(struct frontier *frontier, const struct mirror_shape *shape, struct error *error)
{
    struct buf prefix = {0}; /* a path need not be UTF-8, and JSON must */
    url_percent_encode(&prefix, str_of(shape->prefix), "/ ");
    json_t *saved =
        json_pack("{si ss# ss sb sb}", "layout", shape->naming.layout, "first_origin",
                  shape->naming.first_origin.ptr, (int)shape->naming.first_origin.len, "place",
                  buf_cstr(&prefix), "no_rewrite", shape->no_rewrite, "rendered", shape->is_rendered);
    char *text = mem_checked(json_dumps(saved, JSON_COMPACT));
    /* A reader of a shared job has no DIR, and gets the job's notes for its own. */
    bool ok =
        frontier_write_own_metadata(frontier, SHAPE_NOTE, str_of(text), error) &&
        (!frontier_is_shared(frontier) || frontier_write_metadata(frontier, SHAPE_NOTE, str_of(text), error));
    free(text);
    json_decref(saved);
    buf_release(&prefix);
    return ok;
}

static bool holds_files(const char *path)
{
    DIR *folder = opendir(path);
    const struct dirent *file = folder ? readdir(folder) : NULL;
    while (file && file->d_name[0] == '.')
        file = readdir(folder);
    bool has_file = file;
    if (folder)
        closedir(folder);
    return has_file;
}

/* A mirror that has only moved is no other: each file is looked for before its page is rechecked. If it is
 * still in its old place, the files in the new one are not this crawl's. */
static bool was_left_behind(struct arena *arena, const char *dir, const char *old_prefix, const char *prefix)
{
    return strcmp(old_prefix, prefix) != 0 &&
           holds_files(*old_prefix == '/' ? old_prefix : arena_printf(arena, "%s/%s", dir, old_prefix));
}

bool mirror_shape_adopt(struct frontier *frontier, const struct settings *settings, struct arena *arena,
                        struct mirror_shape *shape, bool *differs, struct error *error)
{
    const struct output_settings *output = &settings->output;
    struct mirror_shape old;
    if (!mirror_shape_read(frontier, arena, &old, error))
        return false;
    *shape = (struct mirror_shape){
        .naming = {output->layout,
                   old.prefix ? old.naming.first_origin : url_origin(&settings->scope.roots.items->url)},
        .no_rewrite = output->no_rewrite,
        .is_rendered = settings->browser.render,
    };
    *differs = false;
    if (!(output->formats & FORMAT_MIRROR))
        return true;
    shape->prefix = output_mirror_prefix(arena, output);
    *differs = old.prefix && (old.naming.layout != shape->naming.layout ||
                              old.no_rewrite != shape->no_rewrite || old.is_rendered != shape->is_rendered ||
                              was_left_behind(arena, output->dir, old.prefix, shape->prefix));
    return write_shape(frontier, shape, error);
}
