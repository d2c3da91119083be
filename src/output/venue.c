#include "output/venue.h"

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

bool venue_init(struct venue *venue, const struct output_options *options, struct error *error)
{
    const struct output_settings *settings = options->settings;
    struct arena *arena = &venue->arena;
    *venue = (struct venue){.options = *options};
    venue->options.spool = arena_cstr(arena, str_of(options->spool));
    venue->options.naming.first_origin = arena_str(arena, options->naming.first_origin);
    venue->dir = real_path(arena, settings->dir);
    venue->state_dir = arena_printf(arena, "%s/.hallpass", venue->dir);
    venue->scratch_dir = arena_printf(arena, "%s/scratch", venue->state_dir);
    venue->mirror_dir =
        settings->mirror_dir ? settings->mirror_dir : arena_printf(arena, "%s/mirror", venue->dir);
    if (settings->formats & FORMAT_MIRROR && !file_make_folder(venue->mirror_dir, 0777, error))
        return false;
    if (settings->mirror_dir)
        venue->mirror_dir = real_path(arena, settings->mirror_dir);
    venue->mirror_prefix = output_mirror_prefix(arena, settings);
    file_remove_tree(venue->scratch_dir);
    return file_make_folder(venue->scratch_dir, 0777, error);
}

void venue_release(struct venue *venue)
{
    file_remove_tree(venue->scratch_dir);
    arena_release(&venue->arena);
}

bool venue_open_draft(const struct venue *venue, const char *name, struct outfile *draft, struct error *error)
{
    struct buf path = {0};
    buf_printf(&path, "%s/%s", venue->scratch_dir, name);
    outfile_release(draft);
    bool ok = outfile_open(draft, buf_cstr(&path), 0, error);
    buf_release(&path);
    return ok;
}

bool venue_publish(const struct venue *venue, struct outfile *draft, struct error *error)
{
    struct buf path = {0};
    buf_printf(&path, "%s%s", venue->dir, draft->path + strlen(venue->scratch_dir));
    bool ok = outfile_publish(draft, buf_cstr(&path), error);
    buf_release(&path);
    return ok;
}

void venue_add_path(const struct venue *venue, const struct entry *entry, struct buf *out)
{
    buf_add(out, str_of(venue->mirror_prefix));
    output_file_name(&venue->options.naming, &entry->url, entry->copy.suffix, out);
}
