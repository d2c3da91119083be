/*
 * Four rules, each with its own groups of URLs. A page that brings little is charged to its groups, one that
 * brings new words earns a refund, and a group that runs out of credit is cut off.
 *
 *   growth  paths that get longer under pages that repeat their parents
 *   token   known URLs under a new session id or other random value
 *   view    known paths under a new combination of known parameters
 *   series  pages that are reached only through pages that brought nothing
 */
#include "scope/traps.h"

#include "scope/budget.h"
#include "scope/lexicon.h"
#include "scope/novelty.h"
#include "scope/shape.h"

#define REASON(cause) S("trap: " cause "; to fetch it, use --no-trap-limits")
/* The cost of a page of which a group can afford this many. */
#define ONE_IN(count) (BUDGET_CREDIT / (count))

enum {
    TRAIL_COUNT = 1 << 16,
    SITE_COUNT = 1 << 12,
    REMEMBERED_ANCESTORS = 3,

    LONGEST_GROWTH = 40,   /* links in a row, each to a longer URL */
    DEEPEST_TREE = 30,     /* barren pages in a row that may still be a tree of records, not a chain */
    MOST_PLAIN_FIELDS = 2, /* more parameters make a combination */

    /* Pages without parameters are only sampled, but for a while after a sign of a trap, and at the start. */
    SAMPLE_INTERVAL = 32,
    WATCHED_PAGES = 32,
};

enum group_kind {
    GROUP_GROWTH,
    GROUP_TOKEN,
    GROUP_VIEW,        /* one set of parameters on paths of one pattern */
    GROUP_COMMON_VIEW, /* one set of parameters on all pages that exist without them too */
    GROUP_PATH_VIEWS,
    GROUP_SITE_VIEWS,
    GROUP_SERIES,
    GROUP_CALENDAR,
    GROUP_LOST_GROWTH, /* these two stand in for a trail that an earlier run had */
    GROUP_LOST_SERIES,
};

/* The facts kept in `requested`. */
enum fact {
    FACT_PATH,
    FACT_BARE_PATH, /* it was requested without parameters */
    FACT_READ_PATH, /* the text of one of its pages was read */
    FACT_SETTING,
    FACT_WITHOUT_TOKENS,
};

/* How a recent page was reached and what it brought, for judging the links that it was the first to hold. */
struct trail {
    url_id id;
    uint64_t series; /* the group that its barren ancestors were charged to; 0 if it is not barren */
    uint32_t depth;
    uint32_t pattern;
    uint32_t body;                         /* a hash; until it is answered, the referrer's */
    uint32_t offers[REMEMBERED_ANCESTORS]; /* see offer_of(); its own first */
    uint16_t length, levels;
    uint8_t growth, barren_run;
    bool is_known : 1; /* whether the rest tells what it brought */
    bool is_stray : 1; /* its referrer was read by another worker or an earlier run, or long ago */
    bool is_deeper : 1, is_echo : 1, is_listed : 1;
    bool is_printed : 1, is_view : 1, has_bare_path : 1, repeats_but_for_token : 1;
};

struct site {
    uint16_t pages_unread;
    uint16_t pages_since_sign;
};

struct traps {
    struct map lexicon;
    struct budget budget;
    struct seen requested, read;
    struct journal journal;
    struct trail trails[TRAIL_COUNT]; /* by id */
    struct site sites[SITE_COUNT];    /* by origin; sharing one only shifts the samples */
};

struct traps *traps_new(void)
{
    struct traps *traps = mem_zeroed(1, sizeof *traps);
    lexicon_init(&traps->lexicon);
    traps->budget.journal = traps->requested.journal = traps->read.journal = &traps->journal;
    traps->requested.event = EVENT_REQUESTED;
    traps->read.event = EVENT_READ;
    return traps;
}

void traps_free(struct traps *traps)
{
    if (!traps)
        return;
    map_release(&traps->lexicon);
    budget_release(&traps->budget);
    buf_release(&traps->journal.events);
    free(traps);
}

static bool is_cut(const struct traps *traps, enum group_kind kind, uint64_t key)
{
    return budget_is_cut(&traps->budget, seen_join(kind, key));
}

static bool learn(struct traps *traps, enum fact fact, uint64_t key)
{
    return seen_add(&traps->requested, seen_join(fact, key));
}

static bool knows(const struct traps *traps, enum fact fact, uint64_t key)
{
    return seen_has(&traps->requested, seen_join(fact, key));
}

static uint64_t view_key(const struct shape *shape)
{
    return seen_join(shape->pattern, shape->names);
}

static bool is_embedded(const struct entry *entry)
{
    return entry->claim.role == ROLE_ASSET || entry->claim.role == ROLE_IMAGE;
}

static uint16_t count_levels(const struct url *url)
{
    str path = url_path(url);
    size_t levels = 0;
    for (size_t i = 0; i < path.len; i++)
        levels += path.ptr[i] == '/';
    return (uint16_t)levels;
}

/* A page stands as its referrer does until it is answered, so a redirect hands everything on. */
static struct trail follow(const struct trail *referrer, const struct entry *entry)
{
    struct trail trail = {
        .id = entry->id,
        .series = referrer->series,
        .depth = entry->claim.depth,
        .pattern = referrer->pattern,
        .body = referrer->body,
        .length = (uint16_t)entry->url.href.len,
        .levels = count_levels(&entry->url),
        .barren_run = referrer->barren_run,
        .is_known = referrer->is_known && !entry->copy.formats,
        .is_stray = entry->claim.referrer && !referrer->is_known,
        .is_listed = referrer->is_listed,
    };
    memcpy(trail.offers, referrer->offers, sizeof trail.offers);
    trail.is_deeper = referrer->id && trail.levels > referrer->levels;
    trail.growth = trail.length > referrer->length ? MIN(referrer->growth + 1, LONGEST_GROWTH + 1) : 0;
    if (trail.is_stray)
        trail.growth = (uint8_t)MIN(MIN(entry->claim.depth, trail.levels), LONGEST_GROWTH + 1);
    return trail;
}

static bool is_growth_cut(struct traps *traps, const struct url *url, const struct trail *trail,
                          const struct trail *referrer)
{
    bool is_suspect = trail->is_deeper && referrer->is_echo;
    if (!is_suspect && trail->growth <= LONGEST_GROWTH)
        return trail->is_stray && is_cut(traps, GROUP_LOST_GROWTH, hash64(url->href, 0));
    uint64_t key = seen_join(shape_origin(url), referrer->offers[0]);
    if (trail->growth <= LONGEST_GROWTH && !is_cut(traps, GROUP_GROWTH, key)) {
        budget_charge(&traps->budget, seen_join(GROUP_GROWTH, key), ONE_IN(12));
        return false;
    }
    budget_cut(&traps->budget, seen_join(GROUP_LOST_GROWTH, hash64(url->href, 0)));
    return true;
}

/* Notes the URL's parts, and in `trail` how many of them were known. */
static void place(struct traps *traps, const struct shape *shape, struct trail *trail)
{
    bool is_new = !knows(traps, FACT_PATH, shape->path);
    for (unsigned i = 0; i < shape->setting_count; i++)
        is_new |= learn(traps, FACT_SETTING, shape->settings[i]);
    trail->is_view = !is_new && shape->setting_count > shape->has_paging;
    trail->has_bare_path = knows(traps, FACT_BARE_PATH, shape->path);
    trail->repeats_but_for_token =
        shape->token_name && knows(traps, FACT_WITHOUT_TOKENS, shape->without_tokens);
}

static void note_request(struct traps *traps, const struct shape *shape)
{
    learn(traps, FACT_PATH, shape->path);
    if (!shape->setting_count)
        learn(traps, FACT_BARE_PATH, shape->path);
    if (shape->token_name)
        learn(traps, FACT_WITHOUT_TOKENS, shape->without_tokens);
}

static bool is_view_cut(struct traps *traps, const struct shape *shape, const struct trail *trail)
{
    if (is_cut(traps, GROUP_VIEW, view_key(shape)))
        return true;
    if (budget_account(&traps->budget, seen_join(GROUP_VIEW, view_key(shape)))->merit > 1)
        return false;
    if (trail->has_bare_path && is_cut(traps, GROUP_COMMON_VIEW, shape->names))
        return true;
    return shape->setting_count > MOST_PLAIN_FIELDS &&
           (is_cut(traps, GROUP_PATH_VIEWS, shape->path) || is_cut(traps, GROUP_SITE_VIEWS, shape->origin));
}

static uint64_t series_of(const struct shape *shape, const struct trail *trail)
{
    return shape->is_dated ? seen_join(GROUP_CALENDAR, shape->origin) : trail->series;
}

/* The group of the pages that a first barren one leads to. */
static uint64_t new_series(const struct shape *shape, enum novelty novelty)
{
    if (shape->setting_count && novelty == NOVELTY_NOTHING)
        return seen_join(GROUP_SERIES, shape->names);
    return seen_join(GROUP_SERIES,
                     shape->setting_count || shape->has_number ? view_key(shape) : shape->folder);
}

static bool is_series_cut(struct traps *traps, const struct shape *shape, const struct trail *trail)
{
    if (!trail->series || !budget_is_cut(&traps->budget, series_of(shape, trail)))
        return trail->is_stray && is_cut(traps, GROUP_LOST_SERIES, view_key(shape));
    budget_cut(&traps->budget, seen_join(GROUP_LOST_SERIES, view_key(shape)));
    return true;
}

static str judge_shape(struct traps *traps, const struct shape *shape, const struct trail *trail)
{
    if (trail->repeats_but_for_token && is_cut(traps, GROUP_TOKEN, shape->token_name))
        return REASON("a known page under another session id or random value");
    if (trail->is_view && is_view_cut(traps, shape, trail))
        return REASON("a sort, filter or view of a known page, of a kind that brought nothing new");
    if (!is_series_cut(traps, shape, trail))
        return S("");
    return shape->is_dated ? REASON("a calendar whose pages bring nothing new")
                           : REASON("a series whose pages differ only in numbers, or not at all");
}

static bool wants_sample(struct site *site)
{
    if (site->pages_since_sign < WATCHED_PAGES) {
        site->pages_since_sign++;
        return true;
    }
    return ++site->pages_unread % SAMPLE_INTERVAL == 0;
}

static const struct trail *trail_of(const struct traps *traps, url_id id)
{
    static const struct trail lost = {0};
    const struct trail *trail = &traps->trails[id % TRAIL_COUNT];
    return id && trail->id == id ? trail : &lost;
}

static str judge_page(struct traps *traps, const struct entry *entry, struct trail *trail)
{
    struct shape shape;
    shape_init(&shape, &traps->lexicon, &entry->url);
    place(traps, &shape, trail);
    if (trail->is_stray && entry->claim.depth > DEEPEST_TREE)
        trail->series = new_series(&shape, NOVELTY_NUMBERS);
    bool is_exempt = entry->copy.formats || entry->claim.role == ROLE_START;
    str reason = is_exempt ? S("") : judge_shape(traps, &shape, trail);
    if (reason.len)
        return reason;
    note_request(traps, &shape);
    struct site *site = &traps->sites[shape.origin % SITE_COUNT];
    if (trail->is_view)
        site->pages_since_sign = 0;
    trail->is_printed =
        shape.setting_count || shape.token_name || shape.is_dated || trail->series || wants_sample(site);
    return S("");
}

static void record_trail(struct traps *traps, const struct trail *trail)
{
    if (journal_add(&traps->journal, EVENT_TRAIL, trail->id, sizeof *trail))
        buf_add(&traps->journal.events, (str){(const char *)trail, sizeof *trail});
}

struct trap_verdict traps_judge(struct traps *traps, const struct entry *entry)
{
    const struct trail *referrer = trail_of(traps, entry->claim.referrer);
    struct trail trail = follow(referrer, entry);
    if (!entry->copy.formats && is_growth_cut(traps, &entry->url, &trail, referrer))
        return (struct trap_verdict){.reason = REASON("an address that grows with every link")};
    /* A page that is kept needs its images and styles, and they cannot outnumber the pages by themselves. */
    str reason = is_embedded(entry) ? S("") : judge_page(traps, entry, &trail);
    if (!reason.len) {
        traps->trails[entry->id % TRAIL_COUNT] = trail;
        record_trail(traps, &trail);
    }
    return (struct trap_verdict){reason, trail.is_printed};
}

/* A hash of the links that lead down from a page's directory, as it would spell them. 0 if there is none. */
static uint32_t offer_of(const struct url *url, const struct document *document)
{
    str directory = str_head(url->href, url->path_start + url_directory(url).len);
    uint64_t offer = 0;
    VEC_EACH (link, &document->links) {
        str rest = str_head(link->url.href, link->url.query_start);
        if (str_take(&rest, directory) && str_find_char(rest, '/') != STR_NONE)
            offer = hash64(rest, offer);
    }
    return (uint32_t)offer;
}

static void observe_growth(struct trail *trail, const struct entry *entry, const struct document *document)
{
    const struct url *url = &entry->url;
    uint32_t offer = offer_of(url, document), moved = offer;
    bool repeats_offer = false;
    for (size_t i = 0; i < REMEMBERED_ANCESTORS; i++) {
        uint32_t ancestors = trail->offers[i];
        repeats_offer |= offer && offer == ancestors;
        trail->offers[i] = moved;
        moved = ancestors;
    }
    trail->is_echo = trail->is_deeper && (trail->body == (uint32_t)entry->copy.hash.low ||
                                          (repeats_offer && shape_repeats_segment(url)));
    trail->body = (uint32_t)entry->copy.hash.low;
}

/* New words clear the debt, and make the group's later lapses cheaper. */
static void settle(struct traps *traps, enum group_kind kind, uint64_t key, enum novelty novelty,
                   uint32_t cost)
{
    uint64_t group = seen_join(kind, key);
    uint32_t merit = budget_account(&traps->budget, group)->merit;
    if (novelty == NOVELTY_WORDS)
        budget_refund(&traps->budget, group, BUDGET_CREDIT);
    else if (cost)
        budget_charge(&traps->budget, group, MAX(cost / (1 + merit / 2), ONE_IN(1000)));
}

static void observe_token(struct traps *traps, const struct shape *shape, enum novelty novelty)
{
    uint32_t cost = novelty == NOVELTY_NOTHING ? ONE_IN(100) : 0;
    if (shape->has_session)
        cost = novelty == NOVELTY_NOTHING ? ONE_IN(20) : ONE_IN(400);
    settle(traps, GROUP_TOKEN, shape->token_name, novelty, cost);
}

static void observe_view(struct traps *traps, const struct shape *shape, const struct trail *trail,
                         enum novelty novelty)
{
    /* A list's later pages may repeat other lists for a long while, and still be the only way to an item. */
    bool is_worthless =
        novelty == NOVELTY_NOTHING && !(shape->has_paging && shape->setting_count <= MOST_PLAIN_FIELDS);
    uint32_t cost = is_worthless || is_cut(traps, GROUP_SITE_VIEWS, shape->origin) ? ONE_IN(20) : ONE_IN(400);
    settle(traps, GROUP_VIEW, view_key(shape), novelty, cost);
    if (trail->has_bare_path)
        settle(traps, GROUP_COMMON_VIEW, shape->names, novelty, cost);
    if (novelty == NOVELTY_WORDS)
        return;
    if (shape->setting_count > MOST_PLAIN_FIELDS)
        budget_charge(&traps->budget, seen_join(GROUP_PATH_VIEWS, shape->path),
                      ONE_IN(is_worthless ? 200 : 600));
    budget_charge(&traps->budget, seen_join(GROUP_SITE_VIEWS, shape->origin), ONE_IN(1000));
}

/* Records are many and alike too, but an index lists them, or they form a shallow tree of ids. */
static uint32_t series_cost(const struct shape *shape, const struct trail *trail, enum novelty novelty)
{
    if (novelty == NOVELTY_NOTHING)
        return ONE_IN(400);
    if (shape->is_dated)
        return ONE_IN(600);
    bool is_record = trail->is_listed || (shape->has_record_id && trail->barren_run <= DEEPEST_TREE);

    return is_record && !trail->is_stray ? 1 : ONE_IN(1500);
}

/* A stray page may have come from a real index, so it pays only for the depth that its series has gained. */
static void charge_series(struct traps *traps, uint64_t series, const struct trail *trail, uint32_t cost)
{
    struct account *account = budget_account(&traps->budget, series);
    uint32_t gain = trail->depth - MIN(account->depth, trail->depth);
    account->depth += gain;
    budget_charge(&traps->budget, series, trail->is_stray ? cost * MIN(gain, DEEPEST_TREE) : cost);
}

static void observe_series(struct traps *traps, const struct shape *shape, struct trail *trail,
                           enum novelty novelty)
{
    bool is_barren = novelty <= (shape->is_dated ? NOVELTY_ORDER : NOVELTY_NUMBERS);
    bool is_other_kind = trail->pattern != (uint32_t)shape->pattern;
    trail->is_listed =
        trail->series && !trail->is_listed && is_other_kind && (shape->has_number || shape->has_record_id);
    trail->pattern = (uint32_t)shape->pattern;
    if (trail->series && is_barren)
        charge_series(traps, series_of(shape, trail), trail, series_cost(shape, trail, novelty));
    else if (trail->series && novelty == NOVELTY_WORDS)
        budget_refund(&traps->budget, series_of(shape, trail), ONE_IN(100));
    if (!trail->series)
        trail->series = new_series(shape, novelty);
    trail->series = is_barren ? series_of(shape, trail) : 0;
    trail->barren_run = is_barren ? MIN(trail->barren_run + 1, DEEPEST_TREE + 1) : 0;
}

static void observe_content(struct traps *traps, const struct entry *entry, struct trail *trail,
                            const struct document *document)
{
    const struct url *url = &entry->url;
    struct shape shape;
    shape_init(&shape, &traps->lexicon, url);
    enum novelty novelty = document->kind == DOCUMENT_HTML
                               ? novelty_of_page(&traps->read, url, document)
                               : novelty_of_file(&traps->read, url, entry->copy.hash.low);
    /* A view's text looks new if that of the page itself was never read. */
    bool is_first_read = learn(traps, FACT_READ_PATH, shape.path);
    if (trail->is_view && !is_first_read)
        observe_view(traps, &shape, trail, novelty);
    if (trail->repeats_but_for_token)
        observe_token(traps, &shape, novelty);
    observe_series(traps, &shape, trail, novelty);
    if (trail->series)
        traps->sites[shape.origin % SITE_COUNT].pages_since_sign = 0;
}

void traps_observe(struct traps *traps, const struct entry *entry, const struct document *document)
{
    struct trail *trail = &traps->trails[entry->id % TRAIL_COUNT];
    if (trail->id != entry->id)
        return;
    trail->is_known = true;
    observe_growth(trail, entry, document);
    if (trail->is_printed)
        observe_content(traps, entry, trail, document);
    record_trail(traps, trail);
}

size_t traps_cut_count(const struct traps *traps)
{
    return traps->budget.cuts.count;
}

void traps_save_cuts(const struct traps *traps, struct buf *out)
{
    budget_save_cuts(&traps->budget, out);
}

void traps_load_cuts(struct traps *traps, str saved)
{
    budget_load_cuts(&traps->budget, saved);
}

struct buf *traps_keep_journal(struct traps *traps)
{
    traps->journal.is_on = true;
    return &traps->journal.events;
}

void traps_replay(struct traps *traps, str events)
{
    bool was_on = traps->journal.is_on;
    traps->journal.is_on = false;
    for (uint64_t event, key, amount;
         varint_take(&events, &event) && varint_take(&events, &key) && varint_take(&events, &amount);) {
        if (event == EVENT_REQUESTED || event == EVENT_READ)
            seen_add(event == EVENT_READ ? &traps->read : &traps->requested, key);
        else if (event == EVENT_CHARGE || event == EVENT_REFUND)
            (event == EVENT_CHARGE ? budget_charge : budget_refund)(&traps->budget, key, (uint32_t)amount);
        else if (event == EVENT_CUT)
            budget_cut(&traps->budget, key);
        else if (amount == sizeof(struct trail) && amount <= events.len)
            memcpy(&traps->trails[key % TRAIL_COUNT], events.ptr, amount);
        events = str_skip(events, event == EVENT_TRAIL ? amount : 0);
    }
    traps->journal.is_on = was_on;
}
