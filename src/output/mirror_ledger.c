/* A list has a line for each name. Every crawl has its own, since appends from several hosts may overlap. */
#include "output/mirror_ledger.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define LIST_PREFIX ".hallpass-files-"

bool mirror_ledger_init(struct mirror_ledger *ledger, const struct output_dirs *dirs, uint64_t owner,
                        struct error *error)
{
    *ledger = (struct mirror_ledger){.fd = -1, .mutex = PTHREAD_MUTEX_INITIALIZER};
    if (!dirs->options.settings->mirror_dir)
        return true;
    ledger->dirs = dirs;
    buf_printf(&ledger->path, "%s/" LIST_PREFIX "%016" PRIx64, dirs->mirror_dir, owner);
    ledger->fd = open(buf_cstr(&ledger->path), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return ledger->fd >= 0 || fail_errno(error, "cannot create %s", ledger->path.data);
}

void mirror_ledger_release(struct mirror_ledger *ledger)
{
    if (ledger->dirs && ledger->fd >= 0)
        close(ledger->fd);
    buf_release(&ledger->path);
    map_release(&ledger->offsets);
    map_release(&ledger->names);
}

/* A last line without its end is still being written, and is read the next time. */
static void read_new_names(struct mirror_ledger *ledger, const char *path)
{
    struct map_slot *slot = map_put(&ledger->offsets, str_of(path));
    if (!slot->value)
        slot->value = ARENA_NEW(&ledger->offsets.keys, off_t);
    off_t *offset = slot->value;
    FILE *list = fopen(path, "re");
    if (!list)
        return;
    char *line = NULL;
    size_t capacity = 0;
    fseeko(list, *offset, SEEK_SET);
    for (ssize_t length; (length = getline(&line, &capacity, list)) > 0 && line[length - 1] == '\n';) {
        uint64_t key = hash64((str){line, (size_t)length - 1}, 0);
        map_put(&ledger->names, BYTES_OF(key))->value = ledger;
        *offset += length;
    }
    free(line);
    fclose(list);
}

static void read_lists(struct mirror_ledger *ledger)
{
    DIR *folder = opendir(ledger->dirs->mirror_dir);
    if (!folder)
        return;
    struct buf path = {0};
    for (const struct dirent *file; (file = readdir(folder));) {
        if (!str_starts(str_of(file->d_name), S(LIST_PREFIX)))
            continue;
        path.len = 0;
        buf_printf(&path, "%s/%s", ledger->dirs->mirror_dir, file->d_name);
        read_new_names(ledger, buf_cstr(&path));
    }
    buf_release(&path);
    closedir(folder);
}

static bool is_listed(struct mirror_ledger *ledger, str name)
{
    uint64_t key = hash64(name, 0);
    pthread_mutex_lock(&ledger->mutex);
    if (!map_get(&ledger->names, BYTES_OF(key)))
        read_lists(ledger);
    bool is_there = map_get(&ledger->names, BYTES_OF(key));
    pthread_mutex_unlock(&ledger->mutex);
    return is_there;
}

/* The line begins with a line break too, as a power cut may have left half of one. */
static bool add_name(const struct mirror_ledger *ledger, str name, struct error *error)
{
    struct buf line = {0};
    buf_printf(&line, "\n%.*s\n", STR_ARG(name));
    bool ok = file_write_fd(ledger->fd, ledger->path.data, buf_str(&line), error);
    syncer_note(ledger->dirs->syncer, ledger->path.data, S(""));
    buf_release(&line);
    return ok;
}

bool mirror_ledger_claim(struct mirror_ledger *ledger, str name, struct error *error)
{
    if (!ledger->dirs)
        return true;
    struct buf path = {0};
    struct stat status;
    buf_printf(&path, "%s/%.*s", ledger->dirs->mirror_dir, STR_ARG(name));
    bool exists = lstat(buf_cstr(&path), &status) == 0;
    bool ok = true;
    if (!exists || ledger->dirs->options.settings->accept_changes)
        ok = add_name(ledger, name, error);
    else if (!is_listed(ledger, name))
        ok = fail_with(
            error, FAULT_USAGE,
            "the crawl would replace %s, which hallpass did not write; move it away, choose another "
            "--mirror-dir, or give --accept-changes to replace it",
            path.data);
    buf_release(&path);
    return ok;
}
