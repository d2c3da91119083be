#include "frontier/limit_counters.h"

/* One thing's number, and how many of its kind the root has numbered. Both NULL where there is no limit. */
struct numbering {
    struct limit_counters_line *own, *count;
};

struct limit_counters_item {
    struct limit_check *limit_check;
    struct numbering origin, url;
};

static struct limit_counters_line *line_named(struct limit_counters *limit_counters, str name)
{
    struct map_slot *slot = map_put(&limit_counters->by_name, name);
    if (!slot->value) {
        struct limit_counters_line *line = ARENA_NEW(&limit_counters->arena, struct limit_counters_line);
        line->name = slot->key;
        slot->value = line;
        VEC_PUSH_IN(&limit_counters->arena, &limit_counters->lines, line);
    }
    return slot->value;
}

/* The lines are "ROOT origins" and "ROOT origins ORIGIN", or "ROOT urls" and "ROOT urls ID". */
static struct numbering open_account(struct limit_counters *limit_counters,
                                     const struct limit_check *limit_check, bool of_origin)
{
    struct buf name = {0};
    buf_add_u64(&name, limit_check->root);
    buf_add(&name, of_origin ? S(" origins") : S(" urls"));
    struct numbering account = {.count = line_named(limit_counters, buf_str(&name))};
    buf_add_char(&name, ' ');
    if (of_origin)
        buf_add(&name, limit_check->origin);
    else
        buf_add_u64(&name, limit_check->id);
    account.own = line_named(limit_counters, buf_str(&name));
    buf_release(&name);
    return account;
}

void limit_counters_init(struct limit_counters *limit_counters, struct limit_check *const *limit_checks,
                         size_t count)
{
    *limit_counters = (struct limit_counters){0};
    for (size_t i = 0; i < count; i++) {
        struct limit_counters_item item = {.limit_check = limit_checks[i]};
        if (limit_checks[i]->host_limit)
            item.origin = open_account(limit_counters, limit_checks[i], true);
        if (limit_checks[i]->url_limit)
            item.url = open_account(limit_counters, limit_checks[i], false);
        VEC_PUSH_IN(&limit_counters->arena, &limit_counters->items, item);
    }
}

static bool fits(struct numbering account, uint64_t limit, bool may_add)
{
    if (!account.own)
        return true;
    return account.own->number ? account.own->number <= limit : may_add && account.count->number < limit;
}

static void enter(struct numbering account)
{
    if (account.own && !account.own->number) {
        account.own->number = ++account.count->number;
        account.own->is_changed = account.count->is_changed = true;
    }
}

static enum limit_result settle(const struct limit_counters_item *item)
{
    if (!fits(item->origin, item->limit_check->host_limit, item->limit_check->may_add_origin))
        return LIMIT_HOSTS_EXCEEDED;
    if (!fits(item->url, item->limit_check->url_limit, true))
        return LIMIT_URLS_EXCEEDED;
    if (item->limit_check->is_dry_run) {
        bool is_new = item->origin.own && !item->origin.own->number;
        item->limit_check->places_left =
            is_new ? item->limit_check->host_limit - item->origin.count->number : UINT64_MAX;
    } else {
        enter(item->origin);
        enter(item->url);
    }
    return LIMIT_PASSED;
}

void limit_counters_settle(struct limit_counters *limit_counters)
{
    VEC_EACH (item, &limit_counters->items)
        item->limit_check->result = settle(item);
}

void limit_counters_release(struct limit_counters *limit_counters)
{
    map_release(&limit_counters->by_name);
    arena_release(&limit_counters->arena);
}
