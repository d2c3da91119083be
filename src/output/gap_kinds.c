/* Which entries are signs of a gap, and what closes each kind. */
#include "model/route.h"
#include "output/gaps.h"

static bool is_content(const struct entry *entry)
{
    return entry_route_kind(entry) == ROUTE_CONTENT && entry->discovery.role != ROLE_ACTION;
}

static bool is_wanted(const struct entry *entry)
{
    return is_content(entry) || entry_route_kind(entry) == ROUTE_ASSET;
}

static void add_option(struct gaps *gaps, struct gap *gap, str option, struct buf *value)
{
    VEC_PUSH_IN(&gaps->arena, &gap->options, option);
    VEC_PUSH_IN(&gaps->arena, &gap->options, arena_take_buf(&gaps->arena, value));
}

static void add_number(struct gaps *gaps, struct gap *gap, str option, uint64_t number)
{
    struct buf value = {0};
    buf_add_u64(&value, number);
    add_option(gaps, gap, option, &value);
}

static void raise_depth(struct gaps *gaps, struct gap *gap)
{
    add_number(gaps, gap, S("--depth"), gap->max_depth);
}

static void raise_url_limit(struct gaps *gaps, struct gap *gap)
{
    add_number(gaps, gap, S("--url-limit"), gaps->requested);
}

static void lift_quota(struct gaps *gaps, struct gap *gap)
{
    add_number(gaps, gap, S("--quota"), 0);
}

static void add_patterns(struct gaps *gaps, struct gap *gap, str option)
{
    VEC_EACH (shape, &gap->urls.shapes) {
        struct buf pattern = {0};
        url_shape_write(&pattern, shape);
        add_option(gaps, gap, option, &pattern);
    }
}

static void allow_route(struct gaps *gaps, struct gap *gap)
{
    add_patterns(gaps, gap, S("--allow-action"));
}

/* --include narrows the whole crawl, so it must also name what the crawl holds already. */
static void include_route(struct gaps *gaps, struct gap *gap)
{
    if (gaps->has_many_directories)
        return;
    VEC_EACH (directory, &gaps->directories) {
        struct buf pattern = {0};
        buf_add_char(&pattern, '^');
        regex_add_literal(&pattern, *directory);
        add_option(gaps, gap, S("--include"), &pattern);
    }
    add_patterns(gaps, gap, S("--include"));
}

static const struct gap_kind kinds[] = {
    {REASON_ACTION, entry_is_named, .reason = "linked by name, but the address looks like an action",
     .add_options = allow_route},
    {REASON_DIRECTORY, entry_is_named, .reason = "linked by name, but outside the start URL's directory",
     .option = "--allow-up", .add_options = include_route},
    {REASON_ROBOTS, entry_is_named, .reason = "linked by name, but forbidden by robots.txt",
     .option = "--no-robots"},
    {REASON_TRAP, entry_is_named, .reason = "linked by name, but cut off as a trap",
     .option = "--no-trap-limits"},
    {REASON_DEPTH, is_content, .reason = "deeper than the limit", .add_options = raise_depth},
    {REASON_URL_LIMIT, is_wanted, .reason = "past the limit on URLs", .add_options = raise_url_limit},
    {REASON_QUOTA, is_wanted, .reason = "past the quota", .add_options = lift_quota},
    {REASON_INCOMPLETE, .reason = "too large or damaged, so some links or text were left out"},
    {REASON_SECRET_EXPIRED, is_wanted, .reason = "the address held a secret, which no page shows any more"},
};

const struct gap_kind *gap_kind_of(const struct entry *entry)
{
    for (const struct gap_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if (kind->code == entry->reason.code && (!kind->applies || kind->applies(entry)))
            return kind;
    return NULL;
}
