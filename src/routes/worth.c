/* Whether a URL is worth its request: chains are cut off, and routes that bring nothing are sampled. */
#include "model/media.h"
#include "routes/address.h"
#include "routes/routes_private.h"

#define TRAP(cause) REASON_OF(REASON_TRAP, "trap: " cause "; to fetch it, use --no-trap-limits")
#define NOTICE \
    REASON_OF(REASON_NOTICE, \
              "notice: its route gives the same answer each time; to fetch it, use --no-trap-limits")
#define VIEW \
    REASON_OF(REASON_VIEW, "view: samples of its route brought nothing new; to fetch it, use --views keep")
#define COMBINATION TRAP("a combination of views, of a kind that brought nothing new")

enum {
    /* Answers in a row, after which a route is only sampled. */
    VIEW_SAMPLES = 4,
    PAGE_SAMPLES = 20,
    PREVIEW_SAMPLES = 2,
    FIRST_LATE_SAMPLE = 8, /* of those that are left out; then each at twice the number of the last */

    /* Pages at plain addresses are read only now and then, but for a while after a sign of views or traps. */
    READING_INTERVAL = 64,
    WATCHED_PAGES = 32,
};

static struct site *site_of(struct routes *routes, const struct url *url)
{
    return &routes->sites[origin_hash(url) % SITE_COUNT];
}

void watch_site(struct routes *routes, const struct url *url)
{
    site_of(routes, url)->pages_since_sign = 0;
}

static bool wants_fingerprint(struct routes *routes, const struct entry *entry)
{
    if (role_is_embedded(entry->discovery.role))
        return false;
    if (entry->discovery.trail.chain || entry->discovery.trail.tools ||
        entry->discovery.standing > STANDING_ONWARD || !address_is_plain(&entry->url))
        return true;
    struct site *site = site_of(routes, &entry->url);
    if (site->pages_since_sign == WATCHED_PAGES)
        return ++site->plain_pages % READING_INTERVAL == 0;
    site->pages_since_sign++;
    return true;
}

bool is_likely_view(const struct routes *routes, const struct entry *entry)
{
    enum standing standing = entry->discovery.standing;
    return standing == STANDING_VIEW || standing == STANDING_SORTING || is_control(routes, entry);
}

/* An index may be cut off, and what it listed until then is still fetched. */
uint64_t chain_of(const struct entry *entry)
{
    const struct trail *trail = &entry->discovery.trail;
    if (!trail->chain || trail->is_echo)
        return 0;
    return trail->is_listed ? hash_join(trail->chain, 0) : trail->chain;
}

static struct reason judge_view(const struct routes *routes, const struct entry *entry,
                                const struct account *account)
{
    if (routes->options.limits_traps && account->identical >= VIEW_SAMPLES)
        return NOTICE;
    /* A list's later pages may repeat other lists for a while, and still be the only way to a record. */
    if (account->without_content < (address_has_page_number(&entry->url) ? PAGE_SAMPLES : VIEW_SAMPLES))
        return NO_REASON;
    if (routes->options.limits_traps && chain_of(entry))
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

static struct reason sample_route(struct routes *routes, const struct entry *entry)
{
    uint64_t route = entry_route_hash(entry);
    if (has_verdict(routes, FINDING_FRUITFUL, route))
        return NO_REASON;
    bool is_view = is_likely_view(routes, entry), is_old = stays_out(routes, entry);
    struct account *account = account_of(routes, route);
    struct reason reason =
        is_old ? entry->reason : (is_view ? judge_view : judge_page)(routes, entry, account);
    if (!reason.code)
        return NO_REASON;
    uint32_t number = ++account->left_out;
    if (!is_old && number >= FIRST_LATE_SAMPLE && (number & (number - 1)) == 0)
        return NO_REASON;
    if (routes->left_out.count < MAX_LEFT_OUT)
        VEC_PUSH(&routes->left_out, (struct left_out){entry->id, route});
    return reason;
}

static struct reason judge_chain(const struct routes *routes, const struct entry *entry)
{
    if (!routes->options.limits_traps || !chain_of(entry) ||
        !has_verdict(routes, FINDING_CUT, chain_of(entry)))
        return NO_REASON;
    if (is_likely_view(routes, entry))
        return COMBINATION;
    return address_is_dated(&entry->url) ? TRAP("a calendar whose pages bring nothing new")
                                         : TRAP("a series whose pages differ only in numbers, or not at all");
}

static struct reason judge(struct routes *routes, const struct entry *entry)
{
    const struct discovery *discovery = &entry->discovery;
    if (entry->version.formats || discovery->role <= ROLE_SITEMAP)
        return NO_REASON;
    if (routes->options.skips_assets && role_is_embedded(discovery->role) &&
        !media_url_is_document(&entry->url))
        return REASON_OF(REASON_LINK_KIND, "asset: no output would hold it; to fetch it, use --views keep");
    bool is_counted = routes->options.is_preview || discovery->standing >= STANDING_LONE;
    if (is_counted && ++account_of(routes, entry_route_hash(entry))->sent > PREVIEW_SAMPLES &&
        routes->options.is_preview)
        return REASON_OF(REASON_PREVIEW, "a preview only samples each route");
    if (routes->options.limits_traps && growth_is_cut(routes, &discovery->trail))
        return TRAP("an address that grows with every link");
    if (role_is_embedded(discovery->role) || discovery->standing == STANDING_NAME)
        return NO_REASON;
    struct reason reason = judge_chain(routes, entry);
    return reason.code ? reason : sample_route(routes, entry);
}

struct route_verdict routes_judge_worth(struct routes *routes, const struct entry *entry)
{
    struct reason reason = judge(routes, entry);
    return (struct route_verdict){reason, !reason.code && wants_fingerprint(routes, entry)};
}

bool routes_awaits_samples(struct routes *routes, const struct entry *entry)
{
    if (entry->discovery.standing < STANDING_LONE || entry->version.formats)
        return false;
    const struct account *account = account_of(routes, entry_route_hash(entry));
    return account->sent == VIEW_SAMPLES + 1 && account->answers <= VIEW_SAMPLES;
}

void reopen_route(struct routes *routes, uint64_t route)
{
    add_verdict(routes, FINDING_FRUITFUL, route);
    struct account *account = account_of(routes, route);
    if (!account->left_out)
        return;
    account->left_out = 0;
    size_t kept = 0;
    VEC_EACH (url, &routes->left_out) {
        if (url->route == route)
            VEC_PUSH(&routes->reopened, url->id);
        else
            routes->left_out.items[kept++] = *url;
    }
    routes->left_out.count = kept;
}

url_id routes_take_reopened(struct routes *routes)
{
    return routes->reopened.count ? routes->reopened.items[--routes->reopened.count] : 0;
}
