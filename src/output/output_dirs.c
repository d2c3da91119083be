#include "output/output_dirs.h"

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

bool output_dirs_init(struct output_dirs *output_dirs, const struct output_options *options,
                      struct error *error)
{
    const struct output_settings *settings = options->settings;
    struct arena *arena = &output_dirs->arena;
    *output_dirs = (struct output_dirs){.options = *options};
    output_dirs->options.spool = arena_cstr(arena, str_of(options->spool));
    output_dirs->options.naming.first_origin = arena_str(arena, options->naming.first_origin);
    output_dirs->dir = real_path(arena, settings->dir);
    output_dirs->state_dir = arena_printf(arena, "%s/.hallpass", output_dirs->dir);
    output_dirs->scratch_dir = arena_printf(arena, "%s/scratch", output_dirs->state_dir);
    output_dirs->mirror_dir =
        settings->mirror_dir ? settings->mirror_dir : arena_printf(arena, "%s/mirror", output_dirs->dir);
    if (settings->formats & FORMAT_MIRROR && !file_make_folder(output_dirs->mirror_dir, 0777, error))
        return false;
    if (settings->mirror_dir)
        output_dirs->mirror_dir = real_path(arena, settings->mirror_dir);
    output_dirs->mirror_prefix = output_mirror_prefix(arena, settings);
    file_remove_tree(output_dirs->scratch_dir);
    return file_make_folder(output_dirs->scratch_dir, 0777, error);
}

void output_dirs_release(struct output_dirs *output_dirs)
{
    file_remove_tree(output_dirs->scratch_dir);
    arena_release(&output_dirs->arena);
}

bool output_dirs_open_draft(const struct output_dirs *output_dirs, const char *name, struct outfile *draft,
                            struct error *error)
{
    struct buf path = {0};
    buf_printf(&path, "%s/%s", output_dirs->scratch_dir, name);
    outfile_release(draft);
    bool ok = outfile_open(draft, buf_cstr(&path), 0, error);
    buf_release(&path);
    return ok;
}

bool output_dirs_publish(const struct output_dirs *output_dirs, struct outfile *draft, struct error *error)
{
    struct buf path = {0};
    buf_printf(&path, "%s%s", output_dirs->dir, draft->path + strlen(output_dirs->scratch_dir));
    bool ok = outfile_publish(draft, buf_cstr(&path), error);
    buf_release(&path);
    return ok;
}

void output_dirs_add_path(const struct output_dirs *output_dirs, const struct entry *entry, struct buf *out)
{
    buf_add(out, str_of(output_dirs->mirror_prefix));
    output_file_name(&output_dirs->options.naming, &entry->url, entry->version.suffix, out);
}
