#include "frontier/ledger.h"

/* One thing's number, and how many of its kind the root has numbered. Both NULL where there is no limit. */
struct numbering {
    struct ledger_line *own, *count;
};

struct ledger_item {
    struct charge *charge;
    struct numbering origin, url;
};

static struct ledger_line *line_named(struct ledger *ledger, str name)
{
    struct map_slot *slot = map_put(&ledger->by_name, name);
    if (!slot->value) {
        struct ledger_line *line = ARENA_NEW(&ledger->arena, struct ledger_line);
        line->name = slot->key;
        slot->value = line;
        VEC_PUSH_IN(&ledger->arena, &ledger->lines, line);
    }
    return slot->value;
}

/* The lines are "ROOT origins" and "ROOT origins ORIGIN", or "ROOT urls" and "ROOT urls ID". */
static struct numbering open_account(struct ledger *ledger, const struct charge *charge, bool of_origin)
{
    struct buf name = {0};
    buf_add_u64(&name, charge->root);
    buf_add(&name, of_origin ? S(" origins") : S(" urls"));
    struct numbering account = {.count = line_named(ledger, buf_str(&name))};
    buf_add_char(&name, ' ');
    if (of_origin)
        buf_add(&name, charge->origin);
    else
        buf_add_u64(&name, charge->id);
    account.own = line_named(ledger, buf_str(&name));
    buf_release(&name);
    return account;
}

void ledger_init(struct ledger *ledger, struct charge *const *charges, size_t count)
{
    *ledger = (struct ledger){0};
    for (size_t i = 0; i < count; i++) {
        struct ledger_item item = {.charge = charges[i]};
        if (charges[i]->host_limit)
            item.origin = open_account(ledger, charges[i], true);
        if (charges[i]->url_limit)
            item.url = open_account(ledger, charges[i], false);
        VEC_PUSH_IN(&ledger->arena, &ledger->items, item);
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

static enum charge_result settle(const struct ledger_item *item)
{
    if (!fits(item->origin, item->charge->host_limit, item->charge->may_add_origin))
        return CHARGE_OVER_HOST_LIMIT;
    if (!fits(item->url, item->charge->url_limit, true))
        return CHARGE_OVER_URL_LIMIT;
    if (item->charge->is_trial) {
        bool is_new = item->origin.own && !item->origin.own->number;
        item->charge->places_left =
            is_new ? item->charge->host_limit - item->origin.count->number : UINT64_MAX;
    } else {
        enter(item->origin);
        enter(item->url);
    }
    return CHARGE_ACCEPTED;
}

void ledger_settle(struct ledger *ledger)
{
    VEC_EACH (item, &ledger->items)
        item->charge->result = settle(item);
}

void ledger_release(struct ledger *ledger)
{
    map_release(&ledger->by_name);
    arena_release(&ledger->arena);
}
