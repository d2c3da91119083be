#include "output/gaps.h"

#include "base/shell.h"
#include "model/route.h"

enum {
    MAX_GAPS = 200, /* past this, further routes share one gap of each kind */
    MAX_DIRECTORIES = 6,
};

static void note_directory(struct gaps *gaps, const struct entry *entry)
{
    VEC_EACH (directory, &gaps->directories)
        if (str_starts(entry->url.href, *directory))
            return;
    str directory = str_head(entry->url.href, entry->url.path_start + url_directory(&entry->url).len);
    if (gaps->directories.count == MAX_DIRECTORIES)
        gaps->has_many_directories = true;
    else
        VEC_PUSH_IN(&gaps->arena, &gaps->directories, arena_str(&gaps->arena, directory));
}

static void note_scope(struct gaps *gaps, const struct entry *entry)
{
    enum role role = entry->discovery.role;
    if (role == ROLE_START || (entry->state == STATE_STORED && role >= ROLE_FRAME))
        note_directory(gaps, entry);
    if (entry->state != STATE_MENTIONED &&
        (entry->state != STATE_SKIPPED || entry->status || entry->reason.code == REASON_URL_LIMIT))
        gaps->requested++;
}

static struct gap *new_gap(struct gaps *gaps, const struct gap_kind *kind, const struct entry *entry)
{
    struct gap *gap = ARENA_NEW(&gaps->arena, struct gap);
    struct buf route = {0};
    entry_route(&route, entry);
    gap->kind = kind;
    gap->route = arena_take_buf(&gaps->arena, &route);
    gap->example = arena_str(&gaps->arena, entry->url.href);
    VEC_PUSH_IN(&gaps->arena, &gaps->list, gap);
    return gap;
}

static struct gap *gap_for(struct gaps *gaps, const struct gap_kind *kind, const struct entry *entry)
{
    uint64_t key[] = {(uintptr_t)kind, route_hash(&entry->url, entry->discovery.blanks)};
    str bytes = {(const char *)key, sizeof key};
    bool overflows = gaps->list.count >= MAX_GAPS && !map_get(&gaps->by_key, bytes);
    if (overflows)
        key[1] = 0;
    struct map_slot *slot = map_put(&gaps->by_key, bytes);
    struct gap *gap = slot->value = slot->value ? slot->value : new_gap(gaps, kind, entry);
    if (overflows)
        gap->route = S("other routes");
    return gap;
}

void gaps_add(struct gaps *gaps, const struct entry *entry)
{
    note_scope(gaps, entry);
    const struct gap_kind *kind = gap_kind_of(entry);
    if (!kind)
        return;
    struct gap *gap = gap_for(gaps, kind, entry);
    gap->count++;
    gap->max_depth = MAX(gap->max_depth, entry->discovery.depth);
    url_regex_add(&gaps->arena, &gap->urls, &entry->url);
}

static int compare_gaps(const void *a, const void *b)
{
    const struct gap *left = *(struct gap *const *)a, *right = *(struct gap *const *)b;
    return left->count != right->count ? COMPARE(right->count, left->count)
                                       : str_compare(left->example, right->example);
}

static void add_options(struct gaps *gaps, struct gap *gap)
{
    if (gap->kind->option)
        VEC_PUSH_IN(&gaps->arena, &gap->options, str_of(gap->kind->option));
    if (gap->kind->add_options)
        gap->kind->add_options(gaps, gap);
}

void gaps_end(struct gaps *gaps)
{
    VEC_EACH (gap, &gaps->list)
        add_options(gaps, *gap);
    if (gaps->list.count)
        qsort(gaps->list.items, gaps->list.count, sizeof(struct gap *), compare_gaps);
}

void gaps_release(struct gaps *gaps)
{
    map_release(&gaps->by_key);
    arena_release(&gaps->arena);
    *gaps = (struct gaps){0};
}

void arguments_write(struct buf *out, const argument_list *arguments)
{
    VEC_EACH (argument, arguments) {
        if (argument != arguments->items)
            buf_add_char(out, ' ');
        shell_add_word(out, *argument);
    }
}
