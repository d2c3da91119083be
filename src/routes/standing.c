/*
 * Tells names from controls. A name's label differs from link to link on its route, and a control has the
 * same label on every record. Only links that are new, or have a new label, are looked at.
 */
#include "keywords/clauses.h"
#include "keywords/phrase.h"
#include "keywords/words.h"
#include "model/media.h"
#include "routes/address.h"
#include "routes/label.h"
#include "routes/routes_private.h"

enum {
    MIN_NAMES = 3,
    KNOWN_PER_OTHER = 3, /* labels, on a page that keeps its language */
};

static const struct link *link_after(const struct survey *survey, size_t index)
{
    return index + 1 < survey->link_count ? &survey->links[index + 1] : NULL;
}

static uint64_t link_key(const struct url *url, uint32_t label_key)
{
    return hash64(url->href, label_key);
}

bool is_in_template(const struct routes *routes, const struct entry *entry)
{
    return fact_count(routes, FACT_LINK, link_key(&entry->url, entry->discovery.trail.label_key)) >=
           MIN_REPEATS;
}

bool keeps_labels(const struct routes *routes, const struct document *page)
{
    const struct survey survey = {.links = page->links.items, .link_count = page->links.count};
    size_t known = 0, others = 0;
    for (size_t i = 0; i < survey.link_count; i++) {
        const struct link *link = &survey.links[i];
        if (link->role != ROLE_PAGE || !link->label.len)
            continue;
        if (fact_count(routes, FACT_LINK, link_key(&link->url, label_key_of(link, link_after(&survey, i)))))
            known++;
        else
            others++;
    }
    return known > KNOWN_PER_OTHER * others;
}

static uint64_t listed_key(const struct url *url, uint32_t blanks)
{
    return route_hash(url, blanks) + address_wording(url);
}

bool is_worded_like_names(const struct routes *routes, const struct url *url, uint32_t blanks)
{
    return fact_count(routes, FACT_LISTED, listed_key(url, blanks));
}

/* --- Noting. --- */

/* Whether no page before this one had it. */
static bool note_value(struct routes *routes, const struct survey *survey, uint64_t key)
{
    if (!count_fact(routes, FACT_VALUE, key))
        count_fact(routes, FACT_ON_PAGE, on_page(survey, key));
    return fact_count(routes, FACT_ON_PAGE, on_page(survey, key));
}

/* A word means the same all over a site. Numbers name a record together, and each program counts its own. */
static bool note_values(struct routes *routes, const struct survey *survey, const struct url *url)
{
    bool has_new_value = false, has_id = false;
    uint64_t numbers = hash64(url_without_query(url), 0);
    for (str rest = url_query(url), name, value; url_query_next(&rest, &name, &value);) {
        if (value_is_token(value) || route_keeps_value(name, value))
            continue;
        bool is_number = word_is_number(value), is_flag = str_is_one_of(value, "0 1");
        if (is_number)
            numbers += hash64(value, hash64(name, 0));
        has_id |= is_number && !is_flag;
        /* A list of known values is no new one. */
        for (str items = is_flag ? name : value; (!is_number || is_flag) && items.len;)
            has_new_value |=
                note_value(routes, survey, origin_hash(url) + value_hash(value_next_item(&items)));
    }
    return (has_id && note_value(routes, survey, numbers)) || has_new_value;
}

static bool may_be_name(const struct link_reading *reading)
{
    return reading->label_kind == LABEL_TEXT || reading->label_kind == LABEL_NUMBER ||
           reading->label_kind == LABEL_PICTURE;
}

static void note_label(struct routes *routes, const struct survey *survey, struct link_reading *reading)
{
    const struct link *link = &survey->links[reading->index];
    uint64_t origin = origin_hash(&link->url);
    reading->has_new_label = !count_fact(routes, FACT_LABEL, origin + reading->label_key);
    reading->has_new_words = !count_fact(routes, FACT_LABEL_WORDS, label_words_key(link));
    bool is_new_on_route = address_is_static(&link->url) || note_control(routes, survey, reading);
    if (!may_be_name(reading))
        return;
    if (reading->is_about_page) {
        uint64_t key = on_page(survey, listed_key(&link->url, reading->blanks));
        count_fact(routes, FACT_ON_PAGE, key);
        if (!is_new_on_route)
            count_fact(routes, FACT_REPEATED_ON_PAGE, key);
        else if (reading->has_new_label)
            count_fact(routes, FACT_NEW_ON_PAGE, on_page(survey, reading->route));
    } else if (is_new_on_route) {
        count_fact(routes, FACT_NAMES, reading->route);
    }
}

static uint64_t family_of(const struct url *url, uint32_t blanks)
{
    return route_hash(url, blanks | address_last_blank(url));
}

bool has_siblings(const struct routes *routes, const struct url *url)
{
    return fact_count(routes, FACT_FAMILY, family_of(url, 0)) >= MIN_REPEATS;
}

/* A folder's listing shows each entry under its very name. */
static bool is_entry_of_folder(const struct link *link, const struct url *page)
{
    str name = link->label, rest = link->url.href;
    if (!str_ends(page->href, S("/")) || !str_take(&rest, page->href))
        return false;
    struct buf decoded = {0};
    url_percent_decode(&decoded, str_next(&rest, '/'));
    bool is_entry = !rest.len && str_eq(buf_str(&decoded), str_next(&name, '/'));
    buf_release(&decoded);
    return is_entry;
}

static bool is_file(const struct link *link, const struct link_reading *reading, const struct url *page)
{
    return reading->label_kind == LABEL_FILE || address_is_static(&link->url) ||
           media_url_is_document(&link->url) || is_entry_of_folder(link, page);
}

/* A view that shows a tree has a link for each branch, under the very value that opens it. */
static bool moves_within_view(const struct routes *routes, const struct link *link, const struct entry *page)
{
    if (!address_has_same_path(&link->url, &page->url) || !is_likely_view(routes, page))
        return false;
    for (str rest = url_query(&link->url), name, value; url_query_next(&rest, &name, &value);)
        if (link->label.len && !route_keeps_value(name, value) &&
            value_hash(value) == value_hash(link->label))
            return true;
    return false;
}

/* The page as it is served to a reader without scripts. Any other link in noscript may stand in for a button.
 */
static bool is_page_without_scripts(const struct link *link, const struct url *page)
{
    return link->flags & LINK_IN_NOSCRIPT && !address_leaves_page(&link->url, page) &&
           address_count_fields(&link->url) == address_count_fields(page) + 1 &&
           (phrase_of(link->label).all | phrase_of(url_query(&link->url)).all) & KEYWORD_SCRIPTING;
}

static bool is_about_page(const struct url *url, const struct entry *page, uint32_t *blanks)
{
    if (route_hash(url, page->discovery.blanks) == entry_route_hash(page))
        return false;
    if (address_is_about_page(url, &page->url, page->discovery.blanks, blanks))
        return true;
    /* A last segment that is not the page's name may be that of every folder's front page. */
    uint32_t around = address_blanks_around_word(url, &page->url);
    if (!around || value_hash(page->discovery.label) != value_hash(address_last_segment(&page->url)))
        return false;
    *blanks |= around;
    return true;
}

static void read_link(struct routes *routes, const struct survey *survey, struct link_reading *reading,
                      bool is_first_sight)
{
    const struct link *link = &survey->links[reading->index];
    const struct entry *page = survey->page;
    reading->label_kind = (uint8_t)label_kind_of(link, link_after(survey, reading->index));
    bool is_plain_file = is_file(link, reading, &page->url);
    reading->is_about_page = (!is_plain_file || address_has_same_path(&link->url, &page->url)) &&
                             is_about_page(&link->url, page, &reading->blanks);
    reading->route = route_hash(&link->url, reading->blanks);
    if (reading->label_kind == LABEL_TEXT && counts_clicks(routes, survey, reading))
        reading->label_kind = LABEL_COUNT;
    if (reading->label_kind == LABEL_COUNT)
        reading->label_key = COUNT_KEY;
    bool says_read = reading->label_kind == LABEL_ONWARD || link->flags & LINK_OTHER_FORMAT ||
                     label_reads(link) || address_reads(&link->url) ||
                     is_page_without_scripts(link, &page->url);
    reading->is_known_to_read = is_plain_file || (says_read && !label_second_order(link->label).len) ||
                                moves_within_view(routes, link, page);
    reading->has_new_value = note_values(routes, survey, &link->url);
    if (!count_fact(routes, FACT_ROUTE, reading->route))
        count_fact(routes, FACT_FAMILY, family_of(&link->url, reading->blanks));
    if (is_first_sight && reading->label_kind != LABEL_ONWARD && reading->label_kind != LABEL_NONE)
        note_label(routes, survey, reading);
}

/* An image whose address is new on every page may be a counter, or the same file past the caches. */
static bool is_new_file(struct routes *routes, const struct entry *page, const struct url *url)
{
    uint32_t blanks = 0;
    if (url_query(url).len && (routes->options.skips_assets || is_likely_view(routes, page)))
        return false;
    if (account_of(routes, route_hash(url, 0))->without_news >= MIN_REPEATS)
        return false;
    return !url_query(url).len || !address_is_dated(&page->url) ||
           address_is_about_page(url, &page->url, page->discovery.blanks, &blanks);
}

/* Pages that arrive together, as in an update, all take their template's images for new. */
static void note_image(struct routes *routes, struct survey *survey, const struct url *url)
{
    if (count_fact(routes, FACT_LINK, link_key(url, 0)))
        return;
    survey->has_new_image = true;
    if (!survey->new_embedded && is_new_file(routes, survey->page, url))
        survey->new_embedded++;
}

void routes_note_link(struct routes *routes, struct survey *survey, size_t index, bool is_new)
{
    const struct link *link = &survey->links[index];
    if (link->role == ROLE_IMAGE && is_new)
        note_image(routes, survey, &link->url);
    if (link->role != ROLE_PAGE || link->flags & LINK_OPENS_PAGE)
        return;
    /* A drawing may be served from anywhere, and hold the controls of the site that embeds it. */
    if (!url_same_origin(&link->url, &survey->page->url) && !role_is_embedded(survey->page->discovery.role))
        return;
    struct link_reading reading = {
        .index = index, .label_key = label_key_of(link, link_after(survey, index)), .is_new = is_new};
    bool is_first_sight = !count_fact(routes, FACT_LINK, link_key(&link->url, reading.label_key));
    if (!is_new && !is_first_sight)
        return;
    read_link(routes, survey, &reading, is_first_sight);
    VEC_PUSH_IN(survey->arena, &survey->readings, reading);
}

/* --- Comparing. --- */

/* Gives the reading the route of its family, if many differ from it in their last segment alone. */
static bool joins_family(const struct routes *routes, const struct url *url, struct link_reading *reading)
{
    uint64_t family = family_of(url, reading->blanks);
    if (family == reading->route || address_has_record_id(url) ||
        fact_count(routes, FACT_FAMILY, family) < MANY)
        return false;
    reading->blanks |= address_last_blank(url);
    reading->route = family;
    return true;
}

static bool is_pager(const struct link *link, const struct link_reading *reading, const struct entry *page)
{
    if (address_turns_page(&link->url, &page->url))
        return true;
    if (reading->label_kind != LABEL_NUMBER && reading->label_kind != LABEL_COUNT)
        return false;
    bool stays_on_page =
        !address_leaves_page(&link->url, &page->url) && reading->route != entry_route_hash(page);
    return address_has_page_number(&link->url) || (reading->label_kind == LABEL_NUMBER && stays_on_page);
}

static bool is_name(const struct routes *routes, const struct survey *survey, struct link_reading *reading)
{
    const struct url *url = &survey->links[reading->index].url;
    if (!may_be_name(reading))
        return false;
    if (reading->is_about_page)
        return fact_count(routes, FACT_ON_PAGE, on_page(survey, listed_key(url, reading->blanks))) >= MANY;
    return fact_count(routes, FACT_NAMES, reading->route) >= MIN_NAMES || joins_family(routes, url, reading);
}

/*
 * Many links that add a value to their page's id are its children, or choices such as its owner. Only the
 * next record tells: it has other children, but the same choices.
 */
static bool may_be_choice(struct routes *routes, const struct survey *survey,
                          const struct link_reading *reading)
{
    const struct entry *page = survey->page;
    const struct url *url = &survey->links[reading->index].url;
    if (!routes->options.guards_actions || !reading->is_about_page || reading->is_known_to_read ||
        !url_query(url).len)
        return false;
    uint64_t key = on_page(survey, listed_key(url, reading->blanks));
    bool has_own_labels = fact_count(routes, FACT_REPEATED_ON_PAGE, key) < MIN_REPEATS;
    if (has_own_labels && !note_value(routes, survey, ~reading->route))
        add_verdict(routes, FINDING_CHILDREN, reading->route);
    if (has_verdict(routes, FINDING_CHILDREN, reading->route))
        return !has_own_labels;
    if (address_has_same_path(url, &page->url) && address_has_record_id(&page->url))
        add_verdict(routes, FINDING_CHOICES, reading->route);
    return true;
}

/* What many pages call by the same name, such as a month's "17", is content, but may have no end. */
static enum standing standing_of_name(const struct routes *routes, const struct url *url,
                                      const struct link_reading *reading)
{
    bool combines_known = url_query(url).len && !reading->has_new_value && !address_has_token(url);
    if (combines_known && (reading->is_about_page || !reading->has_new_label))
        return STANDING_VIEW; /* another way to a known record */
    return fact_count(routes, FACT_LABEL, origin_hash(url) + reading->label_key) < MIN_REPEATS
               ? STANDING_NAME
               : STANDING_ONWARD;
}

static enum standing standing_of_control(const struct routes *routes, const struct survey *survey,
                                         const struct link_reading *reading)
{
    const struct url *url = &survey->links[reading->index].url;
    const struct entry *page = survey->page;
    bool is_like_page =
        listed_key(url, page->discovery.blanks) == listed_key(&page->url, page->discovery.blanks);
    if (is_like_page || (reading->label_kind == LABEL_NUMBER && address_is_dated(url)) ||
        (!reading->is_about_page && is_worded_like_names(routes, url, reading->blanks)))
        return STANDING_ONWARD;
    return reading->is_known_to_read ? STANDING_VIEW : STANDING_CONTROL;
}

static enum standing standing_of(struct routes *routes, const struct survey *survey,
                                 struct link_reading *reading)
{
    const struct link *link = &survey->links[reading->index];
    const struct entry *page = survey->page;
    const struct url *url = &link->url;
    if (is_pager(link, reading, page)) {
        count_fact(routes, FACT_LISTED, listed_key(url, reading->blanks));
        return STANDING_ONWARD;
    }
    if (reading->label_kind == LABEL_ONWARD && address_has_same_path(url, &page->url))
        joins_family(routes, url, reading);
    if (link->flags & LINK_OTHER_FORMAT ||
        (reading->label_kind == LABEL_NONE && reading->is_about_page && reading->is_known_to_read))
        return STANDING_VIEW;
    if (reading->label_kind == LABEL_ONWARD || reading->label_kind == LABEL_NONE)
        return STANDING_ONWARD;
    if (address_sorts_page(url, link->label, &page->url) ||
        (routes->options.guards_actions &&
         address_restyles_page(url, &page->url,
                               address_count_ids(&page->url) || address_has_token(&page->url))))
        return STANDING_SORTING;
    if (is_file(link, reading, &page->url)) {
        joins_family(routes, url, reading);
        enum standing standing = standing_of_name(routes, url, reading);
        return standing == STANDING_ONWARD && str_is_one_of(url_extension(url), "atom rss") ? STANDING_VIEW
                                                                                            : standing;
    }
    bool is_repeated = find_control(routes, url, reading->label_key, &reading->blanks) ||
                       (is_unit_count(link->label) && route_has_counts(routes, url, reading->blanks));
    if ((!is_repeated || reading->is_about_page) && is_name(routes, survey, reading)) {
        if (may_be_choice(routes, survey, reading))
            return STANDING_CONTROL;
        count_fact(routes, FACT_LISTED, listed_key(url, reading->blanks));
        reading->is_known_to_read |= !reading->has_new_value && !reading->has_new_label;
        return standing_of_name(routes, url, reading);
    }
    /* What a click has a script request is a control at first sight. */
    if (link->flags & LINK_IS_CONTROL && routes->options.guards_actions && !reading->is_known_to_read &&
        !address_has_page_number(url))
        add_control(routes, url, reading);
    return is_repeated || reading->is_about_page ? standing_of_control(routes, survey, reading)
                                                 : STANDING_LONE;
}

/* A page of a calendar or of a numbered series offers names too, but only its likes and in the same words. */
static bool is_news(const struct survey *survey, const struct link_reading *reading)
{
    const struct link *link = &survey->links[reading->index];
    if (reading->standing != STANDING_NAME || !reading->is_new || !reading->has_new_label ||
        label_is_dated(link))
        return false;
    /* A view's tabs have labels of their own too, but only known values. */
    if (url_query(&link->url).len && !reading->has_new_value && !phrase_of(link->label).unknown &&
        label_reads(link))
        return false;
    return reading->has_new_words ||
           (reading->route != entry_route_hash(survey->page) && !address_is_dated(&link->url));
}

/* Whether a name on a tool would lead to something that the outputs hold. */
static bool may_be_wanted(const struct routes *routes, const struct entry *tool, const struct link *link)
{
    return !address_has_verb(&link->url) && !tools_lead_to_tool(routes, tool, &link->url) &&
           !(routes->options.skips_assets && name_is_picture(link->label));
}

static bool names_other_date(const struct link *link, const struct url *page)
{
    return address_has_same_path(&link->url, page) && !phrase_of(link->label).count &&
           address_is_dated(&link->url);
}

/* Where a list's rows link no name, the control that opens them leads to records as names do. */
static void note_nameless_row(struct routes *routes, const struct survey *survey,
                              const struct link_reading *reading)
{
    if (is_likely_view(routes, survey->page) || !stands_in_for_name(survey, reading))
        return;
    uint64_t key = listed_key(&survey->links[reading->index].url, reading->blanks);
    if (count_fact(routes, FACT_NAMELESS_ROWS, on_page(survey, key)) + 1 >= MIN_NAMES)
        count_fact(routes, FACT_LISTED, key);
}

void routes_compare_links(struct routes *routes, struct survey *survey)
{
    /* Names go first, because a control on the route of names only leads to their records. */
    VEC_EACH (reading, &survey->readings) {
        reading->standing = (uint8_t)standing_of(routes, survey, reading);
        if (reading->standing == STANDING_VIEW)
            note_nameless_row(routes, survey, reading);
    }
    VEC_EACH (reading, &survey->readings)
        if (reading->standing >= STANDING_VIEW)
            reading->standing = (uint8_t)standing_of(routes, survey, reading);
    VEC_EACH (reading, &survey->readings) {
        if (is_news(survey, reading)) {
            survey->new_names++;
            if (may_be_wanted(routes, survey->page, &survey->links[reading->index]))
                survey->new_pages++;
        }
        if (reading->has_new_label && names_other_date(&survey->links[reading->index], &survey->page->url))
            survey->new_dates++;
        const struct url *url = &survey->links[reading->index].url, *page = &survey->page->url;
        survey->has_views |= reading->standing >= STANDING_VIEW ||
                             (address_has_same_path(url, page) && !str_eq(url->href, page->href));
    }
}
