#include "frontier/rules.h"

#include "base/codec.h"

struct known_url known_from_entry(const struct entry *entry)
{
    return (struct known_url){
        .id = entry->id,
        .root = entry->claim.root,
        .redirect = entry->redirect,
        .depth = entry->claim.depth,
        .role = entry->claim.role,
        .state = entry->state,
        .duty = entry->duty,
        .formats = entry->copy.formats,
        .suffix = entry->copy.suffix,
    };
}

static url_id root_of(const struct offer *offer, url_id id)
{
    return offer->claim.root ? offer->claim.root : id;
}

static void take_offered_state(struct entry *entry, const struct offer *offer)
{
    entry->state = offer->state;
    entry->reason = offer->reason;
    entry->duty = offer->state == STATE_QUEUED ? DUTY_FETCH : DUTY_NONE;
}

struct record rules_accept(struct offer *offer, url_id id)
{
    struct record record = {.entry = {.id = id, .url = offer->url, .claim = offer->claim}};
    record.entry.claim.root = root_of(offer, id);
    take_offered_state(&record.entry, offer);
    offer->novelty = OFFER_NEW;
    offer->known = known_from_entry(&record.entry);
    return record;
}

static bool improves(const struct offer *offer, const struct known_url *known)
{
    if (offer->claim.role == ROLE_MENTION)
        return false;
    if (offer->is_repeat || offer->claim.is_vouched || offer->claim.depth < known->depth ||
        offer->claim.role < known->role)
        return true;
    return offer->other_rules && offer->state == STATE_QUEUED && known->state == STATE_SKIPPED &&
           root_of(offer, known->id) != known->root;
}

bool rules_dismiss(struct offer *offer, const struct known_url *known)
{
    offer->novelty = OFFER_SEEN;
    offer->known = *known;
    return !improves(offer, known);
}

static void pass_depth_on(struct record *record, uint32_t former_depth)
{
    struct entry *entry = &record->entry;
    if (entry->claim.depth >= former_depth || !(record->has_links || entry->redirect))
        return;
    if (entry->duty == DUTY_FETCH) /* a 304 would bring no links */
        entry->copy.etag = entry->copy.last_modified = (str){0};
    else
        entry->duty = DUTY_RELINK;
}

void rules_improve(struct offer *offer, struct record *record)
{
    struct entry *entry = &record->entry;
    struct claim former = entry->claim;
    entry->claim = offer->claim;
    entry->claim.root = root_of(offer, entry->id);
    entry->claim.is_vouched |= former.is_vouched;
    entry->claim.role = MIN(former.role, offer->claim.role);
    if (former.role != ROLE_MENTION)
        entry->claim.depth = MIN(former.depth, offer->claim.depth);

    /* A better claim can lift a rule's refusal, but not change what a request was seen to do. */
    bool is_readmitted =
        entry->state == STATE_SKIPPED && offer->state == STATE_QUEUED && !entry_ends_session(entry);
    if (entry->state == STATE_MENTIONED || is_readmitted)
        take_offered_state(entry, offer);
    /* What was stored as a file has not been read as a sitemap. */
    bool is_unread = entry->claim.role == ROLE_SITEMAP && former.role != ROLE_SITEMAP && entry->copy.formats;
    if (is_unread)
        entry->copy.etag = entry->copy.last_modified = (str){0};
    if (offer->is_repeat || is_unread)
        entry->duty = DUTY_FETCH;
    pass_depth_on(record, former.depth);
    offer->novelty = OFFER_IMPROVED;
    offer->known = known_from_entry(entry);
}

void rules_amend(struct record *record, const struct entry *done)
{
    struct entry *entry = &record->entry;
    entry->state = done->state;
    entry->change = done->change;
    entry->status = done->status;
    entry->reason = done->reason;
    entry->redirect = done->redirect;
    entry->copy = done->copy;
    entry->links = done->links;
    if (done->links.ptr)
        record->has_links = done->links.len > 0;
}

static bool is_better(const struct claim *now, const struct claim *leased)
{
    return now->depth < leased->depth || now->role < leased->role || now->root != leased->root ||
           (now->is_vouched && !leased->is_vouched);
}

void rules_complete(struct record *record, const struct entry *done)
{
    struct entry *entry = &record->entry;
    if (done->duty != DUTY_RELINK) {
        rules_amend(record, done);
        bool deserves_retrial = entry->state == STATE_SKIPPED && is_better(&entry->claim, &done->claim);
        entry->duty = deserves_retrial ? DUTY_FETCH : DUTY_NONE;
    } else if (entry->duty == DUTY_RELINK) {
        entry->duty = DUTY_NONE;
    }
    pass_depth_on(record, done->claim.depth);
}

bool rules_lacks_formats(const struct known_url *known, unsigned formats, unsigned stale)
{
    return (known->formats & stale) ||
           (known->state == STATE_STORED && known->duty != DUTY_FETCH && (formats & ~known->formats));
}

void rules_require_formats(struct record *record, unsigned formats, unsigned stale)
{
    struct entry *entry = &record->entry;
    entry->copy.formats &= ~stale;
    if (entry->state == STATE_STORED && (formats & ~entry->copy.formats))
        entry->duty = DUTY_FETCH;
}

bool rules_begin_run(struct tally *tally, int64_t now)
{
    if (tally->run.number && !tally->run.is_finished) {
        tally->run.is_resumed = true;
        return false;
    }
    tally->run = (struct run){.number = tally->run.number + 1, .started_at = now};
    tally->pending = tally_total(tally) - tally->states[STATE_MENTIONED];
    return true;
}

void tally_count(struct tally *tally, enum state state, enum duty duty, int step)
{
    tally->states[state] += step;
    if (duty)
        tally->pending += step;
}

uint64_t tally_total(const struct tally *tally)
{
    uint64_t total = 0;
    for (size_t i = 0; i < STATE_COUNT; i++)
        total += tally->states[i];
    return total;
}

void tally_pack(struct buf *out, const struct tally *tally)
{
    varint_add(out, tally->run.number);
    varint_add(out, tally->run.is_finished);
    varint_add(out, (uint64_t)tally->run.started_at);
    varint_add(out, tally->pending);
    for (size_t i = 0; i < STATE_COUNT; i++)
        varint_add(out, tally->states[i]);
}

bool tally_unpack(str bytes, struct tally *tally)
{
    uint64_t number = 0;
    uint64_t is_finished = 0;
    uint64_t started_at = 0;
    *tally = (struct tally){0};
    if (!bytes.len)
        return true;
    bool ok = varint_take(&bytes, &number) && varint_take(&bytes, &is_finished) &&
              varint_take(&bytes, &started_at) && varint_take(&bytes, &tally->pending);
    for (size_t i = 0; ok && i < STATE_COUNT; i++)
        ok = varint_take(&bytes, &tally->states[i]);
    tally->run = (struct run){
        .number = (uint32_t)number, .is_finished = is_finished, .started_at = (int64_t)started_at};
    return ok;
}
