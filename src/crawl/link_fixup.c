#include "crawl/link_fixup.h"

#include <malloc.h>

#include "base/log.h"
#include "crawl/copy_links.h"
#include "extract/inlining.h"
#include "model/link_list.h"
#include "model/media.h"
#include "request/network.h"

enum {
    MAX_HOPS = 32,
    /* One batch is synced once. */
    MAX_PATCHES = 2048,
    MAX_BATCH_MEMORY = 16 << 20,
    MAX_SUBJECTS = 128000, /* a page with more is mended in several passes */
    RECENT_SUBJECTS = 1024,
    SUBJECTS_AT_ONCE = 1024,
    HEAVY_LINK_LIST = 64 * 1024, /* bytes; such a page is mended by itself */
};

/* A URL that some link is to open. */
struct subject {
    url_id id;
    struct url url;
};

/* One page to fix. */
struct patch {
    struct fixer *fixer;
    struct job job;
    struct entry entry; /* with its links as they will be */
    size_t link_count;
    struct link_target *targets;
    struct link_target *images; /* of a file that needs inlining: the copy of each link that is an image */
    bool has_wrong_guess;
    struct pending_write *pending_write;
    bool is_applied;
    struct error *failure;
};

struct fixer {
    struct frontier *frontier;
    struct output *output;
    const struct link_targets *link_targets;
    const struct file_owners *file_owners;
    uv_loop_t loop;
    struct pool *pool;
    VEC(struct patch *) patches;
    VEC(struct subject *) subjects;
    struct subject *recent[RECENT_SUBJECTS]; /* by id, since most wrong guesses are the same few */
    struct arena arena;                      /* of this batch */
    struct buf list;
};

void link_targets_add(struct link_targets *link_targets, const struct entry *entry, const struct scope *scope)
{
    while (link_targets->by_id.count <= entry->id)
        VEC_PUSH(&link_targets->by_id, (struct target_row){.target_state = TARGET_LIVE});
    enum target_state target_state =
        entry->redirect ? TARGET_REDIRECT
                        : target_state_of(entry->state, PENDING_NONE, entry->version.formats);
    bool is_action =
        target_state != TARGET_MIRRORED &&
        (entry_was_found_to_act(entry) || scope_is_action(scope, &entry->url, entry->discovery.role));
    link_targets->by_id.items[entry->id] =
        (struct target_row){target_state & 3, is_action, entry->version.suffix};
    if (target_state == TARGET_REDIRECT)
        VEC_PUSH(&link_targets->redirects, (struct redirect_row){entry->id, entry->redirect});
}

void link_targets_release(struct link_targets *link_targets)
{
    VEC_RELEASE(&link_targets->by_id);
    VEC_RELEASE(&link_targets->redirects);
}

static int compare_redirect(const void *id, const void *row)
{
    url_id sought = *(const url_id *)id;
    url_id from = ((const struct redirect_row *)row)->from;
    return (sought > from) - (sought < from);
}

/* A link keeps its notice, since only its own page could show what its label said. */
static struct destination destination_of(const struct link_targets *link_targets,
                                         const struct link_item *item)
{
    uint8_t notice = item->written.notice;
    url_id id = notice == NOTICE_FORM ? 0 : item->id;
    for (unsigned hops = 0; id && id < link_targets->by_id.count && hops < MAX_HOPS; hops++) {
        struct target_row row = link_targets->by_id.items[id];
        if (row.is_action)
            notice = NOTICE_ACTION;
        if (row.target_state != TARGET_REDIRECT)
            return (struct destination){row.target_state == TARGET_MIRRORED ? id : 0, row.suffix, notice};
        const struct redirect_row *redirect =
            bsearch(&id, link_targets->redirects.items, link_targets->redirects.count, sizeof *redirect,
                    compare_redirect);
        id = redirect->to;
    }
    return (struct destination){.notice = notice};
}

static bool has_wrong_guess(const struct link_targets *link_targets, str links)
{
    for (struct link_item item; link_list_next(&links, &item);)
        if (!destination_eq(item.written, destination_of(link_targets, &item)))
            return true;
    return false;
}

struct image_reader {
    const struct patch *patch;
    struct arena *arena;
    struct map files; /* by URL */
};

static struct inlined_file read_image(void *context, size_t index)
{
    struct image_reader *reader = context;
    const struct link_target *image = &reader->patch->images[index];
    if (!image->url)
        return (struct inlined_file){0};
    struct map_slot *slot = map_put(&reader->files, image->url->href);
    if (!slot->value) {
        struct inlined_file *file = slot->value = ARENA_NEW(reader->arena, struct inlined_file);
        struct entry entry = {.url = *image->url, .version.suffix = image->suffix};
        struct buf content = {0};
        struct error missing;
        if (reader->arena->size < MAX_BATCH_MEMORY &&
            output_read_file(reader->patch->fixer->output, &entry, &content, &missing) &&
            content.len <= MAX_INLINED_FILE_SIZE)
            *file = (struct inlined_file){arena_str(reader->arena, buf_str(&content)),
                                          media_type_of_file(image->url, image->suffix)};
        buf_release(&content);
    }
    return *(struct inlined_file *)slot->value;
}

static str with_images(const struct patch *patch, str content, struct document *document, struct arena *arena)
{
    struct image_reader reader = {.patch = patch, .arena = arena};
    struct buf inlined = {0};
    inlining_apply(&inlined, content, document, read_image, &reader);
    map_release(&reader.files);
    return arena_take_buf(arena, &inlined);
}

static bool correct_file(struct patch *patch, str stored, struct arena *arena, struct error *error)
{
    const struct entry *entry = &patch->entry;
    struct document document;
    str content = copy_find_links(entry, stored, arena, &document);
    if (document.links.count != patch->link_count) {
        log_verbose("The copy of %s has been edited, so its links are left as they are.",
                    entry->url.href.ptr);
        return true;
    }
    if (patch->images)
        content = with_images(patch, content, &document, arena);
    if (!patch->has_wrong_guess && str_eq(content, stored))
        return true;
    patch->is_applied = true;
    return output_prepare_link_fix(patch->fixer->output, entry, content, &document, patch->targets,
                                   &patch->pending_write, error);
}

static void apply_patch(struct job *job)
{
    struct patch *patch = CONTAINER_OF(job, struct patch, job);
    struct output *output = patch->fixer->output;
    struct buf content = {0};
    struct arena arena = {0};
    struct error error;
    /* The file may have been removed by the user. */
    if (output_has_file(output, &patch->entry) &&
        !(output_read_file(output, &patch->entry, &content, &error) &&
          correct_file(patch, buf_str(&content), &arena, &error)))
        patch->failure = error_copy(&error);
    arena_release(&arena);
    buf_release(&content);
}

static void patch_applied(struct job *job)
{
    (void)job;
}

static bool find_some_subjects(struct fixer *fixer, struct subject **subjects, size_t count,
                               struct error *error)
{
    struct arena arena = {0};
    url_id *ids = arena_alloc(&arena, count * sizeof *ids);
    struct entry *entries = arena_alloc(&arena, count * sizeof *entries);
    for (size_t i = 0; i < count; i++)
        ids[i] = subjects[i]->id;
    bool ok = frontier_get(fixer->frontier, ids, count, &arena, entries, error);
    for (size_t i = 0; ok && i < count; i++)
        subjects[i]->url = url_copy(&fixer->arena, &entries[i].url);
    arena_release(&arena);
    return ok;
}

static bool find_subjects(struct fixer *fixer, struct error *error)
{
    size_t count = fixer->subjects.count;
    for (size_t start = 0; start < count; start += SUBJECTS_AT_ONCE)
        if (!find_some_subjects(fixer, fixer->subjects.items + start, MIN(count - start, SUBJECTS_AT_ONCE),
                                error))
            return false;
    return true;
}

static bool commit_patches(struct fixer *fixer, struct error *error)
{
    VEC(struct pending_write *) pending_writes = {0};
    VEC(const struct entry *) entries = {0};
    bool ok = true;
    VEC_EACH (each, &fixer->patches) {
        struct patch *patch = *each;
        if (patch->failure)
            *error = *patch->failure;
        ok &= !patch->failure;
        free(patch->failure);
        VEC_PUSH_IN(&fixer->arena, &pending_writes, patch->pending_write);
        if (patch->is_applied)
            VEC_PUSH_IN(&fixer->arena, &entries, &patch->entry);
    }
    struct buf checkpoint = {0}; /* fixing links appends to nothing */
    ok &= output_commit(fixer->output, pending_writes.items, pending_writes.count, &checkpoint, error);
    buf_release(&checkpoint);
    return ok && frontier_amend(fixer->frontier, entries.items, entries.count, error) &&
           frontier_commit(fixer->frontier, error);
}

static bool fix_batch(struct fixer *fixer, struct error *error)
{
    bool ok = !fixer->patches.count || find_subjects(fixer, error);
    if (ok && fixer->patches.count) {
        VEC_EACH (patch, &fixer->patches)
            pool_submit(fixer->pool, &(*patch)->job, apply_patch, patch_applied);
        uv_run(&fixer->loop, UV_RUN_DEFAULT);
        ok = commit_patches(fixer, error);
        malloc_trim(0); /* what one thread has freed is of no use to the next */
    }
    fixer->patches.count = fixer->subjects.count = 0;
    memset(fixer->recent, 0, sizeof fixer->recent);
    arena_release(&fixer->arena);
    return ok;
}

/* It is filled in when the batch is mended. */
static const struct url *url_to_come(struct fixer *fixer, url_id id)
{
    struct subject **recent = &fixer->recent[id % RECENT_SUBJECTS];
    if (!*recent || (*recent)->id != id) {
        *recent = ARENA_NEW(&fixer->arena, struct subject);
        (*recent)->id = id;
        VEC_PUSH(&fixer->subjects, *recent);
    }
    return &(*recent)->url;
}

static struct patch *plan_patch(struct fixer *fixer, const struct entry *entry)
{
    struct patch *patch = ARENA_NEW(&fixer->arena, struct patch);
    struct link_item item;
    patch->fixer = fixer;
    patch->entry = entry_copy(&fixer->arena, entry);
    patch->link_count = link_list_count(entry->links);
    patch->targets = arena_zeroed(&fixer->arena, patch->link_count, sizeof *patch->targets);
    if (entry->version.needs_inlining)
        patch->images = arena_zeroed(&fixer->arena, patch->link_count, sizeof *patch->images);
    fixer->list.len = 0;
    struct link_target *target = patch->targets;
    for (str rest = entry->links; link_list_next(&rest, &item); target++) {
        struct destination right = destination_of(fixer->link_targets, &item);
        if (!destination_eq(item.written, right) && fixer->subjects.count < MAX_SUBJECTS) {
            *target = (struct link_target){url_to_come(fixer, right.id ? right.id : item.id), right.id != 0,
                                           right.suffix, right.notice};
            item.written = right;
            patch->has_wrong_guess = true;
        }
        if (patch->images && item.role == ROLE_IMAGE && right.id && destination_eq(item.written, right))
            patch->images[target - patch->targets] =
                (struct link_target){.url = url_to_come(fixer, right.id), .suffix = right.suffix};
        link_list_add(&fixer->list, &item);
    }
    patch->entry.links = arena_str(&fixer->arena, buf_str(&fixer->list));
    return patch;
}

static bool fix_alone(struct fixer *fixer, const struct entry *entry, struct error *error)
{
    struct entry rest = *entry;
    struct buf links = {0};
    bool ok = fix_batch(fixer, error);
    for (bool is_first = true; ok && (is_first || has_wrong_guess(fixer->link_targets, rest.links));
         is_first = false) {
        VEC_PUSH(&fixer->patches, plan_patch(fixer, &rest));
        links.len = 0;
        buf_add(&links, buf_str(&fixer->list));
        rest.links = buf_str(&links);
        ok = fix_batch(fixer, error);
    }
    buf_release(&links);
    return ok;
}

static bool consider(void *context, const struct entry *entry, struct error *error)
{
    struct fixer *fixer = context;
    if (!file_owners_is_ours(fixer->file_owners, entry) ||
        !(entry->version.needs_inlining || has_wrong_guess(fixer->link_targets, entry->links)) ||
        !copy_holds_links(entry))
        return true;
    if (entry->version.size > BODY_MEMORY_LIMIT || entry->links.len > HEAVY_LINK_LIST)
        return fix_alone(fixer, entry, error);
    VEC_PUSH(&fixer->patches, plan_patch(fixer, entry));
    bool has_room = fixer->patches.count < MAX_PATCHES && fixer->arena.size < MAX_BATCH_MEMORY &&
                    fixer->subjects.count + HEAVY_LINK_LIST < MAX_SUBJECTS;
    return has_room || fix_batch(fixer, error);
}

bool fix_mirror_links(struct frontier *frontier, struct output *output,
                      const struct link_targets *link_targets, const struct file_owners *file_owners,
                      struct error *error)
{
    struct fixer fixer = {
        .frontier = frontier, .output = output, .link_targets = link_targets, .file_owners = file_owners};
    if (!pool_init_loop(&fixer.loop, error))
        return false;
    fixer.pool = pool_new(&fixer.loop, network_worker_count());
    bool ok = frontier_scan(frontier, true, consider, &fixer, error) && fix_batch(&fixer, error);
    pool_free(fixer.pool);
    uv_run(&fixer.loop, UV_RUN_DEFAULT);
    uv_loop_close(&fixer.loop);
    VEC_RELEASE(&fixer.patches);
    VEC_RELEASE(&fixer.subjects);
    arena_release(&fixer.arena);
    buf_release(&fixer.list);
    return ok;
}
