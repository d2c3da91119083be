/* What a page brought, what that says of its route and its chain, and what its links inherit from it. */
#include "routes/address.h"
#include "routes/label.h"
#include "routes/routes_private.h"

enum {
    MAX_WORDS_OF_EXIT = 60,
    DEEPEST_TREE = 30, /* numbered pages that lie deeper are a chain */
    MIN_COMBINED_FIELDS = 3,
};

/* "You are leaving this site": all that is new on it is the address that it was given. */
static bool is_exit(const struct url *url, const struct document *page)
{
    if (page->fingerprint.words.count > MAX_WORDS_OF_EXIT || !address_leads_away(url))
        return false;
    VEC_EACH (link, &page->links)
        if (link->role == ROLE_PAGE && link->url.href.len && !url_same_origin(&link->url, url))
            return true;
    return false;
}

/* Its bytes are new with every choice and order of rows, and the list itself brought nothing. */
bool is_export_of_view(const struct entry *file)
{
    uint8_t views = file->discovery.trail.views;
    return views && file->discovery.standing >= STANDING_LONE &&
           (address_selects_rows(&file->url) ||
            (views == MAX_VIEWS && (address_is_dated(&file->url) || address_is_selection(&file->url))));
}

static enum yield yield_of(struct routes *routes, const struct survey *survey,
                           const struct document *document)
{
    const struct entry *page = survey->page;
    if (document->kind != DOCUMENT_HTML && !document->fingerprint.blocks.count) {
        enum yield yield = yield_of_file(routes, page);
        return is_export_of_view(page) ? MIN(yield, YIELD_WORDS) : yield;
    }
    count_fact(routes, FACT_PAGE_READ, page->id);
    enum yield yield = yield_of_text(routes, &page->url, &document->fingerprint, survey->new_dates);
    if (is_exit(&page->url, document))
        return YIELD_NOTHING;
    if (survey->is_tool ? survey->new_pages : survey->new_names)
        return YIELD_CONTENT;
    /* A tool's text is the program's own. A list with numbered pages has an end, and may be the site's. */
    if (survey->is_tool && !address_has_page_number(&page->url))
        return entry_is_named(page) && has_prose(document) ? yield : MIN(yield, YIELD_WORDS);
    return survey->new_embedded ? MAX(yield, YIELD_WORDS) : yield;
}

/* Records are many and alike too, but an index lists them, or they form a shallow tree. */
static uint32_t cost_of(const struct entry *page, enum yield yield, bool is_view)
{
    bool is_named = page->discovery.standing == STANDING_NAME;
    if (is_view)
        return ONE_IN(150);
    if (yield == YIELD_NOTHING)
        return ONE_IN(400);
    if (address_is_dated(&page->url))
        return is_named ? ONE_IN(5000) : ONE_IN(500);
    bool is_in_tree =
        (is_named || address_has_record_id(&page->url)) && page->discovery.depth <= DEEPEST_TREE;
    return page->discovery.trail.is_listed || is_in_tree ? ONE_IN(60000) : ONE_IN(1500);
}

static bool has_settings(const struct survey *survey)
{
    for (const struct link *link = survey->links; link < survey->links + survey->link_count; link++)
        if (link->role == ROLE_PAGE && link->url.href.len &&
            address_adjusts_page(&link->url, &survey->page->url))
            return true;
    return false;
}

static void settle_chain(struct routes *routes, struct survey *survey, enum yield yield, bool is_view)
{
    const struct entry *page = survey->page;
    uint64_t chain = chain_of(page);
    if (yield >= (is_view ? YIELD_CONTENT : YIELD_WORDS)) {
        if (chain)
            refund_chain(routes, chain, ONE_IN(100));
        return;
    }
    if (chain)
        charge_chain(routes, chain, MAX(cost_of(page, yield, is_view), survey->blank_cost));
    bool is_first_view = is_view && !page->discovery.trail.views && is_likely_view(routes, page);
    survey->chain =
        chain && !is_first_view && !is_calendar(&page->url) ? page->discovery.trail.chain : new_chain(page);
    survey->is_adjustable_calendar = address_is_dated(&page->url) && has_settings(survey);
    note_idle_page(routes, page);
}

/* A file that differs from another only in its counters is kept, but does not keep a series going. */
static bool repeats_shape(struct routes *routes, const struct entry *page, const struct document *document)
{
    return document->shape &&
           !learn_text(routes, TABLE_BLOCKS, hash_join(origin_hash(&page->url), document->shape));
}

static bool says_the_same(const struct stored_version *version, const struct stored_version *previous)
{
    return hash128_eq(previous->hash, version->hash) ||
           (previous->text_hash && previous->text_hash == version->text_hash);
}

/* A view looks new if the page that it shows was not read, as after a 304. Its earlier verdict stands then.
 */
static bool can_be_compared(const struct routes *routes, const struct entry *page,
                            const struct stored_version *previous)
{
    return !previous->formats || (!says_the_same(&page->version, previous) &&
                                  fact_count(routes, FACT_PAGE_READ, page->discovery.referrer));
}

/* A known page under other parameters, none of which is new. */
static bool is_copy(struct routes *routes, const struct entry *page, uint64_t content)
{
    return !learn_text(routes, TABLE_BLOCKS, hash64(url_without_query(&page->url), content)) &&
           url_query(&page->url).len && page->discovery.role == ROLE_PAGE &&
           !page->discovery.trail.has_new_value && !entry_is_named(page);
}

/* Known rows under another filter or page size, which may change the counts around them. */
static bool repeats_list(const struct survey *survey, enum yield yield)
{
    const struct entry *page = survey->page;
    const struct url *url = &page->url;
    if (yield > YIELD_NUMBERS || survey->has_new_image || entry_is_named(page) || !url_query(url).len ||
        page->discovery.role != ROLE_PAGE || address_is_dated(url) || address_page_number(url) > 1)
        return false;
    if (yield == YIELD_NOTHING && address_has_amount(url, page->discovery.label))
        return true;
    return address_is_selection(url) &&
           (yield == YIELD_NOTHING || page->discovery.standing == STANDING_CONTROL);
}

static bool turns_out_view(const struct routes *routes, const struct survey *survey, enum yield yield,
                           const struct document *document)
{
    const struct entry *page = survey->page;
    if (survey->is_tool && (yield < YIELD_CONTENT || (survey->new_pages && !has_prose(document))))
        return true;
    bool is_noindex = document->noindex;
    /* A long list that is paged in two directions gives each row again at other offsets. */
    if (is_noindex && yield == YIELD_NOTHING && !entry_is_named(page) && url_query(&page->url).len &&
        page->discovery.role == ROLE_PAGE)
        return true;
    if (repeats_list(survey, yield))
        return true;
    if (page->discovery.standing < STANDING_LONE || survey->new_names)
        return false;
    /* Some sites put noindex on all their machinery, and others on every fresh page. */
    bool is_fruitful = has_verdict(routes, FINDING_FRUITFUL, entry_route_hash(page));
    if (is_noindex && !is_fruitful && (is_likely_view(routes, page) || is_in_template(routes, page)))
        return true;
    if (is_likely_view(routes, page))
        return yield < (is_fruitful || survey->new_embedded ? YIELD_WORDS : YIELD_CONTENT);
    return yield == YIELD_NOTHING && !survey->has_new_image;
}

/* What was content stays so, and a view stays one until it says something else and that is content. */
static bool stays_view(const struct routes *routes, const struct entry *page,
                       const struct stored_version *previous, bool looks_like_view)
{
    if (!previous->is_view)
        return false;
    if (looks_like_view || says_the_same(&page->version, previous))
        return true;
    return page->discovery.standing >= STANDING_LONE &&
           !(can_be_compared(routes, page, previous) &&
             has_verdict(routes, FINDING_FRUITFUL, entry_route_hash(page)));
}

void routes_observe(struct routes *routes, struct survey *survey, struct stored_version *version,
                    const struct stored_version *previous, const struct document *document,
                    bool has_fingerprint)
{
    const struct entry *page = survey->page;
    survey->echo = growth_find_echo(routes, page, document);
    if (has_fingerprint && !role_is_embedded(page->discovery.role))
        note_watched_page(routes, page);
    if (survey->has_views)
        watch_site(routes, &page->url);
    if (role_is_embedded(page->discovery.role)) {
        record_answer(routes, route_hash(&page->url, 0), yield_of_file(routes, page), 0);
        nesting_note_file(routes, survey, repeats_shape(routes, page, document));
        return;
    }
    tools_note_page(routes, page, document);
    survey->is_tool = is_tool(routes, page, document);
    survey->leads_to_tools = survey->is_tool || may_lead_to_tools(routes, page, document);
    if (!has_fingerprint) {
        survey->is_view = version->is_view = previous->formats && stays_view(routes, page, previous, false);
        nesting_note_file(routes, survey, false);
        return;
    }
    enum yield yield = yield_of(routes, survey, document);
    uint64_t content = document->fingerprint.blocks.count ? text_hash(&page->url, &document->fingerprint)
                                                          : page->version.hash.low;
    if (routes->options.guards_actions)
        learn_text(routes, TABLE_BLOCKS, labelled_text(content, page));
    struct answer answer = {.yield = yield,
                            .text =
                                is_exit(&page->url, document) ? 1 : content, /* all exits are one notice */
                            .has_names = survey->new_names > 0,
                            .is_file = document->kind != DOCUMENT_HTML,
                            .is_compared = can_be_compared(routes, page, previous)};
    sampling_note_answer(routes, page, &answer);
    bool is_view = (is_copy(routes, page, content) && !survey->new_embedded) ||
                   (!is_asked_for(routes, page) && turns_out_view(routes, survey, yield, document));
    calendar_note_page(routes, survey, document, yield);
    version->is_view = is_view || survey->is_blank;
    if (previous->formats)
        version->is_view = stays_view(routes, page, previous, version->is_view);
    survey->is_view = version->is_view && (is_view || !survey->is_blank);
    sampling_note_verdict(routes, page, yield, survey->is_view);
    if (repeats_shape(routes, page, document))
        yield = MIN(yield, YIELD_NUMBERS);
    settle_chain(routes, survey, yield, survey->is_view);
    nesting_note_page(routes, survey, yield);
}

/* --- What links inherit. --- */

/* The same page under known values, put together in another way. */
static bool is_combination(const struct entry *page, const struct link *link,
                           const struct link_reading *reading)
{
    const struct url *url = &link->url;
    if (address_sorts_page(url, link->label, &page->url) && !address_has_page_number(url))
        return true;
    return address_has_same_path(url, &page->url) && url_query(url).len && !reading->has_new_value &&
           !address_has_token(url) && !address_has_page_number(url) && !address_is_dated(url) &&
           (reading->route != entry_route_hash(page) || address_count_fields(url) >= MIN_COMBINED_FIELDS);
}

/* On a page that brought nothing. */
static enum standing standing_in_chain(const struct routes *routes, const struct survey *survey,
                                       const struct link *link, const struct link_reading *reading)
{
    const struct entry *page = survey->page;
    if (!reading)
        return STANDING_SERIES;
    if (reading->standing == STANDING_NAME && survey->is_view && label_is_dated(link))
        return STANDING_VIEW; /* a revision in a history */
    if (reading->standing == STANDING_ONWARD && address_is_dated(&page->url) &&
        address_adjusts_page(&link->url, &page->url) && reading->label_kind != LABEL_ONWARD &&
        !address_has_page_number(&link->url))
        return STANDING_VIEW; /* a calendar's zoom */
    if (reading->standing == STANDING_NAME && reading->route == entry_route_hash(page) &&
        address_has_same_path(&link->url, &page->url) && address_is_dated(&link->url))
        return STANDING_SERIES; /* a calendar's next month, whatever it is called */
    if (reading->standing == STANDING_NAME)
        return has_verdict(routes, FINDING_CUT, survey->chain) ? STANDING_SERIES : STANDING_NAME;
    if (reading->standing != STANDING_ONWARD)
        return reading->standing;
    bool varies_view = survey->is_view && address_has_same_path(&link->url, &page->url);
    return varies_view || is_combination(page, link, reading) ? STANDING_VIEW : STANDING_SERIES;
}

/* A record may only repeat the text of its list, and has its own views all the same. A search is none. */
static bool is_view_of_record(const struct survey *survey, const struct link_reading *reading)
{
    return reading && reading->standing == STANDING_VIEW && entry_is_named(survey->page) &&
           !survey->is_view && !survey->page->discovery.trail.chain &&
           !address_is_dated(&survey->page->url) && !address_selects_rows(&survey->links[reading->index].url);
}

static bool is_listed(const struct entry *page, const struct url *url)
{
    return !page->discovery.trail.is_listed && route_hash(url, 0) != route_hash(&page->url, 0) &&
           (!address_has_same_path(url, &page->url) || address_has_record_id(url)) && !address_is_dated(url);
}

/* A record's or a day's document may have its page's address too, but that page has no settings. */
static bool exports_view(const struct survey *survey, const struct url *url)
{
    const struct url *page = &survey->page->url;
    bool is_selection = survey->is_view && address_is_selection(page);
    return (survey->is_adjustable_calendar || is_selection) && address_exports_page(url, page);
}

static void describe_link_on_tool(const struct routes *routes, const struct entry *tool,
                                  const struct url *url, struct discovery *discovery)
{
    discovery->trail.tools = (uint8_t)MIN(tool->discovery.trail.tools + 1, MAX_TOOLS);
    if (discovery->standing < STANDING_LONE && tools_lead_to_tool(routes, tool, url)) {
        discovery->standing = STANDING_VIEW;
        discovery->trail.is_known_to_read = true; /* as it was taken to be */
    }
}

/* A filter that the session keeps would narrow every list that is fetched after it, so it goes last. */
static bool waits_as_filter(const struct routes *routes, const struct entry *page, const struct url *url)
{
    /* Records at paths of their own may all name the filter of their list. */
    return routes->options.guards_actions && address_chooses_filter(url) && !address_has_page_number(url) &&
           !address_chooses_filter(&page->url) && !has_siblings(routes, url);
}

void routes_describe_link(const struct routes *routes, const struct survey *survey, const struct link *link,
                          const struct link_reading *reading, struct discovery *discovery)
{
    struct trail *trail = &discovery->trail;
    *trail = (struct trail){0};
    discovery->standing = reading ? reading->standing : STANDING_ONWARD;
    discovery->blanks = reading ? reading->blanks : 0;
    if (role_is_embedded(link->role) && address_is_static(&link->url))
        discovery->blanks = address_last_blank(&link->url);
    if (reading)
        *trail = (struct trail){.label_key = reading->label_key,
                                .has_new_value = reading->has_new_value,
                                .is_known_to_read = reading->is_known_to_read,
                                .is_only_form =
                                    routes->options.guards_actions && is_only_form(routes, survey, reading)};
    if (discovery->standing == STANDING_ONWARD)
        trail->is_known_to_read = true;
    if (survey->chain && !role_is_embedded(link->role) && !is_view_of_record(survey, reading)) {
        discovery->standing = (uint8_t)standing_in_chain(routes, survey, link, reading);
        trail->chain = survey->chain;
        trail->is_listed = discovery->standing < STANDING_LONE && is_listed(survey->page, &link->url);
    }
    if (survey->is_view && link->role == ROLE_PAGE) {
        trail->views = (uint8_t)MIN(survey->page->discovery.trail.views + 1, MAX_VIEWS);
        if (discovery->standing < STANDING_LONE && address_has_amount(&link->url, link->label)) {
            discovery->standing = STANDING_VIEW; /* a page size */
            trail->is_known_to_read = true;
        }
    }
    /* The user has asked for the records, and not for each way to show them. */
    if (!trail->views && discovery->standing >= STANDING_LONE &&
        address_has_same_path(&link->url, &survey->page->url) && is_asked_for(routes, survey->page))
        trail->views = 1;
    if (reading && discovery->standing < STANDING_VIEW &&
        (waits_as_filter(routes, survey->page, &link->url) || address_only_leads_away(&link->url))) {
        trail->is_known_to_read |= discovery->standing < STANDING_LONE;
        discovery->standing = STANDING_VIEW;
    }
    if (link->role == ROLE_PAGE && exports_view(survey, &link->url)) {
        discovery->standing = MAX(discovery->standing, STANDING_VIEW);
        trail->views = MAX_VIEWS;
    }
    if (survey->leads_to_tools && link->role == ROLE_PAGE)
        describe_link_on_tool(routes, survey->page, &link->url, discovery);
    growth_describe_link(survey, &link->url, trail);
    nesting_describe_link(survey, link, discovery);
}

void routes_describe_redirect(const struct entry *from, const struct url *target, struct discovery *discovery)
{
    bool is_renamed = !address_has_same_path(target, &from->url);
    discovery->standing = from->discovery.standing;
    discovery->blanks = is_renamed ? 0 : from->discovery.blanks;
    discovery->label = from->discovery.label;
    discovery->trail = from->discovery.trail;
    /* The site itself sends its visitor there. */
    discovery->trail.is_known_to_read = true;
    if (discovery->standing > STANDING_VIEW)
        discovery->standing = STANDING_VIEW;
}
