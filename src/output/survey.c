#include "output/survey.h"

#include "model/link_list.h"
#include "model/media.h"

enum {
    GROUP_LIMIT = 200, /* servers choose the types and some of the reasons */
    NAME_LIMIT = 1000,
    SAMPLE_MEMORY = 4 << 20, /* past this, a group gets only its first sample */
};

static struct entry keep(struct survey *survey, const struct entry *entry)
{
    return (struct entry){
        .id = entry->id,
        .url = url_copy(&survey->arena, &entry->url),
        .discovery = entry->discovery,
        .state = entry->state,
        .status = entry->status,
        .version = {.formats = entry->version.formats, .suffix = entry->version.suffix},
    };
}

static void add_to_group(struct survey *survey, struct sampled_group *group, const struct entry *entry)
{
    group->count++;
    group->bytes += entry->version.size;
    if (!group->samples.count || (group->samples.count < SAMPLE_LIMIT && survey->arena.size < SAMPLE_MEMORY))
        VEC_PUSH_IN(&survey->arena, &group->samples, (struct sample){.entry = keep(survey, entry)});
}

static void add_to_breakdown(struct survey *survey, struct breakdown *breakdown, str name,
                             const struct entry *entry)
{
    name = str_head(name, NAME_LIMIT);
    if (breakdown->groups.count >= GROUP_LIMIT && !map_get(&breakdown->by_name, name))
        name = S("others");
    struct map_slot *slot = map_put(&breakdown->by_name, name);
    if (!slot->value) {
        struct sampled_group *group = ARENA_NEW(&survey->arena, struct sampled_group);
        group->name = slot->key;
        slot->value = group;
        VEC_PUSH_IN(&survey->arena, &breakdown->groups, group);
    }
    breakdown->count++;
    breakdown->bytes += entry->version.size;
    add_to_group(survey, slot->value, entry);
}

static str type_of(const struct entry *entry)
{
    str type = media_essence(entry->version.content_type);
    return type.len ? type : S("no type given");
}

static str reason_of(struct survey *survey, const struct entry *entry)
{
    if (entry->reason.len)
        return entry->reason;
    survey->name.len = 0;
    buf_printf(&survey->name, "status %d", entry->status);
    return buf_str(&survey->name);
}

void survey_add(struct survey *survey, const struct entry *entry)
{
    if (entry->change != CHANGE_NONE)
        add_to_group(survey, &survey->changes[entry->change], entry);
    survey->redirects += entry->state == STATE_REDIRECT;
    survey->queued += entry->state == STATE_QUEUED;
    if (entry->state == STATE_STORED)
        add_to_breakdown(survey, &survey->stored, type_of(entry), entry);
    else if (entry->state == STATE_SKIPPED)
        add_to_breakdown(survey, &survey->skipped, reason_of(survey, entry), entry);
    else if (entry->state == STATE_FAILED)
        add_to_breakdown(survey, &survey->failed, reason_of(survey, entry), entry);
    else if (entry->state == STATE_FORBIDDEN)
        add_to_breakdown(survey, &survey->forbidden, reason_of(survey, entry), entry);
    else if (entry->state == STATE_GONE)
        add_to_group(survey, &survey->broken, entry);
}

static int compare_groups(const void *a, const void *b)
{
    const struct sampled_group *left = *(struct sampled_group *const *)a;
    const struct sampled_group *right = *(struct sampled_group *const *)b;
    if (left->count != right->count)
        return left->count < right->count ? 1 : -1;
    return str_compare(left->name, right->name);
}

static void sort_groups(struct breakdown *breakdown)
{
    if (breakdown->groups.count)
        qsort(breakdown->groups.items, breakdown->groups.count, sizeof(struct sampled_group *),
              compare_groups);
}

static int compare_id_to_sample(const void *id, const void *sample)
{
    url_id left = *(const url_id *)id;
    url_id right = ((const struct sample *)sample)->entry.id;
    return (left > right) - (left < right);
}

static void note_link(struct survey *survey, const struct entry *holder, url_id target)
{
    struct sample *broken = bsearch(&target, survey->broken.samples.items, survey->broken.samples.count,
                                    sizeof *broken, compare_id_to_sample);
    if (!broken || broken->last_holder == holder->id)
        return;
    broken->last_holder = holder->id;
    if (broken->holder_count++ < HOLDER_LIMIT)
        VEC_PUSH_IN(&survey->arena, &broken->holders, keep(survey, holder));
}

static bool note_links(void *context, const struct entry *entry, struct error *error)
{
    (void)error;
    if (entry->state == STATE_REDIRECT)
        note_link(context, entry, entry->redirect);
    str rest = entry_is_current(entry) ? entry->links : S("");
    for (struct link_item item; link_list_next(&rest, &item);)
        note_link(context, entry, item.id);
    return true;
}

bool survey_end(struct survey *survey, const struct catalog *catalog, struct error *error)
{
    sort_groups(&survey->stored);
    sort_groups(&survey->failed);
    sort_groups(&survey->forbidden);
    sort_groups(&survey->skipped);
    return !survey->broken.count || catalog->scan(catalog->self, true, note_links, survey, error);
}

void survey_release(struct survey *survey)
{
    map_release(&survey->stored.by_name);
    map_release(&survey->failed.by_name);
    map_release(&survey->forbidden.by_name);
    map_release(&survey->skipped.by_name);
    buf_release(&survey->name);
    arena_release(&survey->arena);
    *survey = (struct survey){0};
}
