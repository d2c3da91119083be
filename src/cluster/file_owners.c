#include "cluster/file_owners.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum kinship {
    KIN_UNKNOWN,
    KIN_APART,    /* it has a mirror of its own */
    KIN_TOGETHER, /* it writes to ours */
    KIN_DEPARTED, /* it wrote to ours, and left before it had tended its files */
};

struct holder_search {
    const struct output_settings *settings;
    struct file_owners *file_owners;
    struct arena arena;
    uint64_t own_number;
    bool has_elder; /* a worker with a lower number is at work on our mirror */
};

static const char *mirror_of(struct holder_search *search, str dir)
{
    return arena_printf(&search->arena, "%.*s/mirror", STR_ARG(dir));
}

static const char *sign_path(struct holder_search *search, uint64_t number)
{
    const struct output_settings *settings = search->settings;
    const char *mirror =
        settings->mirror_dir ? settings->mirror_dir : mirror_of(search, str_of(settings->dir));
    return arena_printf(&search->arena, "%s/.hallpass-worker-%" PRIu64, mirror, number);
}

/* A worker without --mirror-dir leaves no sign, but ours may be in its mirror. */
static bool writes_to_our_mirror(struct holder_search *search, const struct worker_status *worker)
{
    struct stat ours, theirs;
    if (access(sign_path(search, worker->number), F_OK) == 0)
        return true;
    return search->settings->mirror_dir && stat(search->settings->mirror_dir, &ours) == 0 &&
           stat(mirror_of(search, worker->dir), &theirs) == 0 && ours.st_dev == theirs.st_dev &&
           ours.st_ino == theirs.st_ino;
}

static void meet_worker(void *context, const struct worker_status *worker)
{
    struct holder_search *search = context;
    enum kinship kinship = KIN_APART;
    if (worker->is_self) {
        search->own_number = worker->number;
    } else if (writes_to_our_mirror(search, worker)) {
        kinship = worker->is_working || worker->has_finished ? KIN_TOGETHER : KIN_DEPARTED;
        search->has_elder |= !search->own_number && worker->is_working && !worker->has_finished;
    }
    while (search->file_owners->by_number.count <= worker->number)
        VEC_PUSH(&search->file_owners->by_number, KIN_UNKNOWN);
    search->file_owners->by_number.items[worker->number] = (uint8_t)kinship;
}

bool file_owners_survey(struct file_owners *file_owners, struct frontier *frontier,
                        const struct output_settings *settings, struct error *error)
{
    struct holder_search search = {.settings = settings, .file_owners = file_owners};
    bool ok = frontier_list_workers(frontier, meet_worker, &search, error);
    /* The files of the departed go to one worker only. */
    VEC_EACH (kinship, &file_owners->by_number)
        if (*kinship == KIN_DEPARTED && search.has_elder)
            *kinship = KIN_TOGETHER;
    arena_release(&search.arena);
    return ok;
}

static void find_self(void *context, const struct worker_status *worker)
{
    if (worker->is_self)
        ((struct holder_search *)context)->own_number = worker->number;
}

bool file_owners_sign_mirror(struct frontier *frontier, const struct output_settings *settings,
                             struct error *error)
{
    if (!settings->mirror_dir || !(settings->formats & FORMAT_MIRROR))
        return true;
    struct holder_search search = {.settings = settings};
    bool ok = frontier_list_workers(frontier, find_self, &search, error) &&
              file_replace(sign_path(&search, search.own_number), S(""), 0666, error);
    arena_release(&search.arena);
    return ok;
}

void file_owners_release(struct file_owners *file_owners)
{
    VEC_RELEASE(&file_owners->by_number);
}

static enum kinship kinship_of(const struct file_owners *file_owners, const struct entry *entry)
{
    uint32_t file_owner = entry->version.file_owner;
    return file_owner < file_owners->by_number.count ? file_owners->by_number.items[file_owner] : KIN_UNKNOWN;
}

bool file_owners_tend(const struct file_owners *file_owners, const struct entry *entry)
{
    return !entry->version.file_owner || kinship_of(file_owners, entry) == KIN_DEPARTED;
}

/* Only a holder that has stored the page in this run is sure to have its file. */
bool file_owners_have_replaced(const struct file_owners *file_owners, const struct entry *entry)
{
    return kinship_of(file_owners, entry) == KIN_APART && entry->state == STATE_STORED &&
           (entry->version.formats & FORMAT_MIRROR);
}
