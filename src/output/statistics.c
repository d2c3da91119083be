#include "output/statistics.h"

#include "model/link_list.h"
#include "model/media.h"

enum {
    MAX_GROUPS = 10000, /* servers choose the types and some of the reasons */
    MAX_SAMPLED_GROUPS = 200,
    SAMPLE_MEMORY = 4 << 20, /* past this, a group gets only its first sample */
};

static struct entry keep(struct statistics *stats, const struct entry *entry)
{
    return (struct entry){
        .id = entry->id,
        .url = url_copy(&stats->arena, &entry->url),
        .discovery = entry->discovery,
        .state = entry->state,
        .status = entry->status,
        .version = {.formats = entry->version.formats, .suffix = entry->version.suffix},
    };
}

static void add_to_group(struct statistics *stats, struct sampled_group *group, const struct entry *entry)
{
    group->count++;
    group->bytes += entry->version.size;
    if (!group->samples.count ||
        (group->samples.count < MAX_SAMPLED_URLS && stats->arena.size < SAMPLE_MEMORY))
        VEC_PUSH_IN(&stats->arena, &group->samples, (struct sample){.entry = keep(stats, entry)});
}

static void add_to_breakdown(struct statistics *stats, struct breakdown *breakdown, str name,
                             const struct entry *entry)
{
    struct sampled_group *group = map_get(&breakdown->by_name, name);
    bool is_sampled = group ? group->samples.count > 0 : breakdown->groups.count < MAX_SAMPLED_GROUPS;
    if (!group && breakdown->groups.count < MAX_GROUPS) {
        struct map_slot *slot = map_put(&breakdown->by_name, name);
        slot->value = group = ARENA_NEW(&stats->arena, struct sampled_group);
        group->name = slot->key;
        VEC_PUSH_IN(&stats->arena, &breakdown->groups, group);
    }
    breakdown->count++;
    breakdown->bytes += entry->version.size;
    add_to_group(stats, is_sampled ? group : &breakdown->others, entry);
    if (group && !is_sampled)
        group->count++;
}

static str type_of(const struct entry *entry)
{
    str type = media_essence(entry->version.content_type);
    return type.len ? type : S("no type given");
}

static str reason_of(struct statistics *stats, const struct entry *entry)
{
    if (entry->reason.text.len)
        return entry->reason.text;
    stats->name.len = 0;
    buf_printf(&stats->name, "status %d", entry->status);
    return buf_str(&stats->name);
}

static str failure_of(struct statistics *stats, const struct entry *entry)
{
    stats->name.len = 0;
    entry_route(&stats->name, entry);
    buf_printf(&stats->name, ": %.*s", STR_ARG(entry->reason.text));
    return buf_str(&stats->name);
}

void statistics_add(struct statistics *stats, const struct entry *entry)
{
    route_table_add(&stats->routes, entry);
    gaps_add(&stats->gaps, entry);
    if (entry->change != CHANGE_NONE)
        add_to_group(stats, &stats->changes[entry->change], entry);
    if (entry->state == STATE_STORED && entry->discovery.role != ROLE_SITEMAP)
        stats->has_content = true;
    if (entry->state == STATE_STORED)
        add_to_breakdown(stats, &stats->stored, type_of(entry), entry);
    else if (entry->state == STATE_SKIPPED)
        add_to_breakdown(stats, &stats->skipped, reason_of(stats, entry), entry);
    else if (entry->state == STATE_FAILED)
        add_to_breakdown(stats, &stats->failed, failure_of(stats, entry), entry);
    else if (entry->state == STATE_FORBIDDEN)
        add_to_breakdown(stats, &stats->forbidden, reason_of(stats, entry), entry);
    else if (entry->state == STATE_GONE)
        add_to_group(stats, &stats->broken, entry);
    else if (entry_is_alias(entry))
        stats->aliases++;
    else if (entry->state == STATE_REDIRECT)
        stats->redirects++;
    else if (entry->state == STATE_QUEUED)
        stats->queued++;
}

static int compare_groups(const void *a, const void *b)
{
    const struct sampled_group *left = *(struct sampled_group *const *)a;
    const struct sampled_group *right = *(struct sampled_group *const *)b;
    return left->count != right->count ? COMPARE(right->count, left->count)
                                       : str_compare(left->name, right->name);
}

static void sort_groups(struct breakdown *breakdown)
{
    if (breakdown->groups.count)
        qsort(breakdown->groups.items, breakdown->groups.count, sizeof(struct sampled_group *),
              compare_groups);
}

static int compare_id_to_sample(const void *id, const void *sample)
{
    return COMPARE(*(const url_id *)id, ((const struct sample *)sample)->entry.id);
}

static void note_link(struct statistics *stats, const struct entry *referrer, url_id target)
{
    if (!(stats->broken_filter[target / 64 % BROKEN_FILTER_WORDS] >> target % 64 & 1))
        return;
    struct sample *broken = bsearch(&target, stats->broken.samples.items, stats->broken.samples.count,
                                    sizeof *broken, compare_id_to_sample);
    if (!broken || broken->last_referrer == referrer->id)
        return;
    broken->last_referrer = referrer->id;
    if (broken->referrer_count++ < MAX_REFERRERS)
        VEC_PUSH_IN(&stats->arena, &broken->referrers, keep(stats, referrer));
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

bool statistics_end(struct statistics *stats, const struct catalog *catalog, struct error *error)
{
    route_table_end(&stats->routes, &stats->gaps);
    gaps_end(&stats->gaps);
    sort_groups(&stats->stored);
    sort_groups(&stats->failed);
    sort_groups(&stats->forbidden);
    sort_groups(&stats->skipped);
    VEC_EACH (sample, &stats->broken.samples) {
        url_id id = sample->entry.id;
        stats->broken_filter[id / 64 % BROKEN_FILTER_WORDS] |= UINT64_C(1) << id % 64;
    }
    return !stats->broken.count || catalog->scan(catalog->self, true, note_links, stats, error);
}

void statistics_release(struct statistics *stats)
{
    map_release(&stats->stored.by_name);
    map_release(&stats->failed.by_name);
    map_release(&stats->forbidden.by_name);
    map_release(&stats->skipped.by_name);
    route_table_release(&stats->routes);
    gaps_release(&stats->gaps);
    buf_release(&stats->name);
    arena_release(&stats->arena);
    *stats = (struct statistics){0};
}
