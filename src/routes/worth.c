/* Whether a URL is worth its request: chains are cut off, and routes that bring nothing are sampled. */
#include "model/media.h"
#include "routes/address.h"
#include "routes/routes_private.h"

enum {
    PREVIEW_SAMPLES = 2,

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

static bool is_plain_page(const struct entry *entry)
{
    return !entry->discovery.trail.chain && !entry->discovery.trail.tools &&
           entry->discovery.standing <= STANDING_ONWARD && address_is_plain(&entry->url);
}

/* Answers count and not requests, or those that run ahead of the parser would end the watch too soon. */
void note_watched_page(struct routes *routes, const struct entry *page)
{
    struct site *site = site_of(routes, &page->url);
    if (site->pages_since_sign < WATCHED_PAGES && is_plain_page(page))
        site->pages_since_sign++;
}

/* Many static files repeat others. The watch goes on while most do, as they soon will in a trap. */
void note_idle_page(struct routes *routes, const struct entry *page)
{
    struct site *site = site_of(routes, &page->url);
    if (is_plain_page(page) && address_is_static(&page->url))
        site->pages_since_sign -= MIN(site->pages_since_sign, 2);
    else
        watch_site(routes, &page->url);
}

static bool wants_fingerprint(struct routes *routes, const struct entry *entry)
{
    if (nesting_is_counted(entry))
        return true;
    if (role_is_embedded(entry->discovery.role))
        return false;
    if (!is_plain_page(entry))
        return true;
    struct site *site = site_of(routes, &entry->url);
    return site->pages_since_sign < WATCHED_PAGES || ++site->plain_pages % READING_INTERVAL == 0;
}

bool is_likely_view(const struct routes *routes, const struct entry *entry)
{
    enum standing standing = entry->discovery.standing;
    return standing == STANDING_VIEW || standing == STANDING_SORTING || is_control(routes, entry);
}

bool is_asked_for(const struct routes *routes, const struct entry *entry)
{
    const struct routes_options *options = &routes->options;
    const struct discovery *discovery = &entry->discovery;
    /* A wide pattern also admits the combinations of views, which stay what they are. */
    return options->guards_actions && options->is_allowed && discovery->standing >= STANDING_LONE &&
           discovery->standing != STANDING_SORTING && !discovery->trail.is_known_to_read &&
           !discovery->trail.chain && !discovery->trail.views &&
           options->is_allowed(options->context, &entry->url);
}

bool is_calendar(const struct url *url)
{
    return url_query(url).len && address_is_dated(url);
}

/* It is named after its first page's route, and one of made-up names has a route for each. */
uint32_t new_chain(const struct entry *page)
{
    if (is_calendar(&page->url))
        return (uint32_t)route_path_hash(&page->url, page->discovery.blanks) | 1;
    uint32_t last = address_last_blank(&page->url);
    return (uint32_t)route_hash(&page->url, page->discovery.blanks | (last > 1 ? last : 0)) | 1;
}

/* An index may be cut off, and what it listed until then is still fetched. */
uint64_t chain_of(const struct entry *entry)
{
    const struct trail *trail = &entry->discovery.trail;
    if (!trail->chain || trail->is_echo)
        return 0;
    return trail->is_listed ? hash_join(trail->chain, 0) : trail->chain;
}

bool routes_may_spare(const struct entry *entry)
{
    if (entry->version.formats)
        return false;
    return nesting_is_counted(entry) ||
           (entry->discovery.role == ROLE_PAGE &&
            (entry->discovery.trail.chain || entry->discovery.standing >= STANDING_VIEW));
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
    if (routes->options.limits_traps && nesting_is_cut(routes, &discovery->trail))
        return TRAP("files that embed ever more files");
    if (role_is_embedded(discovery->role) || is_asked_for(routes, entry))
        return NO_REASON;
    struct reason reason = discovery->standing == STANDING_NAME ? NO_REASON : judge_chain(routes, entry);
    return reason.code ? reason : sampling_judge(routes, entry);
}

struct route_verdict routes_judge_worth(struct routes *routes, const struct entry *entry)
{
    struct reason reason = judge(routes, entry);
    return (struct route_verdict){reason, !reason.code && wants_fingerprint(routes, entry)};
}
