/* What a logged-in crawl must not request, and what it must try alone first. */
#include "routes/routes_private.h"

#define ACTION(code, cause) REASON_OF(code, cause "; to fetch it, use --allow-action")
#define SWITCH ACTION(REASON_SWITCH, "switch: its answer showed that it sets something in the session")

enum {
    MAX_SWITCHES = 8, /* on one route; each costs a login */
    MAX_TRIALS = 256, /* on one origin, outside the template; each stops all other requests */
};

static bool is_guarded(const struct routes *routes, const struct entry *entry)
{
    return routes->options.guards_actions && entry->discovery.role == ROLE_PAGE && url_is_http(&entry->url);
}

/* A name in the content that merely redirects to a known page must not close its route to the others. */
static bool is_on_switch_route(const struct routes *routes, const struct entry *entry)
{
    uint64_t route = entry_route_hash(entry);
    return has_verdict(routes, FINDING_SWITCH, route) &&
           (is_in_template(routes, entry) || fact_count(routes, FACT_SWITCHES, route) >= MAX_SWITCHES);
}

/* "Open in a new window" has a route of its own on each page, and each would cost a login. */
static bool has_label_of_switches(const struct routes *routes, const struct entry *entry)
{
    unsigned switches = fact_count(routes, FACT_SWITCHES, entry_label_hash(entry));
    return entry->discovery.label.len && switches >= MIN_REPEATS &&
           switches > fact_count(routes, FACT_CLEARED, entry_label_hash(entry)) &&
           routes_is_doubtful(routes, entry);
}

struct reason routes_judge_safety(const struct routes *routes, const struct entry *entry)
{
    const struct discovery *discovery = &entry->discovery;
    if (!is_guarded(routes, entry))
        return NO_REASON;
    if (entry->reason.code == REASON_SWITCH)
        return SWITCH;
    if (discovery->standing == STANDING_SORTING)
        return ACTION(REASON_SORT_ORDER,
                      "action link: it sets an order or a style, which a site may remember");
    if (discovery->standing >= STANDING_LONE &&
        (is_on_switch_route(routes, entry) || has_label_of_switches(routes, entry)))
        return SWITCH;
    if (discovery->standing < STANDING_LONE || discovery->trail.is_known_to_read)
        return NO_REASON;
    uint64_t route = entry_route_hash(entry);
    if (has_verdict(routes, FINDING_CHOICES, route) && !has_verdict(routes, FINDING_CHILDREN, route))
        return ACTION(REASON_CONTROL, "action link: it is a choice on a record, and is not known to read");
    bool leads_to_record =
        discovery->standing == STANDING_LONE && is_worded_like_names(routes, &entry->url, discovery->blanks);
    if (!leads_to_record && (entry->reason.code == REASON_CONTROL || is_control(routes, entry)))
        return ACTION(REASON_CONTROL,
                      "action link: every record has this control, and it is not known to read");
    return NO_REASON;
}

bool routes_is_doubtful(const struct routes *routes, const struct entry *entry)
{
    /* "Show only mine" reads, and is a switch all the same. */
    bool is_trusted = entry->discovery.trail.is_known_to_read && entry->discovery.standing != STANDING_LONE;
    if (!is_guarded(routes, entry) || is_trusted || entry->version.formats)
        return false;
    uint64_t route = entry_route_hash(entry);
    if (fact_count(routes, FACT_CLEARED, route) || fact_count(routes, FACT_SWITCHES, route) >= MAX_SWITCHES)
        return false;
    return routes->sites[origin_hash(&entry->url) % SITE_COUNT].trials < MAX_TRIALS ||
           is_in_template(routes, entry);
}

struct reason routes_end_trial(struct routes *routes, const struct entry *entry, bool is_switch)
{
    struct site *site = &routes->sites[origin_hash(&entry->url) % SITE_COUNT];
    site->trials = (uint16_t)MIN(site->trials + 1, MAX_TRIALS);
    count_fact(routes, is_switch ? FACT_SWITCHES : FACT_CLEARED, entry_route_hash(entry));
    count_fact(routes, is_switch ? FACT_SWITCHES : FACT_CLEARED, entry_label_hash(entry));
    if (!is_switch)
        return NO_REASON;
    add_verdict(routes, FINDING_SWITCH, entry_route_hash(entry));
    return SWITCH;
}

bool routes_note_sign(struct routes *routes, const struct url *url, str sign, bool is_ordinary)
{
    uint64_t key = hash64(sign, origin_hash(url));
    if (is_ordinary)
        count_fact(routes, FACT_ORDINARY_SIGN, key);
    return fact_count(routes, FACT_ORDINARY_SIGN, key);
}
