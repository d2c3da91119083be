#include "output/syncer.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"

enum {
    MAX_PATHS = 48 /* each costs a wait for the disk */
};

struct syncer {
    struct root {
        const char *path;
        int fd; /* -1 if the first root is on its file system */
    } roots[2];
    pthread_mutex_t lock;
    struct map paths;
    atomic_bool has_too_many;
};

/* syncfs() reports the failed writes since its descriptor was opened. */
static bool open_roots(struct syncer *syncer, struct error *error)
{
    struct root *roots = syncer->roots;
    struct stat status[COUNT_OF(syncer->roots)] = {0};
    for (size_t i = 0; i < COUNT_OF(status); i++) {
        if (stat(roots[i].path, &status[i]) == 0 && i > 0 && status[i].st_dev == status[0].st_dev)
            break;
        roots[i].fd = open(roots[i].path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (roots[i].fd < 0)
            return fail_errno(error, "cannot open %s", roots[i].path);
    }
    return true;
}

struct syncer *syncer_open(const char *dir, const char *mirror_dir, struct error *error)
{
    struct syncer *syncer = mem_alloc(sizeof *syncer);
    *syncer = (struct syncer){.roots = {{dir, -1}, {mirror_dir, -1}}};
    pthread_mutex_init(&syncer->lock, NULL);
    if (open_roots(syncer, error))
        return syncer;
    syncer_close(syncer);
    return NULL;
}

void syncer_close(struct syncer *syncer)
{
    if (!syncer)
        return;
    for (size_t i = 0; i < COUNT_OF(syncer->roots); i++)
        if (syncer->roots[i].fd >= 0)
            close(syncer->roots[i].fd);
    pthread_mutex_destroy(&syncer->lock);
    map_release(&syncer->paths);
    free(syncer);
}

static bool is_inside(str path, const struct root *root)
{
    return str_take(&path, str_of(root->path)) && str_starts(path, S("/"));
}

void syncer_note(struct syncer *syncer, const char *folder, str name)
{
    if (atomic_load(&syncer->has_too_many))
        return;
    struct buf whole = {0};
    buf_printf(&whole, "%s%s%.*s", folder, name.len ? "/" : "", STR_ARG(name));
    str path = buf_str(&whole);
    pthread_mutex_lock(&syncer->lock);
    map_put(&syncer->paths, path);
    while (is_inside(path, &syncer->roots[0]) || is_inside(path, &syncer->roots[1])) {
        path.len = str_find_last(path, '/');
        map_put(&syncer->paths, path);
    }
    atomic_store(&syncer->has_too_many, syncer->paths.count > MAX_PATHS);
    pthread_mutex_unlock(&syncer->lock);
    buf_release(&whole);
}

/* With all files on their way, the first fsync() commits the journal for the others too. */
static void start_writing(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    close(fd);
}

static bool sync_each(const struct map *paths, struct error *error)
{
    for (const struct map_slot *slot = NULL; (slot = map_next(paths, slot));)
        start_writing(slot->key.ptr);
    for (const struct map_slot *slot = NULL; (slot = map_next(paths, slot));)
        if (!file_sync(slot->key) && errno != ENOENT)
            return fail_errno(error, "cannot write %s", slot->key.ptr);
    return true;
}

static bool sync_file_systems(const struct syncer *syncer, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(syncer->roots); i++)
        if (syncer->roots[i].fd >= 0 && syncfs(syncer->roots[i].fd) != 0)
            return fail_errno(error, "cannot write to %s", syncer->roots[i].path);
    return true;
}

bool syncer_sync(struct syncer *syncer, struct error *error)
{
    pthread_mutex_lock(&syncer->lock);
    struct map paths = syncer->paths;
    syncer->paths = (struct map){0};
    bool has_too_many = atomic_exchange(&syncer->has_too_many, false);
    pthread_mutex_unlock(&syncer->lock);
    bool ok = has_too_many ? sync_file_systems(syncer, error) : sync_each(&paths, error);
    map_release(&paths);
    return ok;
}
