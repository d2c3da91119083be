#include "crawl/cluster/holders.h"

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
    struct holders *holders;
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
    while (search->holders->by_number.count <= worker->number)
        VEC_PUSH(&search->holders->by_number, KIN_UNKNOWN);
    search->holders->by_number.items[worker->number] = (uint8_t)kinship;
}

bool holders_survey(struct holders *holders, struct frontier *frontier,
                    const struct output_settings *settings, struct error *error)
{
    struct holder_search search = {.settings = settings, .holders = holders};
    bool ok = frontier_list_workers(frontier, meet_worker, &search, error);
    /* The files of the departed go to one worker only. */
    VEC_EACH (kinship, &holders->by_number)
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

bool holders_sign_mirror(struct frontier *frontier, const struct output_settings *settings,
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

void holders_release(struct holders *holders)
{
    VEC_RELEASE(&holders->by_number);
}

static enum kinship kinship_of(const struct holders *holders, const struct entry *entry)
{
    uint32_t holder = entry->copy.holder;
    return holder < holders->by_number.count ? holders->by_number.items[holder] : KIN_UNKNOWN;
}

bool holders_tend(const struct holders *holders, const struct entry *entry)
{
    return !entry->copy.holder || kinship_of(holders, entry) == KIN_DEPARTED;
}

/* Only a holder that has stored the page in this run is sure to have its file. */
bool holders_have_replaced(const struct holders *holders, const struct entry *entry)
{
    return kinship_of(holders, entry) == KIN_APART && entry->state == STATE_STORED &&
           (entry->copy.formats & FORMAT_MIRROR);
}
