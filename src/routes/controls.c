/* A control is a label that stands on several records' URLs of one route. */
#include "routes/address.h"
#include "routes/routes_private.h"

enum {
    VARIANT_COUNT = 3
};

/* A record's title may be any of a control's last two segments: /star/TITLE, /TITLE/star. */
static uint32_t variant_of(const struct url *url, uint32_t blanks, unsigned variant)
{
    return variant ? blanks | address_last_blank(url) >> (variant - 1) : blanks;
}

static uint64_t control_key(const struct url *url, uint32_t blanks, uint32_t label_key)
{
    return hash_join(route_hash(url, blanks), label_key);
}

bool find_control(const struct routes *routes, const struct url *url, uint32_t label_key, uint32_t *blanks)
{
    for (unsigned variant = 0; variant < VARIANT_COUNT; variant++) {
        uint64_t key = control_key(url, variant_of(url, *blanks, variant), label_key);
        if (fact_count(routes, FACT_CONTROL, key) >= MIN_REPEATS ||
            has_verdict(routes, FINDING_CONTROL, key)) {
            *blanks = variant_of(url, *blanks, variant);
            return true;
        }
    }
    return false;
}

bool route_has_counts(const struct routes *routes, const struct url *url, uint32_t blanks)
{
    return fact_count(routes, FACT_CONTROL, control_key(url, blanks, COUNT_KEY)) >= MIN_REPEATS;
}

bool is_control(const struct routes *routes, const struct entry *entry)
{
    uint32_t blanks = entry->discovery.blanks;
    if (entry->discovery.standing < STANDING_LONE)
        return false;
    /* Record 3 may happen to have 3 votes. */
    return find_control(routes, &entry->url, entry->discovery.trail.label_key, &blanks) ||
           (count_in_label(entry->discovery.label).len &&
            find_control(routes, &entry->url, COUNT_KEY, &blanks));
}

bool note_control(struct routes *routes, const struct survey *survey, const struct link_reading *reading)
{
    const struct url *url = &survey->links[reading->index].url;
    /* A menu's link under a fresh token on every page is no control on a record. */
    bool may_be_same_link = !reading->is_about_page && address_has_token(url);
    bool is_new = false;
    uint64_t keys[VARIANT_COUNT];
    for (unsigned variant = 0; variant < VARIANT_COUNT; variant++) {
        uint64_t key = keys[variant] =
            control_key(url, variant_of(url, reading->blanks, variant), reading->label_key);
        if ((variant && key == keys[0]) || (variant > 1 && key == keys[1]))
            continue;
        unsigned count = fact_count(routes, FACT_CONTROL, key);
        if (!may_be_same_link || count_fact(routes, FACT_ON_PAGE, on_page(survey, key)) || !count)
            count_fact(routes, FACT_CONTROL, key);
        if (count + 1 == MIN_REPEATS && routes->options.guards_actions && !reading->is_known_to_read &&
            fact_count(routes, FACT_CONTROL, key) == MIN_REPEATS)
            add_verdict(routes, FINDING_CONTROL, key);
        is_new |= !variant && !count;
    }
    return is_new;
}

void add_control(struct routes *routes, const struct url *url, const struct link_reading *reading)
{
    add_verdict(routes, FINDING_CONTROL, control_key(url, reading->blanks, reading->label_key));
}
