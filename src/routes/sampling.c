/* Routes, and groups of routes, whose last answers brought nothing are only sampled. */
#include "keywords/phrase.h"
#include "keywords/words.h"
#include "model/media.h"
#include "routes/address.h"
#include "routes/label.h"
#include "routes/routes_private.h"

#define NOTICE \
    REASON_OF(REASON_NOTICE, \
              "notice: its route gives the same answer each time; to fetch it, use --no-trap-limits")
#define VIEW \
    REASON_OF(REASON_VIEW, "view: samples of its route brought nothing new; to fetch it, use --views keep")
#define PICTURE \
    REASON_OF(REASON_VIEW, \
              "view: its route gives pictures, which no output would hold; to fetch it, use --views keep")

enum {
    /* Answers in a row, after which there are only samples. */
    VIEW_SAMPLES = 4,
    PAGE_SAMPLES = 20,
    SELECTION_SAMPLES = 200,
    FIRST_LATE_SAMPLE = 8, /* of those that are left out; then each at twice the number of the last */

    MAX_MIXED_FIELDS = 8,
    MAX_AWAITED = 4 * VIEW_SAMPLES, /* requests on an account, after which none waits for its answers */
};

/* --- Groups. Each combination of parameters is a route of its own, so routes alone would never end. --- */

enum group {
    GROUP_CONTROL,  /* one control of one program, on whatever view it stands */
    GROUP_PROGRAM,  /* all that lies deep in the machinery, in one folder or program */
    GROUP_MIXES,    /* the combinations of one program's parameters */
    GROUP_PICTURES, /* the links of a route that name a picture */
    GROUP_COUNT,
};

/* A list's later pages may repeat other lists for a while, and still be the only way to a record. */
static bool is_later_page(const struct entry *entry)
{
    str label = entry->discovery.label;
    uint64_t number = address_page_number(&entry->url);
    if (address_has_amount(&entry->url, label))
        return false;
    if (!phrase_of(label).count || label_leads_on(label))
        return number > 0;
    return number > 1 && !address_is_dated(&entry->url);
}

/* "12" in a report, or "12 closed", opens those twelve records, and may be the only way to them. */
static bool counts_records(const struct entry *entry)
{
    str number = count_in_label(entry->discovery.label);
    uint64_t count;
    return str_to_u64(number, &count) && count && !address_has_amount(&entry->url, number) &&
           !address_is_dated(&entry->url);
}

/* A report has so many cells. A count on a record, such as its comments', is on every record. */
static bool counts_selection(const struct entry *entry)
{
    const struct url *url = &entry->url;
    return entry->discovery.trail.views <= 1 && counts_records(entry) &&
           (address_is_selection(url) || (url_query(url).len && !address_count_ids(url)));
}

static bool is_control_on_view(const struct entry *entry)
{
    return entry->discovery.trail.views && !entry_is_named(entry) && !is_later_page(entry) &&
           !label_leads_on(entry->discovery.label) && !counts_selection(entry);
}

static uint64_t control_group(const struct entry *entry)
{
    const struct discovery *discovery = &entry->discovery;
    bool is_amount = word_is_number(discovery->label) && !address_is_dated(&entry->url);
    return hash_join(route_stem_hash(&entry->url, discovery->blanks),
                     is_amount ? 0 : discovery->trail.label_key);
}

static bool is_deep_in_machinery(const struct routes *routes, const struct entry *entry)
{
    const struct trail *trail = &entry->discovery.trail;
    if (trail->tools > 1 && !entry_is_named(entry) && is_apart_from_content(routes, &entry->url))
        return true;
    return trail->views > 1 && is_control_on_view(entry) && url_query(&entry->url).len &&
           !trail->has_new_value;
}

static bool is_mix(const struct entry *entry)
{
    return is_control_on_view(entry) && address_count_fields(&entry->url) > 1;
}

static uint64_t mix_group(const struct entry *entry)
{
    return hash_join(route_stem_hash(&entry->url, 0), GROUP_MIXES);
}

/* Walks the values of an entry's parameters, and the items of those that are lists. Set the first two. */
struct value_walk {
    uint64_t group;
    str query, name, items;
};

/* Gives a key for the next one. */
static bool next_value(struct value_walk *walk, uint64_t *key)
{
    while (!walk->items.len || value_is_token(walk->items))
        if (!url_query_next(&walk->query, &walk->name, &walk->items))
            return false;
    *key = hash64(walk->name, walk->group) + value_hash(value_next_item(&walk->items));
    return true;
}

static unsigned count_mixed_fields(const struct entry *entry)
{
    return MIN(address_count_fields(&entry->url), MAX_MIXED_FIELDS);
}

/* A request with more parameters does not count, as it may have shown fewer rows. */
static bool is_tried(const struct routes *routes, uint64_t value, unsigned fields)
{
    for (unsigned count = 1; count <= fields; count++)
        if (fact_count(routes, FACT_TRIED, hash_join(value, count)))
            return true;
    return false;
}

static bool has_untried_value(const struct routes *routes, const struct entry *entry)
{
    struct value_walk walk = {.group = mix_group(entry), .query = url_query(&entry->url)};
    unsigned fields = count_mixed_fields(entry);
    for (uint64_t value; next_value(&walk, &value);)
        if (!is_tried(routes, value, fields))
            return true;
    return false;
}

static void note_tried_values(struct routes *routes, const struct entry *entry)
{
    struct value_walk walk = {.group = mix_group(entry), .query = url_query(&entry->url)};
    unsigned fields = count_mixed_fields(entry);
    for (uint64_t value; next_value(&walk, &value);)
        if (!is_tried(routes, value, fields))
            count_fact(routes, FACT_TRIED, hash_join(value, fields));
}

static bool names_picture(const struct entry *entry)
{
    return name_is_picture(url_target(&entry->url)) || name_is_picture(entry->discovery.label);
}

/* The key of the group's account; 0 if the entry is in no such group. */
static uint64_t group_of(const struct routes *routes, const struct entry *entry, enum group group)
{
    if (group == GROUP_PICTURES)
        return routes->options.skips_assets && names_picture(entry) ? ~entry_route_hash(entry) : 0;
    if (!routes->options.limits_traps || !(entry->discovery.trail.views || entry->discovery.trail.tools) ||
        (media_url_is_document(&entry->url) && !is_export_of_view(entry)))
        return 0;
    if (group == GROUP_CONTROL)
        return is_control_on_view(entry) ? ~control_group(entry) : 0;
    if (group == GROUP_MIXES)
        return is_mix(entry) ? mix_group(entry) : 0;
    return is_deep_in_machinery(routes, entry) ? area_of(&entry->url) : 0;
}

static void answer_groups(struct routes *routes, const struct entry *entry, bool is_idle, bool is_picture)
{
    for (enum group group = 0; group < GROUP_COUNT; group++) {
        uint64_t key = group_of(routes, entry, group);
        bool brings_nothing = group == GROUP_PICTURES ? is_picture : is_idle;
        if (key)
            record_answer(routes, key, brings_nothing ? YIELD_NOTHING : YIELD_CONTENT, 0);
    }
}

/* --- Answers. --- */

/* Controls that share a route, such as a record's searches, need not share its worth. */
static uint64_t control_key(const struct entry *entry)
{
    const struct trail *trail = &entry->discovery.trail;
    return hash_join(entry_route_hash(entry), trail->views ? ~trail->label_key : trail->label_key);
}

/* What lies behind a view knows that view's route by its chain. */
static uint64_t way_key(uint32_t chain)
{
    return hash_join(chain, 1);
}

static void fetch_left_out(struct routes *routes, uint64_t key)
{
    size_t kept = 0;
    VEC_EACH (url, &routes->left_out) {
        if (url->route == (uint32_t)key || url->label == (uint32_t)key || url->way == (uint32_t)key)
            VEC_PUSH(&routes->reopened, url->id);
        else
            routes->left_out.items[kept++] = *url;
    }
    routes->left_out.count = kept;
}

/* Returns whether it is news that the account brings content. */
static bool settle(struct routes *routes, uint64_t key, const struct entry *page, const struct answer *answer)
{
    /* The first answer of any route brings that route's own headings and help, so it proves nothing. */
    const struct account *account = account_of(routes, key);
    bool is_news = answer->yield == YIELD_CONTENT && (account->answers || answer->has_names) &&
                   answer->is_compared && (account->left_out || page->discovery.standing >= STANDING_LONE) &&
                   !has_verdict(routes, FINDING_FRUITFUL, key);
    if (is_news)
        add_verdict(routes, FINDING_FRUITFUL, key);
    record_answer(routes, key, answer->yield, (uint32_t)answer->text);
    return is_news;
}

static bool settle_control(struct routes *routes, const struct entry *page, const struct answer *answer)
{
    uint64_t key = control_key(page);
    bool is_news = settle(routes, key, page, answer);
    if (account_of(routes, key)->without_content == VIEW_SAMPLES)
        add_verdict(routes, FINDING_IDLE, key);
    return is_news;
}

void sampling_note_answer(struct routes *routes, const struct entry *page, const struct answer *answer)
{
    const struct discovery *discovery = &page->discovery;
    bool is_news = settle(routes, entry_route_hash(page), page, answer);
    if (discovery->standing >= STANDING_LONE)
        is_news |= settle_control(routes, page, answer);
    if (is_news)
        fetch_left_out(routes, entry_route_hash(page));
    /* The target of a redirect knows the control that led to it by its label alone. */
    bool follows_control =
        discovery->redirects && discovery->standing >= STANDING_LONE && discovery->trail.label_key;
    if (follows_control && settle(routes, entry_label_hash(page), page, answer))
        fetch_left_out(routes, entry_label_hash(page));
    /* A view that says nothing itself may still be the way to its record's file. */
    uint32_t chain = discovery->trail.chain;
    if (answer->is_file && discovery->trail.views && chain && settle(routes, way_key(chain), page, answer))
        fetch_left_out(routes, way_key(chain));
}

void sampling_note_verdict(struct routes *routes, const struct entry *page, enum yield yield, bool is_view)
{
    str type = page->version.content_type;
    answer_groups(routes, page, yield < YIELD_CONTENT && (is_view || !media_type_is_html(type)),
                  is_view || str_starts_nocase(type, S("image/")));
}

void routes_observe_nothing(struct routes *routes, const struct entry *entry)
{
    if (is_likely_view(routes, entry))
        record_answer(routes, entry_route_hash(entry), YIELD_NOTHING, (uint32_t)entry->id);
    if (entry->discovery.standing >= STANDING_LONE)
        answer_groups(routes, entry, true, false);
}

url_id routes_take_reopened(struct routes *routes)
{
    return routes->reopened.count ? routes->reopened.items[--routes->reopened.count] : 0;
}

/* --- Verdicts. --- */

/* A record that only repeats known text starts a chain too, but its views at plain paths are as few as any
 * other's. */
static bool may_be_combination(const struct entry *entry)
{
    const struct trail *trail = &entry->discovery.trail;
    return chain_of(entry) &&
           (trail->views || trail->tools || url_query(&entry->url).len || address_is_dated(&entry->url));
}

static unsigned samples_of_view(const struct entry *entry)
{
    if (counts_selection(entry) || (!entry->discovery.trail.views && address_chooses_filter(&entry->url)))
        return SELECTION_SAMPLES;
    return is_later_page(entry) || counts_records(entry) ? PAGE_SAMPLES : VIEW_SAMPLES;
}

static struct reason judge_view(const struct routes *routes, const struct entry *entry,
                                const struct account *account)
{
    if (routes->options.limits_traps && account->identical >= VIEW_SAMPLES)
        return NOTICE;
    if (account->without_content < samples_of_view(entry))
        return NO_REASON;
    if (routes->options.limits_traps && may_be_combination(entry))
        return COMBINATION;
    return routes->options.skips_views ? VIEW : NO_REASON;
}

static struct reason judge_page(const struct routes *routes, const struct entry *entry,
                                const struct account *account)
{
    if (!routes->options.limits_traps || !url_query(&entry->url).len ||
        entry->discovery.trail.has_new_value || account->without_news < PAGE_SAMPLES ||
        address_has_page_number(&entry->url))
        return NO_REASON;
    return TRAP("a known page under other parameters, of a kind that brought nothing new");
}

/* An update takes no more samples than the first run did. */
static bool stays_out(const struct routes *routes, const struct entry *entry)
{
    enum reason_code code = entry->state == STATE_SKIPPED ? entry->reason.code : REASON_NONE;
    return (code == REASON_VIEW && routes->options.skips_views) ||
           ((code == REASON_NOTICE || code == REASON_TRAP) && routes->options.limits_traps);
}

static bool is_idle_control(const struct routes *routes, const struct entry *entry)
{
    return entry->discovery.standing >= STANDING_VIEW &&
           has_verdict(routes, FINDING_IDLE, control_key(entry)) &&
           !has_verdict(routes, FINDING_FRUITFUL, control_key(entry));
}

static bool is_fruitful(const struct routes *routes, const struct entry *entry, uint64_t route)
{
    if (entry->discovery.standing >= STANDING_LONE &&
        (has_verdict(routes, FINDING_FRUITFUL, entry_label_hash(entry)) ||
         has_verdict(routes, FINDING_FRUITFUL, way_key(new_chain(entry)))))
        return true;
    return has_verdict(routes, FINDING_FRUITFUL, route) && !is_idle_control(routes, entry);
}

/* A reason to leave a URL out, and the account that gives it. */
struct objection {
    struct reason reason;
    uint64_t key;
};

static struct objection judge_group(struct routes *routes, const struct entry *entry, enum group group)
{
    uint64_t key = group_of(routes, entry, group);
    if (!key || account_of(routes, key)->without_content < VIEW_SAMPLES ||
        (group == GROUP_MIXES && has_untried_value(routes, entry)))
        return (struct objection){0};
    return (struct objection){group == GROUP_PICTURES ? PICTURE : COMBINATION, key};
}

static struct objection find_objection(struct routes *routes, const struct entry *entry)
{
    struct objection objection = judge_group(routes, entry, GROUP_PICTURES);
    if (objection.key || entry->discovery.standing == STANDING_NAME)
        return objection;
    uint64_t key = entry_route_hash(entry);
    if (is_fruitful(routes, entry, key))
        return objection;
    if (has_verdict(routes, FINDING_FRUITFUL, key))
        key = control_key(entry);
    if (stays_out(routes, entry))
        return (struct objection){entry->reason, key};
    for (enum group group = 0; group < GROUP_PICTURES && !objection.key; group++)
        objection = judge_group(routes, entry, group);
    if (objection.key)
        return objection;
    const struct account *account = account_of(routes, key);
    return (struct objection){
        (is_likely_view(routes, entry) ? judge_view : judge_page)(routes, entry, account), key};
}

static bool is_late_sample(struct routes *routes, uint64_t key)
{
    uint32_t number = ++account_of(routes, key)->left_out;
    return number >= FIRST_LATE_SAMPLE && (number & (number - 1)) == 0;
}

struct reason sampling_judge(struct routes *routes, const struct entry *entry)
{
    struct objection objection = find_objection(routes, entry);
    if (!objection.reason.code || (is_late_sample(routes, objection.key) && !stays_out(routes, entry))) {
        for (enum group group = 0; group < GROUP_COUNT; group++)
            if (group_of(routes, entry, group))
                account_of(routes, group_of(routes, entry, group))->sent++;
        if (entry->discovery.standing >= STANDING_VIEW)
            account_of(routes, control_key(entry))->sent++;
        if (entry->discovery.standing >= STANDING_SERIES)
            note_tried_values(routes, entry);
        return NO_REASON;
    }
    if (routes->left_out.count < MAX_LEFT_OUT)
        VEC_PUSH(&routes->left_out,
                 (struct left_out){entry->id, (uint32_t)entry_route_hash(entry),
                                   (uint32_t)entry_label_hash(entry), (uint32_t)way_key(new_chain(entry))});
    return objection.reason;
}

/* Whether the answers that are under way may end its requests. */
static bool is_undecided(struct routes *routes, uint64_t key)
{
    const struct account *account = account_of(routes, key);
    /* A notice shows one answer later, since its first is new. */
    bool may_be_notice = account->identical + 1 == VIEW_SAMPLES && account->answers == VIEW_SAMPLES;
    unsigned idle = may_be_notice ? account->identical : account->without_content;
    return account->sent <= MAX_AWAITED && idle < VIEW_SAMPLES &&
           idle + account->sent >= account->answers + (unsigned)VIEW_SAMPLES;
}

bool routes_awaits_samples(struct routes *routes, const struct entry *entry)
{
    if (entry->version.formats || entry->discovery.role != ROLE_PAGE)
        return false;
    for (enum group group = 0; group < GROUP_COUNT; group++) {
        uint64_t key = group_of(routes, entry, group);
        if (key && is_undecided(routes, key))
            return true;
    }
    if (entry->discovery.standing >= STANDING_LONE && !is_fruitful(routes, entry, entry_route_hash(entry)) &&
        is_undecided(routes, entry_route_hash(entry)))
        return true;
    return entry->discovery.standing >= STANDING_VIEW &&
           !has_verdict(routes, FINDING_FRUITFUL, control_key(entry)) &&
           is_undecided(routes, control_key(entry));
}
