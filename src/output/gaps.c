#include "output/gaps.h"

#include "base/shell.h"
#include "model/route.h"

enum {
    MAX_GAPS = 200, /* past this, further routes share one gap of each kind */
    MAX_DIRECTORIES = 6,
    FILTER_BITS = 1 << 25, /* 4 MB */
};

/* Seeds that keep the filter's contents apart. */
enum {
    SEED_NAME = 1,
    SEED_PART,
};

static void remember(struct gaps *gaps, uint64_t hash)
{
    if (!gaps->stored)
        gaps->stored = mem_zeroed(FILTER_BITS / 8, 1);
    gaps->stored[hash % FILTER_BITS / 8] |= (uint8_t)(1U << hash % 8);
}

static bool remembers(const struct gaps *gaps, uint64_t hash)
{
    return gaps->stored && gaps->stored[hash % FILTER_BITS / 8] & 1U << hash % 8;
}

bool gaps_have_route(const struct gaps *gaps, const struct entry *entry)
{
    return remembers(gaps, route_hash(&entry->url, entry->discovery.blanks));
}

bool gaps_have_name(const struct gaps *gaps, str label)
{
    return label.len && remembers(gaps, hash64(label, SEED_NAME));
}

bool gaps_have_part(const struct gaps *gaps, str part)
{
    return remembers(gaps, hash64(part, SEED_PART));
}

static void note_page(struct gaps *gaps, const struct entry *entry)
{
    remember(gaps, route_hash(&entry->url, entry->discovery.blanks));
    if (!entry_is_named(entry))
        return;
    remember(gaps, hash64(entry->discovery.label, SEED_NAME));
    for (str rest = url_target(&entry->url); rest.len;)
        remember(gaps, hash64(url_next_part(&rest), SEED_PART));
}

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

static str name_route(struct arena *arena, const struct url *url, uint32_t blanks)
{
    struct buf route = {0};
    route_pattern(&route, url, blanks);
    return arena_take_buf(arena, &route);
}

/*
 * On a small site each page is a route of its own, so such pages share their folder's gap. Not so where the
 * gap is judged or closed by its very route, as an action's is.
 */
static uint32_t blanks_of_gap(const struct gap_kind *kind, const struct entry *entry)
{
    str path = url_path(&entry->url);
    if (kind->holds || kind->code == REASON_REQUEST_REFUSED || entry->discovery.blanks ||
        url_query(&entry->url).len)
        return entry->discovery.blanks;
    uint32_t last = 1;
    for (size_t i = 1; i < path.len; i++) {
        if (ascii_is_digit(path.ptr[i]))
            return 0;
        if (path.ptr[i] == '/' && i + 1 < path.len)
            last <<= 1;
    }
    return last;
}

static struct gap *new_gap(struct gaps *gaps, const struct gap_kind *kind, const struct entry *entry)
{
    struct gap *gap = ARENA_NEW(&gaps->arena, struct gap);
    gap->kind = kind;
    gap->route = name_route(&gaps->arena, &entry->url, entry->discovery.blanks);
    gap->detail = arena_str(&gaps->arena, entry->reason.text);
    VEC_PUSH_IN(&gaps->arena, &gaps->list, gap);
    return gap;
}

static struct gap *gap_for(struct gaps *gaps, const struct gap_kind *kind, const struct entry *entry)
{
    uint32_t blanks = blanks_of_gap(kind, entry);
    uint64_t key[] = {(uintptr_t)kind, route_hash(&entry->url, blanks)};
    str bytes = {(const char *)key, sizeof key};
    bool overflows = gaps->list.count >= MAX_GAPS && !map_get(&gaps->by_key, bytes);
    if (overflows)
        key[1] = 0;
    struct map_slot *slot = map_put(&gaps->by_key, bytes);
    struct gap *gap = slot->value = slot->value ? slot->value : new_gap(gaps, kind, entry);
    if (overflows)
        gap->route = S(OTHER_ROUTES);
    else if (gap->count == 1)
        gap->route = name_route(&gaps->arena, &entry->url, blanks);
    return gap;
}

void gap_add(struct arena *arena, struct gap *gap, const struct entry *entry)
{
    gap->count++;
    gap->max_depth = MAX(gap->max_depth, entry->discovery.depth);
    url_regex_add(arena, &gap->urls, &entry->url);
    if (gap->count >> gap->samples.count) {
        VEC_PUSH_IN(arena, &gap->samples,
                    entry_copy(arena, &(struct entry){.url = entry->url, .discovery = entry->discovery}));
        gap->example = gap->samples.items[0].url.href;
    }
}

static void note_repeat(struct gaps *gaps, struct gap *gap, const struct entry *entry)
{
    uint64_t link = hash64(entry->discovery.label, hash64(gap->route, entry->discovery.referrer));
    if (remembers(gaps, link))
        gap->repeats++;
    remember(gaps, link);
}

void gaps_add(struct gaps *gaps, const struct entry *entry)
{
    note_scope(gaps, entry);
    if (entry_is_current(entry))
        note_page(gaps, entry);
    const struct gap_kind *kind = gap_kind_of(entry);
    if (!kind)
        return;
    struct gap *gap = gap_for(gaps, kind, entry);
    gap_add(&gaps->arena, gap, entry);
    if (kind->code == REASON_CONTROL || entry->discovery.trail.is_only_form)
        note_repeat(gaps, gap, entry);
}

static int compare_gaps(const void *a, const void *b)
{
    const struct gap *left = *(struct gap *const *)a, *right = *(struct gap *const *)b;
    return left->count != right->count ? COMPARE(right->count, left->count)
                                       : str_compare(left->example, right->example);
}

void gap_find_options(struct gaps *gaps, struct gap *gap)
{
    if (gap->kind->option)
        VEC_PUSH_IN(&gaps->arena, &gap->options, str_of(gap->kind->option));
    if (gap->kind->add_options)
        gap->kind->add_options(gaps, gap);
}

void gaps_end(struct gaps *gaps)
{
    size_t kept = 0;
    VEC_EACH (gap, &gaps->list) {
        if ((*gap)->kind->holds && !(*gap)->kind->holds(gaps, *gap))
            continue;
        gap_find_options(gaps, *gap);
        gaps->list.items[kept++] = *gap;
    }
    gaps->list.count = kept;
    if (gaps->list.count)
        qsort(gaps->list.items, gaps->list.count, sizeof(struct gap *), compare_gaps);
}

void gaps_release(struct gaps *gaps)
{
    free(gaps->stored);
    map_release(&gaps->by_key);
    arena_release(&gaps->arena);
    *gaps = (struct gaps){0};
}

bool gap_options_may_act(const struct gap *gap)
{
    return gap->options.count && str_eq(gap->options.items[0], S("--allow-action"));
}

const char *gap_options_caption(const struct gap *gap)
{
    return gap_options_may_act(gap) ? "only if it changes nothing" : "to fetch";
}

void arguments_write(struct buf *out, const argument_list *arguments)
{
    VEC_EACH (argument, arguments) {
        if (argument != arguments->items)
            buf_add_char(out, ' ');
        shell_add_word(out, *argument);
    }
}
