#include "crawl/answer_groups.h"

#include "crawl/task.h"

enum {
    MAX_SAMPLES = 16,
    MAX_EDITED_ALIKE = 20, /* pages that people may well give one text in a day */
    MIN_SWEEP = 4096,      /* spent groups */
};

/* Rebuilds `map` without the values that `frees` has freed. */
static void sweep(struct map *map, bool (*frees)(void *value, bool is_last), bool is_last)
{
    struct map kept = {0};
    for (struct map_slot *slot = NULL; (slot = map_next(map, slot));)
        if (!frees(slot->value, is_last))
            map_put(&kept, slot->key)->value = slot->value;
    map_release(map);
    *map = kept;
}

static bool free_group(void *value, bool is_last)
{
    struct answer_group *group = value;
    if (!is_last && !group->is_spent)
        return false;
    group->family->groups--;
    free(group);
    return true;
}

static bool free_family(void *value, bool is_last)
{
    struct answer_family *family = value;
    if (!is_last && (family->groups || family->probe != PROBE_NONE))
        return false;
    witness_release(&family->witness);
    free(family);
    return true;
}

void answer_groups_retire(struct answer_groups *groups, struct answer_group *group)
{
    group->is_spent = true;
    if (++groups->spent < MAX(MIN_SWEEP, groups->groups.count / 2))
        return;
    groups->spent = 0;
    sweep(&groups->groups, free_group, false);
    sweep(&groups->families, free_family, false);
}

void answer_groups_release(struct answer_groups *groups)
{
    sweep(&groups->groups, free_group, true);
    sweep(&groups->families, free_family, true);
    map_release(&groups->new_leads);
    witness_release(&groups->refusal_family.witness);
    witness_release(&groups->latest);
    witness_release(&groups->last);
}

struct answer_family *answer_groups_family(struct answer_groups *groups, const struct revision *revision)
{
    if (revision->kind == REVISION_REFUSAL) {
        if (!groups->refusal_family.witness.href.len)
            witness_copy(&groups->refusal_family.witness, &groups->latest);
        return &groups->refusal_family;
    }
    struct map_slot *slot = map_put(&groups->families, BYTES_OF(revision->signature.shape));
    if (!slot->value) {
        struct answer_family *family = slot->value = mem_alloc(sizeof *family);
        *family = (struct answer_family){.kind = revision->kind, .first = revision->signature};
        witness_copy(&family->witness, &groups->latest);
    }
    return slot->value;
}

void answer_group_count(struct answer_group *group, const struct task *task, bool may_be_unchanged)
{
    const struct entry *entry = &task->entry;
    group->answers++;
    group->has_start |= entry->discovery.depth == 1 && (task->role == ROLE_START || task->role == ROLE_PAGE);
    if (!task->is_copied_page)
        return;
    if (!may_be_unchanged && (!group->pages || entry->version.hash.low != group->first_hash))
        group->turned++;
    if (!group->pages++)
        group->first_hash = entry->version.hash.low;
}

static struct answer_group *group_of(struct answer_groups *groups, const struct revision *revision,
                                     struct answer_family *family)
{
    if (revision->kind == REVISION_REFUSAL)
        return &groups->refusals;
    uint64_t key[] = {signature_hash(&revision->signature, family->volatile_values), family->volatile_values};
    struct map_slot *slot = map_put(&groups->groups, BYTES_OF(key));
    if (!slot->value) {
        slot->value = mem_zeroed(1, sizeof(struct answer_group));
        family->groups++;
    }
    return slot->value;
}

void answer_groups_join(struct answer_groups *groups, struct task *task)
{
    struct revision *revision = task->revision;
    struct answer_family *family = answer_groups_family(groups, revision);
    revision->group = group_of(groups, revision, family);
    revision->group->family = family;
    revision->group->is_spent = false;
    answer_group_count(revision->group, task, revision->may_be_unchanged);
}

/* The addresses of one page have one lead, and count once. */
static bool is_another_lost_page(const struct answer_group *group, const struct revision *revision,
                                 uint32_t lead)
{
    for (unsigned i = 0; i < group->lost_pages; i++)
        if (group->lost_leads[i] == lead)
            return revision->has_collapsed;
    return revision->has_collapsed || (lead && lead != revision->outline.lead);
}

static void sample_copy(const struct task *task, struct output *output)
{
    const struct revision *revision = task->revision;
    struct answer_group *group = revision->group;
    if (group->pages < MIN_ALIKE || group->samples == MAX_SAMPLES)
        return;
    group->samples++;
    struct comparison copy = revision_compare(task, output);
    group->has_unlike_copy |= !copy.is_alike;
    if (!copy.is_alike && group->lost_pages < MIN_ALIKE && is_another_lost_page(group, revision, copy.lead))
        group->lost_leads[group->lost_pages++] = copy.lead;
}

static bool has_new_lead(const struct revision *revision)
{
    return revision->has_collapsed && !revision->keeps_lead;
}

void answer_groups_inspect(struct answer_groups *groups, struct task *task, struct output *output)
{
    struct revision *revision = task->revision;
    if (revision->is_inspected)
        return;
    revision->is_inspected = true;
    sample_copy(task, output);
    if (!has_new_lead(revision))
        return;
    groups->start_has_collapsed |= revision->group->has_start;
    struct map_slot *slot = map_put(&groups->new_leads, BYTES_OF(revision->outline.lead));
    if (!slot->value)
        slot->value = ARENA_NEW(&groups->new_leads.keys, uint64_t);
    ++*(uint64_t *)slot->value;
}

static bool is_too_many_for_edits(uint64_t count, uint64_t pages)
{
    return count >= MIN_ALIKE && (count > MAX_EDITED_ALIKE || 2 * count > pages);
}

/* An error may name each page that it hits, and then only its lead is the same. */
static uint64_t pages_with_lead(const struct answer_groups *groups, const struct revision *revision)
{
    const uint64_t *count = map_get(&groups->new_leads, BYTES_OF(revision->outline.lead));
    return count && has_new_lead(revision) ? *count : 0;
}

/* A stub or an emptied list looks written, and stands on a few pages of a site that is sound. */
static bool is_doubtful(const struct answer_groups *groups, const struct revision *revision, uint64_t pages)
{
    const struct answer_group *group = revision->group;
    if (group->lost_pages == MIN_ALIKE)
        return !revision->looks_written || group->family->witness.state != WITNESS_ANSWERED ||
               is_too_many_for_edits(group->turned, pages);
    bool is_edit = revision->looks_written || (revision->is_dated_edit && group->turned <= 1);
    return revision->has_collapsed &&
           (!is_edit || is_too_many_for_edits(pages_with_lead(groups, revision), pages));
}

bool answer_may_begin_outage(const struct revision *revision)
{
    return revision->has_collapsed || revision->kind == REVISION_REDIRECT;
}

static bool site_has_turned(const struct answer_groups *groups, const struct revision *revision)
{
    const struct answer_family *family = revision->group->family;
    return witness_has_turned(&family->witness, family->first.shape) ||
           (answer_may_begin_outage(revision) && witness_has_turned(&groups->last, family->first.shape));
}

bool answer_is_refused(const struct answer_groups *groups, struct task *task, uint64_t pages)
{
    struct revision *revision = task->revision;
    const struct answer_group *group = revision->group;
    /* One error message on several pages is no revision of them, nor is one page in the place of files. */
    if (site_has_turned(groups, revision) || revision->is_loop ||
        (revision->mentions_fault && group->turned > 1) || (revision->replaces_file && group->answers > 1))
        return entry_is_current(&task->entry) || revision->kind == REVISION_CONTENT;
    int64_t since = task->entry.version.doubted_since;
    bool has_stood = since && time(NULL) - since >= (int64_t)PROBATION_DAYS * 24 * 3600;
    revision->is_on_probation = revision->is_page && task->is_copied_page && !revision->says_missing &&
                                !has_stood && is_doubtful(groups, revision, pages);
    return revision->is_on_probation;
}
