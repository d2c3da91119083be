/* The notes are a line with the time at which they began, in nanoseconds, and then a line for each name. */
#include "output/leftovers.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "output/mirror.h"

static uint64_t modified_at(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000 * 1000 * 1000 + (uint64_t)status->st_mtim.tv_nsec;
}

bool leftovers_init(struct leftovers *leftovers, const struct output_dirs *dirs, struct error *error)
{
    struct stat status;
    *leftovers = (struct leftovers){.dirs = dirs};
    const char *path = arena_printf(&leftovers->arena, "%s/new-files", dirs->state_dir);
    leftovers->fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (leftovers->fd >= 0)
        leftovers->path = path;
    if (leftovers->fd < 0 || fstat(leftovers->fd, &status) != 0)
        return fail_errno(error, "cannot create %s", path);
    leftovers->may_exist = status.st_size > 0;
    /* A power cut may have left half a line. */
    const char *start = leftovers->may_exist ? "\n"
                                             : arena_printf(&leftovers->arena, "%llu\n",
                                                            (unsigned long long)modified_at(&status));
    return file_write_fd(leftovers->fd, path, str_of(start), error);
}

void leftovers_release(struct leftovers *leftovers)
{
    if (leftovers->path)
        close(leftovers->fd);
    map_release(&leftovers->claimed);
    arena_release(&leftovers->arena);
}

bool leftovers_note(const struct leftovers *leftovers, struct buf *name, struct error *error)
{
    buf_add_char(name, '\n');
    bool ok = file_write_fd(leftovers->fd, leftovers->path, buf_str(name), error);
    name->len--;
    return ok;
}

void leftovers_claim(struct leftovers *leftovers, const struct entry *entry)
{
    if (!leftovers->may_exist || !(entry->version.formats & FORMAT_MIRROR))
        return;
    struct buf name = {0};
    output_file_name(&leftovers->dirs->options.naming, &entry->url, entry->version.suffix, &name);
    uint64_t key = hash64(buf_str(&name), 0);
    map_put(&leftovers->claimed, BYTES_OF(key))->value = leftovers;
    buf_release(&name);
}

/* A name is noted too where the file was there already, and then it may be another crawl's or the user's. */
static bool remove_if_left(const struct leftovers *leftovers, str name, uint64_t since, struct error *error)
{
    uint64_t key = hash64(name, 0);
    if (map_get(&leftovers->claimed, BYTES_OF(key)) || str_find(name, S("../")) != STR_NONE)
        return true;
    struct buf path = {0};
    struct stat status;
    buf_printf(&path, "%s/%.*s", leftovers->dirs->mirror_dir, STR_ARG(name));
    bool is_left =
        lstat(buf_cstr(&path), &status) == 0 && S_ISREG(status.st_mode) && modified_at(&status) >= since;
    bool ok = !is_left || mirror_remove_path(leftovers->dirs, &path, error);
    buf_release(&path);
    return ok;
}

static bool remove_noted(const struct leftovers *leftovers, struct error *error)
{
    FILE *notes = fopen(leftovers->path, "re");
    if (!notes)
        return fail_errno(error, "cannot open %s", leftovers->path);
    char *line = NULL;
    size_t capacity = 0;
    uint64_t since = 0;
    bool ok = true;
    bool is_sound = getline(&line, &capacity, notes) > 0 && str_to_u64(str_trim(str_of(line)), &since);
    while (ok && is_sound && getline(&line, &capacity, notes) > 0)
        ok = remove_if_left(leftovers, str_trim(str_of(line)), since, error);
    free(line);
    fclose(notes);
    return ok;
}

bool leftovers_remove(struct leftovers *leftovers, struct error *error)
{
    return (!leftovers->may_exist || remove_noted(leftovers, error)) &&
           (unlink(leftovers->path) == 0 || fail_errno(error, "cannot remove %s", leftovers->path));
}
