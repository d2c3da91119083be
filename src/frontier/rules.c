#include "frontier/rules.h"

#include <assert.h>

#include "base/codec.h"

struct seen_url seen_from_entry(const struct entry *entry)
{
    return (struct seen_url){
        .id = entry->id,
        .root = entry->discovery.root,
        .redirect = entry->redirect,
        .depth = entry->discovery.depth,
        .role = entry->discovery.role,
        .standing = entry->discovery.standing,
        .state = entry->state,
        .pending = entry->pending,
        .formats = entry->version.formats,
        .suffix = entry->version.suffix,
    };
}

static url_id root_of(const struct add_request *addition, url_id id)
{
    return addition->discovery.root ? addition->discovery.root : id;
}

static void take_added_state(struct entry *entry, const struct add_request *addition)
{
    assert(addition->state == STATE_QUEUED || addition->state == STATE_SKIPPED ||
           addition->state == STATE_MENTIONED);
    entry->state = addition->state;
    entry->reason = addition->reason;
    entry->pending = addition->state == STATE_QUEUED ? PENDING_FETCH : PENDING_NONE;
}

struct record rules_accept(struct add_request *addition, url_id id)
{
    struct record record = {.entry = {.id = id, .url = addition->url, .discovery = addition->discovery}};
    record.entry.discovery.root = root_of(addition, id);
    take_added_state(&record.entry, addition);
    addition->novelty = ADD_NEW;
    addition->seen = seen_from_entry(&record.entry);
    return record;
}

/* Its link made it an action, or a control that a logged-in crawl may refuse or try alone. */
static bool is_guarded(const struct seen_url *seen)
{
    return seen->role == ROLE_ACTION || (seen->role == ROLE_PAGE && seen->standing >= STANDING_LONE);
}

static bool improves(const struct add_request *addition, const struct seen_url *seen)
{
    if (addition->discovery.role == ROLE_MENTION || (addition->is_from_stranger && is_guarded(seen)))
        return false;
    if (addition->is_repeat || addition->discovery.is_vouched || addition->discovery.depth < seen->depth ||
        addition->discovery.role < seen->role || addition->discovery.standing < seen->standing)
        return true;
    return addition->other_rules && addition->state == STATE_QUEUED && seen->state == STATE_SKIPPED &&
           root_of(addition, seen->id) != seen->root;
}

bool rules_answer_if_seen(struct add_request *addition, const struct seen_url *seen)
{
    addition->novelty = ADD_SEEN;
    addition->seen = *seen;
    return !improves(addition, seen);
}

static void pass_depth_on(struct record *record, uint32_t former_depth)
{
    struct entry *entry = &record->entry;
    if (entry->discovery.depth >= former_depth || !(record->has_links || entry->redirect))
        return;
    if (entry->pending == PENDING_FETCH) /* a 304 would bring no links */
        entry->version.etag = entry->version.last_modified = (str){0};
    else
        entry->pending = PENDING_RELINK;
}

static void keep_better_link(struct discovery *discovery, const struct discovery *former)
{
    if (former->role == ROLE_MENTION || discovery->standing < former->standing)
        return;
    discovery->standing = former->standing;
    discovery->blanks = former->blanks;
    discovery->trail = former->trail;
    discovery->label = former->label;
}

void rules_improve(struct add_request *addition, struct record *record)
{
    struct entry *entry = &record->entry;
    struct discovery former = entry->discovery;
    entry->discovery = addition->discovery;
    entry->discovery.root = root_of(addition, entry->id);
    entry->discovery.is_vouched |= former.is_vouched;
    entry->discovery.is_download |= former.is_download;
    entry->discovery.role = MIN(former.role, addition->discovery.role);
    keep_better_link(&entry->discovery, &former);
    if (former.role != ROLE_MENTION)
        entry->discovery.depth = MIN(former.depth, addition->discovery.depth);

    /* A better discovery can lift a rule's refusal, but not change what a request was seen to do. */
    bool is_readmitted = entry->state == STATE_SKIPPED && addition->state == STATE_QUEUED &&
                         !entry_ends_session(entry) && entry->reason.code != REASON_SWITCH;
    if (entry->state == STATE_MENTIONED || is_readmitted)
        take_added_state(entry, addition);
    /* An update learns the standings anew and in another order, which says nothing about an old view. */
    if (entry->discovery.standing < former.standing && entry_priority(entry) == PRIORITY_CONTENT &&
        entry->change == CHANGE_NEW && !entry->discovery.trail.tools)
        entry->version.is_view = false;
    /* What was stored as a file has not been read as a sitemap. */
    bool is_unread =
        entry->discovery.role == ROLE_SITEMAP && former.role != ROLE_SITEMAP && entry->version.formats;
    if (is_unread)
        entry->version.etag = entry->version.last_modified = (str){0};
    if (addition->is_repeat || is_unread)
        entry->pending = PENDING_FETCH;
    pass_depth_on(record, former.depth);
    addition->novelty = ADD_IMPROVED;
    addition->seen = seen_from_entry(entry);
}

void rules_amend(struct record *record, const struct entry *done)
{
    struct entry *entry = &record->entry;
    entry->state = done->state;
    entry->change = done->change;
    entry->status = done->status;
    entry->reason = done->reason;
    entry->redirect = done->redirect;
    entry->version = done->version;
    entry->links = done->links;
    if (done->links.ptr)
        record->has_links = done->links.len > 0;
}

static bool is_better(const struct discovery *now, const struct discovery *leased)
{
    return now->depth < leased->depth || now->role < leased->role || now->root != leased->root ||
           now->standing < leased->standing || (now->is_vouched && !leased->is_vouched);
}

void rules_complete(struct record *record, const struct entry *done)
{
    struct entry *entry = &record->entry;
    if (done->pending != PENDING_RELINK) {
        rules_amend(record, done);
        bool needs_new_verdict =
            entry->state == STATE_SKIPPED && is_better(&entry->discovery, &done->discovery);
        entry->pending = needs_new_verdict ? PENDING_FETCH : PENDING_NONE;
    } else if (entry->pending == PENDING_RELINK) {
        entry->pending = PENDING_NONE;
    }
    pass_depth_on(record, done->discovery.depth);
}

bool rules_lacks_formats(const struct seen_url *seen, unsigned formats, unsigned stale)
{
    return (seen->formats & stale) ||
           (seen->state == STATE_STORED && seen->pending != PENDING_FETCH && (formats & ~seen->formats));
}

void rules_require_formats(struct record *record, unsigned formats, unsigned stale)
{
    struct entry *entry = &record->entry;
    entry->version.formats &= ~stale;
    if (entry->state == STATE_STORED && (formats & ~entry->version.formats))
        entry->pending = PENDING_FETCH;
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

void tally_count(struct tally *tally, enum state state, enum pending_work pending, int step)
{
    assert(step == 1 || step == -1);
    tally->states[state] += step;
    if (pending)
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
