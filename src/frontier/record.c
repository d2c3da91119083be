#include "frontier/record.h"

#include <endian.h>

#include "base/codec.h"
#include "frontier/format1.h"

enum {
    DISCOVERY_FROM_PUBLIC = 1 << 0,
    DISCOVERY_VOUCHED = 1 << 1,
    DISCOVERY_FOREIGN = 1 << 2,
    DISCOVERY_DOWNLOAD = 1 << 3,
};

enum {
    TRAIL_ECHO = 1 << 0,
    TRAIL_LISTED = 1 << 1,
    TRAIL_NEW_VALUE = 1 << 2,
    TRAIL_READS = 1 << 3,
    TRAIL_TOOL = 1 << 4, /* the units of two counts, in two bits each */
    TRAIL_VIEW = 1 << 6,
    TRAIL_ONLY_FORM = 1 << 8,
    TRAIL_BELOW_FILE = 1 << 9,
};

enum {
    OUTCOME_HAS_LINKS = 1 << 0,
    OUTCOME_HAS_CODE = 1 << 1, /* in every outcome since format 2 */
    OUTCOME_HAS_VERSION = 1 << 2,
};

enum {
    VERSION_WITHDRAWN = 1 << 0,
    VERSION_ANONYMOUS = 1 << 1,
    VERSION_VIEW = 1 << 2,
    VERSION_NOINDEX = 1 << 3,
    VERSION_INLINING = 1 << 4,
    VERSION_STALE_LINKS = 1 << 5,
};

/* Remembers damage, so that a run of reads needs one check. */
struct reader {
    str rest;
    bool is_damaged;
};

static uint64_t take_number(struct reader *reader, uint64_t max)
{
    uint64_t number = 0;
    if (varint_take(&reader->rest, &number) && number <= max)
        return number;
    reader->is_damaged = true;
    return 0;
}

/* For a field that older records lack. A new one goes at the end of its record, and is read with this. */
static uint64_t take_optional(struct reader *reader, uint64_t max)
{
    return reader->rest.len ? take_number(reader, max) : 0;
}

static str take_bytes(struct reader *reader, size_t count)
{
    str bytes = str_head(reader->rest, count);
    reader->is_damaged |= bytes.len < count;
    reader->rest = str_skip(reader->rest, count);
    return bytes;
}

static str take_text(struct reader *reader)
{
    return take_bytes(reader, take_number(reader, SIZE_MAX));
}

static void add_hash(struct buf *out, struct hash128 hash)
{
    uint64_t halves[] = {htole64(hash.low), htole64(hash.high)};
    buf_add(out, (str){(const char *)halves, sizeof halves});
}

static struct hash128 take_hash(struct reader *reader)
{
    uint64_t halves[2] = {0};
    str bytes = take_bytes(reader, sizeof halves);
    if (bytes.len == sizeof halves)
        memcpy(halves, bytes.ptr, sizeof halves);
    return (struct hash128){le64toh(halves[0]), le64toh(halves[1])};
}

static void add_trail(struct buf *out, const struct trail *trail)
{
    varint_add(out, trail->label_key);
    varint_add(out, trail->chain);
    varint_add(out, trail->growth);
    varint_add(out, (trail->is_echo ? TRAIL_ECHO : 0) | (trail->is_listed ? TRAIL_LISTED : 0) |
                        (trail->has_new_value ? TRAIL_NEW_VALUE : 0) |
                        (trail->is_known_to_read ? TRAIL_READS : 0) | trail->tools * TRAIL_TOOL |
                        trail->views * TRAIL_VIEW | (trail->is_only_form ? TRAIL_ONLY_FORM : 0) |
                        (trail->is_below_file ? TRAIL_BELOW_FILE : 0));
    if (trail->nest) {
        varint_add(out, trail->nest);
        varint_add(out, trail->nesting);
    }
}

static void take_trail(struct reader *reader, struct trail *trail)
{
    trail->label_key = (uint32_t)take_optional(reader, UINT32_MAX);
    trail->chain = (uint32_t)take_optional(reader, UINT32_MAX);
    trail->growth = (uint8_t)take_optional(reader, UINT8_MAX);
    uint64_t flags = reader->rest.len ? take_number(reader, UINT16_MAX) : TRAIL_READS;
    trail->is_echo = flags & TRAIL_ECHO;
    trail->is_listed = flags & TRAIL_LISTED;
    trail->has_new_value = flags & TRAIL_NEW_VALUE;
    trail->is_known_to_read = flags & TRAIL_READS;
    trail->is_only_form = flags & TRAIL_ONLY_FORM;
    trail->is_below_file = flags & TRAIL_BELOW_FILE;
    trail->tools = (uint8_t)(flags / TRAIL_TOOL % (MAX_TOOLS + 1));
    trail->views = (uint8_t)(flags / TRAIL_VIEW % (MAX_VIEWS + 1));
    trail->nest = (uint32_t)take_optional(reader, UINT32_MAX);
    trail->nesting = (uint8_t)take_optional(reader, UINT8_MAX);
}

void record_pack_discovery(struct buf *out, const struct discovery *discovery)
{
    varint_add(out, discovery->root);
    varint_add(out, discovery->referrer);
    varint_add(out, discovery->depth);
    varint_add(out, discovery->role);
    varint_add(out, discovery->redirects);
    varint_add(out, (discovery->from_public ? DISCOVERY_FROM_PUBLIC : 0) |
                        (discovery->is_vouched ? DISCOVERY_VOUCHED : 0) |
                        (discovery->is_foreign ? DISCOVERY_FOREIGN : 0) |
                        (discovery->is_download ? DISCOVERY_DOWNLOAD : 0));
    varint_add(out, discovery->standing);
    varint_add(out, discovery->blanks);
    varint_add_text(out, discovery->label);
    add_trail(out, &discovery->trail);
}

static bool unpack_discovery(str bytes, struct discovery *discovery)
{
    struct reader reader = {.rest = bytes};
    discovery->root = take_number(&reader, UINT64_MAX);
    discovery->referrer = take_number(&reader, UINT64_MAX);
    discovery->depth = (uint32_t)take_number(&reader, UINT32_MAX);
    discovery->role = (uint8_t)take_number(&reader, ROLE_MENTION);
    discovery->redirects = (uint8_t)take_number(&reader, UINT8_MAX);
    uint64_t flags = take_number(&reader, DISCOVERY_FROM_PUBLIC | DISCOVERY_VOUCHED | DISCOVERY_FOREIGN |
                                              DISCOVERY_DOWNLOAD);
    discovery->from_public = flags & DISCOVERY_FROM_PUBLIC;
    discovery->is_foreign = flags & DISCOVERY_FOREIGN;
    discovery->is_download = flags & DISCOVERY_DOWNLOAD;
    discovery->is_vouched = flags & DISCOVERY_VOUCHED;
    discovery->standing = reader.rest.len ? (uint8_t)take_number(&reader, STANDING_CONTROL) : STANDING_ONWARD;
    discovery->blanks = (uint32_t)take_optional(&reader, UINT32_MAX);
    discovery->label = take_bytes(&reader, take_optional(&reader, SIZE_MAX));
    take_trail(&reader, &discovery->trail);
    return !reader.is_damaged;
}

static bool version_is_blank(const struct stored_version *version)
{
    return !(version->formats | version->suffix | version->size | (uint64_t)version->fetched_at |
             version->hash.low | version->hash.high | version->content_type.len | version->etag.len |
             version->last_modified.len);
}

static void add_version(struct buf *out, const struct stored_version *version)
{
    varint_add(out, version->formats);
    varint_add(out, version->suffix);
    varint_add(out, version->size);
    varint_add(out, (uint64_t)version->fetched_at);
    add_hash(out, version->hash);
    varint_add_text(out, version->content_type);
    varint_add_text(out, version->etag);
    varint_add_text(out, version->last_modified);
    varint_add(out, (version->is_withdrawn ? VERSION_WITHDRAWN : 0) |
                        (version->is_anonymous ? VERSION_ANONYMOUS : 0) |
                        (version->needs_inlining ? VERSION_INLINING : 0) |
                        (version->has_stale_links ? VERSION_STALE_LINKS : 0) |
                        (version->is_view ? VERSION_VIEW : 0) | (version->is_noindex ? VERSION_NOINDEX : 0));
    varint_add(out, version->text_hash);
    varint_add_text(out, version->name);
    varint_add(out, version->extractor);
    varint_add(out, version->gist);
    varint_add_text(out, version->canonical);
    varint_add(out, version->wording);
    varint_add(out, version->outline.lead);
    varint_add(out, version->outline.size);
    varint_add(out, version->markup);
    varint_add(out, (uint64_t)version->doubted_since);
    varint_add(out, version->failures);
}

static void take_version(struct reader *reader, struct stored_version *version)
{
    version->formats = (unsigned)take_number(reader, UINT8_MAX);
    version->suffix = (uint8_t)take_number(reader, UINT8_MAX);
    version->size = take_number(reader, UINT64_MAX);
    version->fetched_at = (int64_t)take_number(reader, UINT64_MAX);
    version->hash = take_hash(reader);
    version->content_type = take_text(reader);
    version->etag = take_text(reader);
    version->last_modified = take_text(reader);
    uint64_t flags = take_optional(reader, VERSION_WITHDRAWN | VERSION_ANONYMOUS | VERSION_VIEW |
                                               VERSION_NOINDEX | VERSION_INLINING | VERSION_STALE_LINKS);
    version->is_noindex = flags & VERSION_NOINDEX;
    version->is_view = flags & VERSION_VIEW;
    version->is_withdrawn = flags & VERSION_WITHDRAWN;
    version->needs_inlining = flags & VERSION_INLINING;
    version->has_stale_links = flags & VERSION_STALE_LINKS;
    version->is_anonymous = flags & VERSION_ANONYMOUS;
    version->text_hash = take_optional(reader, UINT64_MAX);
    version->name = reader->rest.len ? take_text(reader) : (str){0};
    version->extractor = (uint32_t)take_optional(reader, UINT32_MAX);
    version->gist = take_optional(reader, UINT64_MAX);
    version->canonical = take_bytes(reader, take_optional(reader, SIZE_MAX));
    version->wording = (uint32_t)take_optional(reader, UINT32_MAX);
    version->outline.lead = (uint32_t)take_optional(reader, UINT32_MAX);
    version->outline.size = (uint32_t)take_optional(reader, UINT32_MAX);
    version->markup = take_optional(reader, UINT64_MAX);
    version->doubted_since = (int64_t)take_optional(reader, INT64_MAX);
    version->failures = take_optional(reader, UINT64_MAX);
}

void record_pack_outcome(struct buf *out, const struct record *record, uint32_t run)
{
    const struct entry *entry = &record->entry;
    varint_add(out, run);
    varint_add(out, entry->state);
    varint_add(out, entry->pending);
    varint_add(out, entry->change);
    varint_add(out, (unsigned)entry->status);
    varint_add(out, entry->redirect);
    bool has_version = !version_is_blank(&entry->version);
    varint_add(out, OUTCOME_HAS_CODE | (record->has_links ? OUTCOME_HAS_LINKS : 0) |
                        (has_version ? OUTCOME_HAS_VERSION : 0));
    varint_add_text(out, entry->reason.text);
    varint_add(out, entry->reason.code);
    if (has_version)
        add_version(out, &entry->version);
}

static bool unpack_outcome(str bytes, uint32_t run, struct record *record)
{
    struct reader reader = {.rest = bytes};
    struct entry *entry = &record->entry;
    uint64_t written_in = take_number(&reader, UINT32_MAX);
    entry->state = (enum state)take_number(&reader, STATE_COUNT - 1);
    entry->pending = (enum pending_work)take_number(&reader, PENDING_FETCH);
    entry->change = (enum change)take_number(&reader, CHANGE_GONE);
    entry->status = (int)take_number(&reader, UINT32_MAX);
    entry->redirect = take_number(&reader, UINT64_MAX);
    uint64_t flags = take_number(&reader, UINT64_MAX);
    bool is_format1 = !(flags & OUTCOME_HAS_CODE);
    record->has_links = flags & OUTCOME_HAS_LINKS;
    entry->reason.text = take_text(&reader);
    uint64_t code = is_format1 ? format1_reason_code(entry) : take_number(&reader, UINT8_MAX);
    entry->reason.code = code < REASON_COUNT ? (enum reason_code)code : REASON_OTHER;
    if (is_format1 ? reader.rest.len > 0 : (flags & OUTCOME_HAS_VERSION) != 0)
        take_version(&reader, &entry->version);
    if (written_in < run) {
        entry->pending = pending_in_new_run(entry->state);
        entry->change = CHANGE_NONE;
    }
    return !reader.is_damaged;
}

bool record_unpack(const struct packed_record *packed, uint32_t run, struct record *record)
{
    *record = (struct record){.entry = {.id = packed->id, .links = packed->links}};
    return url_from_href(packed->href, &record->entry.url) &&
           unpack_discovery(packed->discovery, &record->entry.discovery) &&
           unpack_outcome(packed->outcome, run, record);
}

struct packed_record packed_record_copy(struct arena *arena, const struct packed_record *packed)
{
    return (struct packed_record){
        .id = packed->id,
        .href = arena_str(arena, packed->href),
        .discovery = arena_str(arena, packed->discovery),
        .outcome = arena_str(arena, packed->outcome),
        .links = packed->links.ptr ? arena_str(arena, packed->links) : (str){0},
    };
}
