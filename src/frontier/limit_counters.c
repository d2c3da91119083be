#include "frontier/limit_counters.h"

/* An origin's or URL's number, and how many such the root has numbered. Both NULL without a limit. */
struct numbering {
    struct counter *own, *count;
};

struct numbered_check {
    struct limit_check *check;
    struct numbering origin, url;
};

static struct counter *counter_named(struct limit_counters *counters, str name)
{
    struct map_slot *slot = map_put(&counters->by_name, name);
    if (!slot->value) {
        struct counter *counter = ARENA_NEW(&counters->arena, struct counter);
        counter->name = slot->key;
        slot->value = counter;
        VEC_PUSH_IN(&counters->arena, &counters->list, counter);
    }
    return slot->value;
}

/* The counters are "ROOT origins" and "ROOT origins ORIGIN", or "ROOT urls" and "ROOT urls ID". */
static struct numbering numbering_of(struct limit_counters *counters, const struct limit_check *check,
                                     bool of_origin)
{
    struct buf name = {0};
    buf_add_u64(&name, check->root);
    buf_add(&name, of_origin ? S(" origins") : S(" urls"));
    struct numbering numbering = {.count = counter_named(counters, buf_str(&name))};
    buf_add_char(&name, ' ');
    if (of_origin)
        buf_add(&name, check->origin);
    else
        buf_add_u64(&name, check->id);
    numbering.own = counter_named(counters, buf_str(&name));
    buf_release(&name);
    return numbering;
}

void limit_counters_init(struct limit_counters *counters, struct limit_check *const *checks, size_t count)
{
    *counters = (struct limit_counters){0};
    for (size_t i = 0; i < count; i++) {
        struct numbered_check item = {.check = checks[i]};
        if (checks[i]->host_limit)
            item.origin = numbering_of(counters, checks[i], true);
        if (checks[i]->url_limit)
            item.url = numbering_of(counters, checks[i], false);
        VEC_PUSH_IN(&counters->arena, &counters->items, item);
    }
}

static bool fits(struct numbering numbering, uint64_t limit, bool may_add)
{
    if (!numbering.own)
        return true;
    return numbering.own->number ? numbering.own->number <= limit
                                 : may_add && numbering.count->number < limit;
}

static void assign_number(struct numbering numbering)
{
    if (numbering.own && !numbering.own->number) {
        numbering.own->number = ++numbering.count->number;
        numbering.own->is_changed = numbering.count->is_changed = true;
    }
}

static enum limit_result apply_check(const struct numbered_check *item)
{
    if (!fits(item->origin, item->check->host_limit, item->check->may_add_origin))
        return LIMIT_HOSTS_EXCEEDED;
    if (!fits(item->url, item->check->url_limit, true))
        return LIMIT_URLS_EXCEEDED;
    if (item->check->is_dry_run) {
        bool is_new = item->origin.own && !item->origin.own->number;
        item->check->origins_left =
            is_new ? item->check->host_limit - item->origin.count->number : UINT64_MAX;
    } else {
        assign_number(item->origin);
        assign_number(item->url);
    }
    return LIMIT_PASSED;
}

void limit_counters_apply(struct limit_counters *counters)
{
    VEC_EACH (item, &counters->items)
        item->check->result = apply_check(item);
}

void limit_counters_release(struct limit_counters *counters)
{
    map_release(&counters->by_name);
    arena_release(&counters->arena);
}
