/* Applies the rules of rules.h, and keeps the trails that they go by. */
#include "scope/traps.h"

#include "scope/traps/rules.h"

#define REASON(cause) S("trap: " cause "; to fetch it, use --no-trap-limits")

enum {
    TRAIL_COUNT = 1 << 16,
    SITE_COUNT = 1 << 12,

    /* Plain URLs are only sampled, but for a while after a sign of a trap, and at the start. */
    SAMPLE_INTERVAL = 64,
    WATCHED_PAGES = 32,

    MAX_WORDS_OF_EXIT = 60,
};

struct site_sampling {
    uint16_t plain_pages;
    uint16_t pages_since_sign;
};

struct traps {
    struct knowledge known;
    struct seen read;
    struct journal journal;
    struct trail trails[TRAIL_COUNT];       /* by id */
    struct site_sampling sites[SITE_COUNT]; /* by origin; sharing one only shifts the samples */
};

struct traps *traps_new(void)
{
    struct traps *traps = mem_zeroed(1, sizeof *traps);
    traps->known.budget.journal = traps->known.requested.journal = traps->read.journal = &traps->journal;
    traps->known.requested.event = EVENT_REQUESTED;
    traps->read.event = EVENT_READ;
    return traps;
}

void traps_free(struct traps *traps)
{
    if (!traps)
        return;
    budget_release(&traps->known.budget);
    buf_release(&traps->journal.events);
    free(traps);
}

static struct site_sampling *site_of(struct traps *traps, const struct url *url)
{
    return &traps->sites[shape_origin(url) % SITE_COUNT];
}

static bool wants_sample(struct site_sampling *site)
{
    if (site->pages_since_sign < WATCHED_PAGES) {
        site->pages_since_sign++;
        return true;
    }
    return ++site->plain_pages % SAMPLE_INTERVAL == 0;
}

static struct trail follow(const struct traps *traps, const struct entry *entry)
{
    const struct trail *referrer = &traps->trails[entry->discovery.referrer % TRAIL_COUNT];
    struct trail trail = referrer->id == entry->discovery.referrer ? *referrer : (struct trail){0};
    trail.id = entry->id;
    trail.depth = entry->discovery.depth;
    trail.is_stray = entry->discovery.referrer && !trail.is_known;
    trail.is_known &= !entry->version.formats; /* it may turn out unchanged, and then is not observed */
    trail.is_printed = false;
    growth_follow(&trail, &entry->url);
    return trail;
}

static void keep_trail(struct traps *traps, const struct trail *trail)
{
    traps->trails[trail->id % TRAIL_COUNT] = *trail;
    if (journal_add(&traps->journal, EVENT_TRAIL, trail->id, sizeof *trail))
        buf_add(&traps->journal.events, (str){(const char *)trail, sizeof *trail});
}

static str judge_shape(struct budget *budget, const struct trail *trail, const struct shape *shape)
{
    if (variants_token_is_cut(budget, trail, shape))
        return REASON("a known page under another session id, return address or random value");
    if (variants_view_is_cut(budget, trail, shape))
        return REASON("a sort, filter or view of a known page, of a kind that brought nothing new");
    if (!series_is_cut(budget, trail, shape))
        return S("");
    return shape->is_dated ? REASON("a calendar whose pages bring nothing new")
                           : REASON("a series whose pages differ only in numbers, or not at all");
}

static str judge_page(struct traps *traps, const struct entry *entry, struct trail *trail)
{
    const struct url *url = &entry->url;
    trail->is_printed = trail->series.group || !shape_is_plain(url) || wants_sample(site_of(traps, url));
    if (!trail->is_printed && !trail->is_stray) {
        learn(&traps->known, FACT_BARE_PATH, shape_path(url));
        return S("");
    }
    struct shape shape;
    shape_init(&shape, url);
    variants_follow(&traps->known, trail, &shape);
    series_follow(trail, &shape);
    trail->is_printed |= trail->series.group != 0;
    bool is_exempt = entry->version.formats || entry->discovery.role == ROLE_START;
    str reason = is_exempt ? S("") : judge_shape(&traps->known.budget, trail, &shape);
    if (!reason.len)
        variants_note_request(&traps->known, &shape);
    if (reason.len || trail->variant.is_view)
        site_of(traps, url)->pages_since_sign = 0;
    return reason;
}

struct trap_verdict traps_judge(struct traps *traps, const struct entry *entry)
{
    struct trail trail = follow(traps, entry);
    if (!entry->version.formats && growth_is_cut(&traps->known.budget, &trail, &entry->url))
        return (struct trap_verdict){.reason = REASON("an address that grows with every link")};
    /* A page that is kept needs its images and styles, and they lead no further by themselves. */
    bool is_embedded = entry->discovery.role == ROLE_ASSET || entry->discovery.role == ROLE_IMAGE;
    str reason = is_embedded ? S("") : judge_page(traps, entry, &trail);
    if (!reason.len)
        keep_trail(traps, &trail);
    return (struct trap_verdict){reason, trail.is_printed};
}

/* All that is new on it is the address that it was given. */
static bool is_exit(const struct document *page, const struct url *url)
{
    if (page->fingerprint.words.count > MAX_WORDS_OF_EXIT)
        return false;
    VEC_EACH (link, &page->links)
        if (link->role == ROLE_PAGE && link->url.href.len && !url_same_origin(&link->url, url))
            return true;
    return false;
}

static void observe_content(struct traps *traps, const struct entry *entry, struct trail *trail,
                            const struct document *document)
{
    const struct url *url = &entry->url;
    struct shape shape;
    shape_init(&shape, url);
    enum novelty novelty = document->kind == DOCUMENT_HTML
                               ? novelty_of_page(&traps->read, url, document)
                               : novelty_of_file(&traps->read, url, entry->version.hash.low);
    if (shape.leads_on && is_exit(document, url))
        novelty = NOVELTY_NOTHING;
    variants_observe(&traps->known, trail, &shape, novelty);
    series_observe(&traps->known.budget, trail, &shape, novelty);
    if (trail->series.group)
        site_of(traps, url)->pages_since_sign = 0;
}

void traps_observe(struct traps *traps, const struct entry *entry, const struct document *document)
{
    struct trail trail = traps->trails[entry->id % TRAIL_COUNT];
    if (trail.id != entry->id)
        return;
    trail.is_known = true;
    growth_observe(&trail, entry, document);
    if (trail.is_printed)
        observe_content(traps, entry, &trail, document);
    keep_trail(traps, &trail);
}

size_t traps_cut_count(const struct traps *traps)
{
    return traps->known.budget.cuts.count;
}

void traps_save_cuts(const struct traps *traps, struct buf *out)
{
    budget_save_cuts(&traps->known.budget, out);
}

void traps_load_cuts(struct traps *traps, str saved)
{
    budget_load_cuts(&traps->known.budget, saved);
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
            seen_add(event == EVENT_READ ? &traps->read : &traps->known.requested, key);
        else if (event == EVENT_CHARGE || event == EVENT_REFUND)
            (event == EVENT_CHARGE ? budget_charge : budget_refund)(&traps->known.budget, key,
                                                                    (uint32_t)amount);
        else if (event == EVENT_CUT)
            budget_cut(&traps->known.budget, key);
        else if (amount == sizeof(struct trail) && amount <= events.len)
            memcpy(&traps->trails[key % TRAIL_COUNT], events.ptr, amount);
        events = str_skip(events, event == EVENT_TRAIL ? amount : 0);
    }
    traps->journal.is_on = was_on;
}
