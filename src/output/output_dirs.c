#include "output/output_dirs.h"

#include <assert.h>

#include "base/file.h"

/* A folder that does not exist keeps its name. */
static const char *real_path(struct arena *arena, const char *path)
{
    char *real = realpath(path, NULL);
    const char *copy = arena_cstr(arena, str_of(real ? real : path));
    free(real);
    return copy;
}

const char *output_mirror_prefix(struct arena *arena, const struct output_settings *settings)
{
    if (!settings->mirror_dir)
        return "mirror/";
    str prefix = str_of(arena_printf(arena, "%s/", real_path(arena, settings->mirror_dir)));
    str_take(&prefix, str_of(arena_printf(arena, "%s/", real_path(arena, settings->dir))));
    return prefix.ptr;
}

bool output_dirs_init(struct output_dirs *dirs, const struct output_options *options, struct error *error)
{
    const struct output_settings *settings = options->settings;
    struct arena *arena = &dirs->arena;
    *dirs = (struct output_dirs){.options = *options};
    dirs->options.spool = arena_cstr(arena, str_of(options->spool));
    dirs->options.naming.first_origin = arena_str(arena, options->naming.first_origin);
    dirs->dir = real_path(arena, settings->dir);
    dirs->state_dir = arena_printf(arena, "%s/.hallpass", dirs->dir);
    dirs->scratch_dir = arena_printf(arena, "%s/scratch", dirs->state_dir);
    dirs->mirror_dir =
        settings->mirror_dir ? settings->mirror_dir : arena_printf(arena, "%s/mirror", dirs->dir);
    if (settings->formats & FORMAT_MIRROR && !file_make_folder(dirs->mirror_dir, 0777, error))
        return false;
    if (settings->mirror_dir)
        dirs->mirror_dir = real_path(arena, settings->mirror_dir);
    dirs->mirror_prefix = output_mirror_prefix(arena, settings);
    file_remove_tree(dirs->scratch_dir);
    if (!file_make_folder(dirs->scratch_dir, 0777, error))
        return false;
    dirs->syncer =
        syncer_open(dirs->dir, settings->formats & FORMAT_MIRROR ? dirs->mirror_dir : dirs->dir, error);
    return dirs->syncer != NULL;
}

void output_dirs_release(struct output_dirs *dirs)
{
    file_remove_tree(dirs->scratch_dir);
    syncer_close(dirs->syncer);
    arena_release(&dirs->arena);
}

bool output_dirs_open_draft(const struct output_dirs *dirs, const char *name, struct outfile *draft,
                            struct error *error)
{
    struct buf path = {0};
    buf_printf(&path, "%s/%s", dirs->scratch_dir, name);
    outfile_release(draft);
    bool ok = outfile_open(draft, buf_cstr(&path), 0, error);
    buf_release(&path);
    return ok;
}

bool output_dirs_publish(const struct output_dirs *dirs, struct outfile *draft, struct error *error)
{
    assert(str_starts(str_of(draft->path), str_of(dirs->scratch_dir)));
    struct buf path = {0};
    buf_printf(&path, "%s%s", dirs->dir, draft->path + strlen(dirs->scratch_dir));
    bool ok = outfile_publish(draft, buf_cstr(&path), error);
    buf_release(&path);
    return ok;
}

void output_dirs_add_path(const struct output_dirs *dirs, const struct entry *entry, struct buf *out)
{
    buf_add(out, str_of(dirs->mirror_prefix));
    output_file_name(&dirs->options.naming, &entry->url, entry->version.suffix, out);
}
