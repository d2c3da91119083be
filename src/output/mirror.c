/* The site as files: opens the mirror's folder, and finds and removes files in it. */
#include "output/mirror.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "output/mirror_private.h"

/* Tells this DIR from the others that share the mirror. */
static uint64_t owner_of(const struct output_dirs *dirs)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return hash64(str_of(dirs->dir), hash64(str_of(host), 0));
}

/*
 * Drafts must be on the mirror's file system. Where the state may not be, they get a hidden folder in the
 * mirror, which no URL can name, and which is this DIR's own among all that share the mirror.
 */
static void choose_drafts(struct mirror *mirror)
{
    const struct output_dirs *dirs = mirror->dirs;
    struct stat state = {0};
    struct stat own = {0};
    if (stat(dirs->state_dir, &state) == 0 && fstat(mirror->folder, &own) == 0 &&
        state.st_dev == own.st_dev && !dirs->options.settings->mirror_dir) {
        buf_printf(&mirror->drafts, "%s/mirror", dirs->scratch_dir);
        return;
    }
    buf_printf(&mirror->drafts, "%s/.hallpass-%016" PRIx64, dirs->mirror_dir, owner_of(dirs));
}

static void close_mirror(void *self)
{
    struct mirror *mirror = self;
    file_remove_tree(mirror->drafts.data);
    buf_release(&mirror->drafts);
    leftovers_release(&mirror->leftovers);
    mirror_ledger_release(&mirror->ledger);
    close(mirror->folder);
    free(mirror);
}

static void *open_mirror(const struct output_dirs *dirs, struct sink_checkpoint *checkpoint,
                         struct error *error)
{
    (void)checkpoint;
    if (!*dirs->mirror_prefix && dirs->options.naming.layout == LAYOUT_SIMPLE) {
        fail_with(error, FAULT_USAGE,
                  "--mirror-dir is the output folder, where the site's index.html would be overwritten; "
                  "choose another folder, or another --layout");
        return NULL;
    }
    int folder = open(dirs->mirror_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        fail_errno(error, "cannot open %s", dirs->mirror_dir);
        return NULL;
    }
    struct mirror *mirror = mem_zeroed(1, sizeof *mirror);
    mirror->dirs = dirs;
    mirror->folder = folder;
    choose_drafts(mirror);
    file_remove_tree(buf_cstr(&mirror->drafts));
    if (leftovers_init(&mirror->leftovers, dirs, error) &&
        mirror_ledger_init(&mirror->ledger, dirs, owner_of(dirs), error))
        return mirror;
    close_mirror(mirror);
    return NULL;
}

static bool visit(void *self, const struct entry *entry, struct error *error)
{
    (void)error;
    leftovers_claim(&((struct mirror *)self)->leftovers, entry);
    return true;
}

static bool finish(void *self, const struct run_info *info, struct error *error)
{
    (void)info;
    return leftovers_remove(&((struct mirror *)self)->leftovers, error);
}

const struct sink_type mirror_sink = {
    .format = FORMAT_MIRROR,
    .open = open_mirror,
    .close = close_mirror,
    .prepare = mirror_prepare,
    .discard = mirror_discard,
    .settle = mirror_settle,
    .visit = visit,
    .finish = finish,
};

/* --- Updates, link fixing and pruning. --- */

static const char *add_path(const struct output_dirs *dirs, const struct entry *entry, struct buf *path)
{
    buf_add(path, str_of(dirs->mirror_dir));
    buf_add_char(path, '/');
    output_file_name(&dirs->options.naming, &entry->url, entry->version.suffix, path);
    return buf_cstr(path);
}

bool mirror_has_file(const struct output_dirs *dirs, const struct entry *entry)
{
    struct buf path = {0};
    bool exists = access(add_path(dirs, entry, &path), F_OK) == 0;
    buf_release(&path);
    return exists;
}

bool mirror_read_file(const struct output_dirs *dirs, const struct entry *entry, struct buf *content,
                      struct error *error)
{
    struct buf path = {0};
    bool ok = file_read(add_path(dirs, entry, &path), UINT32_MAX, content, error);
    buf_release(&path);
    return ok;
}

bool mirror_remove_path(const struct output_dirs *dirs, struct buf *path, struct error *error)
{
    bool ok =
        unlink(buf_cstr(path)) == 0 || errno == ENOENT || fail_errno(error, "cannot remove %s", path->data);
    syncer_note(dirs->syncer, path->data, S(""));
    do
        path->len = str_find_last(buf_str(path), '/');
    while (path->len > strlen(dirs->mirror_dir) && rmdir(buf_cstr(path)) == 0);
    return ok;
}

bool mirror_remove_file(const struct output_dirs *dirs, const struct entry *entry, struct error *error)
{
    struct buf path = {0};
    add_path(dirs, entry, &path);
    bool ok = mirror_remove_path(dirs, &path, error);
    buf_release(&path);
    return ok;
}
