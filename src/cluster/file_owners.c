#include "cluster/file_owners.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum relation {
    MIRROR_UNKNOWN,
    MIRROR_SEPARATE,  /* it has a mirror of its own */
    MIRROR_SHARED,    /* it writes to ours */
    MIRROR_ABANDONED, /* it wrote to ours, and left before it had finished its files */
};

struct owner_search {
    const struct output_settings *settings;
    struct file_owners *file_owners;
    struct arena arena;
    uint64_t own_number;
    bool has_earlier_worker; /* a worker with a lower number is at work on our mirror */
};

static const char *mirror_of(struct owner_search *search, str dir)
{
    return arena_printf(&search->arena, "%.*s/mirror", STR_ARG(dir));
}

static const char *marker_path(struct owner_search *search, uint64_t number)
{
    const struct output_settings *settings = search->settings;
    const char *mirror =
        settings->mirror_dir ? settings->mirror_dir : mirror_of(search, str_of(settings->dir));
    return arena_printf(&search->arena, "%s/.hallpass-worker-%" PRIu64, mirror, number);
}

/* A worker without --mirror-dir leaves no marker, but ours may be in its mirror. */
static bool writes_to_our_mirror(struct owner_search *search, const struct worker_status *worker)
{
    struct stat ours, theirs;
    if (access(marker_path(search, worker->number), F_OK) == 0)
        return true;
    return search->settings->mirror_dir && stat(search->settings->mirror_dir, &ours) == 0 &&
           stat(mirror_of(search, worker->dir), &theirs) == 0 && ours.st_dev == theirs.st_dev &&
           ours.st_ino == theirs.st_ino;
}

static void classify_worker(void *context, const struct worker_status *worker)
{
    struct owner_search *search = context;
    enum relation relation = MIRROR_SEPARATE;
    if (worker->is_self) {
        search->own_number = worker->number;
    } else if (writes_to_our_mirror(search, worker)) {
        relation = worker->is_working || worker->has_finished ? MIRROR_SHARED : MIRROR_ABANDONED;
        search->has_earlier_worker |= !search->own_number && worker->is_working && !worker->has_finished;
    }
    while (search->file_owners->by_number.count <= worker->number)
        VEC_PUSH(&search->file_owners->by_number, MIRROR_UNKNOWN);
    search->file_owners->by_number.items[worker->number] = (uint8_t)relation;
}

bool file_owners_load(struct file_owners *file_owners, struct frontier *frontier,
                      const struct output_settings *settings, struct error *error)
{
    struct owner_search search = {.settings = settings, .file_owners = file_owners};
    bool ok = frontier_list_workers(frontier, classify_worker, &search, error);
    /* The files of workers that left go to one worker only. */
    VEC_EACH (relation, &file_owners->by_number)
        if (*relation == MIRROR_ABANDONED && search.has_earlier_worker)
            *relation = MIRROR_SHARED;
    arena_release(&search.arena);
    return ok;
}

static void find_self(void *context, const struct worker_status *worker)
{
    if (worker->is_self)
        ((struct owner_search *)context)->own_number = worker->number;
}

bool file_owners_mark_mirror(struct frontier *frontier, const struct output_settings *settings,
                             struct error *error)
{
    if (!settings->mirror_dir || !(settings->formats & FORMAT_MIRROR))
        return true;
    struct owner_search search = {.settings = settings};
    bool ok = frontier_list_workers(frontier, find_self, &search, error) &&
              file_replace(marker_path(&search, search.own_number), S(""), 0666, error);
    arena_release(&search.arena);
    return ok;
}

void file_owners_release(struct file_owners *file_owners)
{
    VEC_RELEASE(&file_owners->by_number);
}

static enum relation relation_of(const struct file_owners *file_owners, const struct entry *entry)
{
    uint32_t file_owner = entry->version.file_owner;
    return file_owner < file_owners->by_number.count ? file_owners->by_number.items[file_owner]
                                                     : MIRROR_UNKNOWN;
}

bool file_owners_is_ours(const struct file_owners *file_owners, const struct entry *entry)
{
    return !entry->version.file_owner || relation_of(file_owners, entry) == MIRROR_ABANDONED;
}

/* Only an owner that has stored the page in this run is sure to have its file. */
bool file_owners_have_replaced(const struct file_owners *file_owners, const struct entry *entry)
{
    return relation_of(file_owners, entry) == MIRROR_SEPARATE && entry->state == STATE_STORED &&
           (entry->version.formats & FORMAT_MIRROR);
}
