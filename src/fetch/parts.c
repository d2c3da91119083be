/*
 * A note is lines of text: the id of the boot in which the part was last written to, the number of bytes that
 * are synced, the headers, and an empty line.
 */
#include "fetch/parts.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"

#define NOTE_SUFFIX ".note"

enum {
    MAX_NOTE_SIZE = 1 << 20
};

struct part_files {
    const char *bytes, *note;
    bool exists, is_used;
};

struct parts {
    const char *folder;
    struct buf boot_id;
    struct map files; /* by name */
    struct arena arena;
};

struct note {
    struct part part; /* its size is what is synced */
    bool is_of_this_boot;
};

static struct part_files *files_named(struct parts *parts, str name)
{
    struct map_slot *slot = map_put(&parts->files, name);
    if (!slot->value) {
        struct part_files *files = slot->value = ARENA_NEW(&parts->arena, struct part_files);
        files->bytes = arena_printf(&parts->arena, "%s/%.*s", parts->folder, STR_ARG(name));
        files->note = arena_printf(&parts->arena, "%s" NOTE_SUFFIX, files->bytes);
    }
    return slot->value;
}

/* NULL for a key that has never had a part, unless it `adds` one. */
static struct part_files *files_of(struct parts *parts, str key, bool adds)
{
    if (!adds && !parts->files.count)
        return NULL;
    struct hash128 hash = hash128(key, 0);
    char name[2 * sizeof hash + 1];
    snprintf(name, sizeof name, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
    return adds ? files_named(parts, str_of(name)) : map_get(&parts->files, str_of(name));
}

static void remove_files(struct part_files *files)
{
    unlink(files->note);
    unlink(files->bytes);
    files->exists = false;
}

/* --- The folder. --- */

struct parts *parts_open(const char *folder)
{
    struct parts *parts = mem_zeroed(1, sizeof *parts);
    struct error ignored;
    parts->folder = arena_cstr(&parts->arena, str_of(folder));
    file_read("/proc/sys/kernel/random/boot_id", MAX_NOTE_SIZE, &parts->boot_id, &ignored);
    struct dirent **found = NULL;
    int count = scandir(folder, &found, NULL, NULL);
    for (int i = 0; i < count; i++) {
        str rest = str_of(found[i]->d_name);
        str name = str_next(&rest, '.');
        if (name.len)
            files_named(parts, name)->exists = true;
        free(found[i]);
    }
    free(found);
    return parts;
}

void parts_remove_unused(struct parts *parts)
{
    for (struct map_slot *slot = NULL; (slot = map_next(&parts->files, slot));) {
        struct part_files *files = slot->value;
        if (files->exists && !files->is_used)
            remove_files(files);
    }
    rmdir(parts->folder);
}

void parts_free(struct parts *parts)
{
    if (!parts)
        return;
    buf_release(&parts->boot_id);
    map_release(&parts->files);
    arena_release(&parts->arena);
    free(parts);
}

/* --- Notes. --- */

static bool write_note(const struct parts *parts, const struct part_files *files, const struct part *synced)
{
    struct buf text = {0};
    struct error ignored;
    buf_printf(&text, "%.*s\n%" PRIu64 "\n", STR_ARG(str_trim(buf_str(&parts->boot_id))), synced->size);
    VEC_EACH (header, &synced->headers)
        buf_printf(&text, "%.*s:%.*s\n", STR_ARG(header->name), STR_ARG(header->value));
    buf_add_char(&text, '\n');
    int fd = open(files->note, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool ok = fd >= 0 && file_write_fd(fd, files->note, buf_str(&text), &ignored);
    if (fd >= 0)
        close(fd);
    buf_release(&text);
    return ok;
}

static bool read_note(const struct parts *parts, const struct part_files *files, struct arena *arena,
                      struct note *note)
{
    struct buf text = {0};
    struct error ignored;
    bool is_whole =
        file_read(files->note, MAX_NOTE_SIZE, &text, &ignored) && str_ends(buf_str(&text), S("\n\n"));
    str rest = arena_str(arena, buf_str(&text));
    buf_release(&text);
    str boot_id = str_next(&rest, '\n');
    *note =
        (struct note){.is_of_this_boot = boot_id.len && str_eq(boot_id, str_trim(buf_str(&parts->boot_id)))};
    if (!is_whole || !str_to_u64(str_next(&rest, '\n'), &note->part.size))
        return false;
    for (str line; (line = str_next(&rest, '\n')).len;) {
        str name = str_next(&line, ':');
        VEC_PUSH_IN(arena, &note->part.headers, (struct header){name, line});
    }
    return true;
}

static bool note_synced_size(const struct parts *parts, const struct part_files *files, uint64_t size,
                             bool may_grow)
{
    struct arena arena = {0};
    struct note note;
    bool ok = read_note(parts, files, &arena, &note);
    note.part.size = may_grow ? size : MIN(size, note.part.size);
    ok = ok && write_note(parts, files, &note.part);
    arena_release(&arena);
    return ok;
}

/* --- Parts. --- */

bool parts_find(struct parts *parts, str key, struct arena *arena, struct part *part)
{
    struct part_files *files = files_of(parts, key, false);
    struct note note;
    struct stat status;
    if (!files || !files->exists || !read_note(parts, files, arena, &note) ||
        stat(files->bytes, &status) != 0)
        return false;
    /* After a power cut, a file can have the size of bytes that never reached the disk. */
    *part = note.part;
    part->size = note.is_of_this_boot ? (uint64_t)status.st_size : MIN(part->size, (uint64_t)status.st_size);
    return part->size > 0;
}

bool parts_begin(struct parts *parts, str key, const header_list *headers, struct body *body)
{
    struct part_files *files = files_of(parts, key, true);
    struct error ignored;
    remove_files(files);
    if (!file_make_folder(parts->folder, 0700, &ignored) || rename(body->path, files->bytes) != 0)
        return false;
    free(body->path);
    body->path = mem_checked(strdup(files->bytes));
    files->exists = files->is_used = true;
    return write_note(parts, files, &(struct part){.headers = *headers});
}

bool parts_continue(struct parts *parts, str key, uint64_t size, struct body *body)
{
    struct part_files *files = files_of(parts, key, true);
    if (truncate(files->bytes, (off_t)size) != 0 || !note_synced_size(parts, files, size, false))
        return false;
    int fd = open(files->bytes, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd >= 0)
        *body =
            (struct body){.size = size, .path = mem_checked(strdup(files->bytes)), .fd = fd, .is_open = true};
    files->is_used = true;
    return fd >= 0;
}

void parts_keep(struct parts *parts, str key, struct body *body, bool syncs)
{
    if (syncs && fdatasync(body->fd) == 0)
        note_synced_size(parts, files_of(parts, key, true), body->size, true);
    free(body->path);
    body->path = NULL;
    body_release(body);
}

void parts_complete(struct parts *parts, str key)
{
    struct part_files *files = files_of(parts, key, true);
    unlink(files->note);
    files->exists = false;
}

void parts_remove(struct parts *parts, str key)
{
    struct part_files *files = files_of(parts, key, false);
    if (files && files->exists)
        remove_files(files);
}
