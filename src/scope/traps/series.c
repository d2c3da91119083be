/* The rule for series of pages that bring nothing new. */
#include "scope/traps/rules.h"

enum {
    DEEPEST_TREE = 30 /* more barren pages in a row are a chain */
};

/* The group of the pages that a first barren one leads to. */
static uint64_t new_group(const struct shape *shape, enum novelty novelty)
{
    if (shape->setting_count && novelty == NOVELTY_NOTHING)
        return group_of(GROUP_SERIES, shape->names);
    return group_of(GROUP_SERIES,
                    shape->setting_count || shape->has_number ? shape_kind(shape) : shape->folder);
}

/* A calendar's days, weeks and months are one group, wherever they are reached from. */
static uint64_t inherited_group(const struct series_trail *series, const struct shape *shape)
{
    return shape->is_dated ? group_of(GROUP_CALENDAR, shape->origin) : series->group;
}

/* An index may be cut off, and what it listed until then is still fetched. */
static uint64_t paying_group(const struct series_trail *series, const struct shape *shape)
{
    return series->is_listed ? group_of(GROUP_RECORDS, series->group) : inherited_group(series, shape);
}

void series_follow(struct trail *trail, const struct shape *shape)
{
    struct series_trail *series = &trail->series;
    bool may_be_record = (shape->has_number || shape->has_record_id) && !shape->is_dated;
    bool follows_index = series->group && !series->is_listed && series->pattern != (uint32_t)shape->pattern;
    series->is_listed = may_be_record && follows_index;
    if (trail->is_stray && trail->depth > DEEPEST_TREE)
        series->group = new_group(shape, NOVELTY_NUMBERS);
}

bool series_is_cut(struct budget *budget, const struct trail *trail, const struct shape *shape)
{
    uint64_t strays = group_of(GROUP_STRAY_SERIES, shape_kind(shape));
    if (!trail->series.group || !budget_is_cut(budget, paying_group(&trail->series, shape)))
        return trail->is_stray && budget_is_cut(budget, strays);
    budget_cut(budget, strays);
    if (shape->is_dated) /* barren pages that lead into a calendar, such as its years, are a part of it */
        budget_charge(budget, trail->series.group, ONE_IN(1500));
    return true;
}

/* Records are many and alike too, but an index lists them, or they form a shallow tree of ids. */
static uint32_t cost_of(const struct trail *trail, const struct shape *shape, enum novelty novelty)
{
    if (novelty == NOVELTY_NOTHING)
        return ONE_IN(400);
    if (shape->is_dated)
        return ONE_IN(600);
    bool is_record = trail->series.is_listed || (shape->has_record_id && trail->series.run <= DEEPEST_TREE);
    return is_record && !trail->is_stray ? ONE_IN(60000) : ONE_IN(1500);
}

/* A stray page may have come from a real index, so it pays only for the depth that its group has gained. */
static void charge(struct budget *budget, uint64_t group, const struct trail *trail, uint32_t cost)
{
    struct group_account *account = budget_account(budget, group);
    uint32_t gain = trail->depth - MIN(account->depth, trail->depth);
    account->depth += gain;
    budget_charge(budget, group, trail->is_stray ? cost * MIN(gain, DEEPEST_TREE) : cost);
}

void series_observe(struct budget *budget, struct trail *trail, const struct shape *shape,
                    enum novelty novelty)
{
    struct series_trail *series = &trail->series;
    bool is_barren = novelty <= (shape->is_dated ? NOVELTY_LITTLE : NOVELTY_NUMBERS);
    /* A variant has paid under its own rule, and must not get the list that it varies cut off. */
    bool has_paid = trail->variant.is_view && !shape->is_dated;
    if (!series->group)
        series->group = new_group(shape, novelty);
    else if (is_barren && !has_paid)
        charge(budget, paying_group(series, shape), trail, cost_of(trail, shape, novelty));
    else if (novelty == NOVELTY_MUCH)
        budget_refund(budget, paying_group(series, shape), ONE_IN(100));
    series->group = is_barren ? inherited_group(series, shape) : 0;
    series->run = is_barren ? MIN(series->run + 1, DEEPEST_TREE + 1) : 0;
    series->pattern = (uint32_t)shape->pattern;
}
