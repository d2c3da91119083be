#include "scope/traps/rules.h"

enum {
    MAX_PLAIN_FIELDS = 2 /* more parameters make a combination */
};

static bool knows(const struct knowledge *known, enum fact fact, uint64_t key)
{
    return seen_has(&known->requested, seen_join(fact, key));
}

static bool is_cut(const struct budget *budget, enum group_kind kind, uint64_t key)
{
    return budget_is_cut(budget, group_of(kind, key));
}

/* Notes the parameters, and tells whether they only recombine or reorder known things. */
static bool recombines(struct knowledge *known, const struct shape *shape)
{
    bool is_new_on_site = false, is_new_on_path = false;
    for (unsigned i = 0; i < shape->setting_count; i++) {
        is_new_on_site |= learn(known, FACT_SETTING, shape->settings[i]);
        is_new_on_path |= learn(known, FACT_SETTING, seen_join(shape->path, shape->settings[i]));
    }
    if (shape->has_sorting)
        return !is_new_on_site || !shape->has_record_id;
    /* "?id=plan" after "?id=plan&do=history" is the page itself, and "?page=2" is its sequel. */
    bool names_page = shape->setting_count == 1 && (shape->has_paging || !is_new_on_path);
    return shape->setting_count && !is_new_on_site && !names_page;
}

void variants_follow(struct knowledge *known, struct trail *trail, const struct shape *shape)
{
    struct variant_trail *variant = &trail->variant;
    variant->has_bare_path = knows(known, FACT_BARE_PATH, shape->path);
    variant->repeats_but_for_token =
        shape->token_name && knows(known, FACT_WITHOUT_TOKENS, shape->without_tokens);
    variant->only_reorders =
        shape->has_sorting && knows(known, FACT_WITHOUT_SORTING, shape->path + shape->without_sorting);
    variant->is_view = (recombines(known, shape) || variant->only_reorders) &&
                       !variant->repeats_but_for_token &&
                       (variant->has_bare_path || knows(known, FACT_PATH, shape->path));
}

bool variants_token_is_cut(const struct budget *budget, const struct trail *trail, const struct shape *shape)
{
    return trail->variant.repeats_but_for_token && is_cut(budget, GROUP_TOKEN, shape->token_name);
}

bool variants_view_is_cut(struct budget *budget, const struct trail *trail, const struct shape *shape)
{
    if (!trail->variant.is_view)
        return false;
    if (is_cut(budget, GROUP_VIEW, shape_kind(shape)))
        return true;
    if (budget_account(budget, group_of(GROUP_VIEW, shape_kind(shape)))->merit > 1)
        return false; /* it has proved itself, and does not pay for the others */
    if (trail->variant.has_bare_path && is_cut(budget, GROUP_COMMON_VIEW, shape->names))
        return true;
    return shape->setting_count > MAX_PLAIN_FIELDS &&
           (is_cut(budget, GROUP_PATH_VIEWS, shape->path) || is_cut(budget, GROUP_SITE_VIEWS, shape->origin));
}

void variants_note_request(struct knowledge *known, const struct shape *shape)
{
    learn(known, shape->setting_count ? FACT_PATH : FACT_BARE_PATH, shape->path);
    learn(known, FACT_WITHOUT_SORTING, shape->path + shape->without_sorting);
    if (shape->token_name)
        learn(known, FACT_WITHOUT_TOKENS, shape->without_tokens);
}

/* New words clear the debt, and make the group's later lapses cheaper. */
static void settle(struct budget *budget, uint64_t group, enum novelty novelty, uint32_t cost)
{
    if (novelty == NOVELTY_MUCH)
        budget_refund(budget, group, BUDGET_CREDIT);
    else if (cost)
        budget_charge(budget, group,
                      MAX(cost / (1 + budget_account(budget, group)->merit / 2), ONE_IN(1000)));
}

static void observe_token(struct budget *budget, const struct shape *shape, enum novelty novelty)
{
    uint32_t cost = novelty == NOVELTY_NOTHING ? ONE_IN(100) : 0;
    if (shape->has_session)
        cost = novelty == NOVELTY_NOTHING ? ONE_IN(20) : ONE_IN(400);
    settle(budget, group_of(GROUP_TOKEN, shape->token_name), novelty, cost);
}

static void observe_view(struct budget *budget, const struct variant_trail *variant,
                         const struct shape *shape, enum novelty novelty)
{
    bool is_combination = shape->setting_count > MAX_PLAIN_FIELDS;
    /* A list's later pages may repeat other lists for a long while, and still be the only way to an item. */
    bool is_worthless =
        variant->only_reorders ||
        (novelty == NOVELTY_NOTHING && (!shape->has_paging || shape->has_sorting || is_combination));
    uint32_t cost =
        is_worthless || is_cut(budget, GROUP_SITE_VIEWS, shape->origin) ? ONE_IN(20) : ONE_IN(400);
    settle(budget, group_of(GROUP_VIEW, shape_kind(shape)), novelty, cost);
    if (variant->has_bare_path)
        settle(budget, group_of(GROUP_COMMON_VIEW, shape->names), novelty, cost);
    if (novelty == NOVELTY_MUCH)
        return;
    if (is_combination)
        budget_charge(budget, group_of(GROUP_PATH_VIEWS, shape->path), ONE_IN(is_worthless ? 100 : 400));
    budget_charge(budget, group_of(GROUP_SITE_VIEWS, shape->origin), ONE_IN(1000));
}

void variants_observe(struct knowledge *known, const struct trail *trail, const struct shape *shape,
                      enum novelty novelty)
{
    /* A view's text looks new if that of the page itself was never read. */
    bool is_first_read = learn(known, FACT_READ_PATH, shape->path);
    if (trail->variant.is_view && !is_first_read)
        observe_view(&known->budget, &trail->variant, shape, novelty);
    if (trail->variant.repeats_but_for_token)
        observe_token(&known->budget, shape, novelty);
}
