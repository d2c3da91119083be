#include "documents/compound_private.h"
#include "documents/readers_private.h"

enum {
    /* The header. */
    SECTOR_SHIFT_AT = 30,
    DIRECTORY_AT = 48,
    SMALL_ALLOCATION_AT = 60,
    MORE_ALLOCATION_AT = 68,
    ALLOCATION_AT = 76,
    HEADER_SIZE = 512,

    /* An entry of the directory. */
    NAME_SIZE_AT = 64,
    LEFT_AT = 68,
    RIGHT_AT = 72,
    CHILD_AT = 76,
    FIRST_SECTOR_AT = 116,
    SIZE_AT = 120,
    ENTRY_SIZE = 128,
    MAX_TOP_ENTRIES = 4096,

    SMALL_SECTOR_SIZE = 64,
    MIN_LARGE_STREAM = 4096,

    /* [MS-OLEPS] */
    SECTION_AT = 44,
    MAX_PROPERTIES = 64,
    MAX_PROPERTY_SIZE = 4096,
    PROPERTY_CODE_PAGE = 1,
    PROPERTY_TITLE = 2,
    PROPERTY_AUTHOR = 4,
    TYPE_WIDE_STRING = 0x1F,
};

/* --- Streams. --- */

static size_t position_of(const struct stream *stream, size_t offset)
{
    size_t index = offset / stream->sector_size;
    if (offset >= stream->size || index >= stream->sectors.count)
        return SIZE_MAX;
    return (size_t)stream->sectors.items[index] * stream->sector_size + offset % stream->sector_size;
}

static uint8_t byte_at(const struct stream *stream, size_t offset)
{
    if (offset >= stream->size)
        return 0;
    if (stream->sector_size)
        offset = position_of(stream, offset);
    if (stream->host)
        offset = position_of(stream->host, offset);
    return offset < stream->file.len ? (uint8_t)stream->file.ptr[offset] : 0;
}

uint32_t stream_number(const struct stream *stream, size_t offset, size_t size)
{
    uint32_t number = 0;
    while (size--)
        number = number << 8 | byte_at(stream, offset + size);
    return number;
}

void stream_add_text(const struct stream *stream, size_t offset, size_t size, unsigned code_page,
                     struct buf *out)
{
    struct buf bytes = {0};
    for (size_t i = 0; i < size && offset + i < stream->size; i++)
        buf_add_char(&bytes, (char)byte_at(stream, offset + i));
    add_decoded(out, charset_of_code_page(code_page), buf_str(&bytes));
    buf_release(&bytes);
}

/* Completes a stream that says where its sectors lie. A chain that loops ends at the size of the file. */
static struct stream follow_chain(struct compound *compound, struct stream stream, uint32_t sector,
                                  size_t size)
{
    const struct stream *table = stream.host ? &compound->small_allocation : &compound->allocation;
    size = MIN(size, stream.file.len);
    stream.sectors.items = NULL;
    stream.sectors.count = stream.sectors.capacity = 0;
    for (; sector < table->size / 4 && stream.sectors.count * stream.sector_size < size;
         sector = stream_number(table, (size_t)sector * 4, 4))
        VEC_PUSH_IN(&compound->arena, &stream.sectors, sector);
    stream.size = MIN(size, stream.sectors.count * stream.sector_size);
    return stream;
}

static struct stream entry_stream(struct compound *compound, size_t entry)
{
    struct stream stream = compound->allocation;
    size_t size = stream_number(&compound->directory, entry * ENTRY_SIZE + SIZE_AT, 4);
    if (entry && size < MIN_LARGE_STREAM) {
        stream.host = &compound->small_sectors;
        stream.sector_size = SMALL_SECTOR_SIZE;
    }
    uint32_t first = stream_number(&compound->directory, entry * ENTRY_SIZE + FIRST_SECTOR_AT, 4);
    return follow_chain(compound, stream, first, size);
}

static bool has_name(const struct stream *directory, size_t at, str name)
{
    for (size_t i = 0; i < name.len; i++)
        if (ascii_lower((char)stream_number(directory, at + 2 * i, 2)) != ascii_lower(name.ptr[i]))
            return false;
    return stream_number(directory, at + NAME_SIZE_AT, 2) == 2 * (name.len + 1);
}

struct stream compound_stream(struct compound *compound, const char *name)
{
    VEC_EACH (entry, &compound->top_entries)
        if (has_name(&compound->directory, (size_t)*entry * ENTRY_SIZE, str_of(name)))
            return entry_stream(compound, *entry);
    return (struct stream){0};
}

/* --- Opening. --- */

/* The header lists the first sectors of the allocation table, and a chain of its own lists the rest. */
static void find_allocation(struct compound *compound, const struct stream *whole)
{
    struct stream *table = &compound->allocation;
    size_t size = table->sector_size, needed = table->file.len / size / (size / 4) + 1;
    size_t at = ALLOCATION_AT, end = HEADER_SIZE, next_at = MORE_ALLOCATION_AT;
    for (; table->sectors.count < needed; at += 4) {
        if (at == end) {
            at = ((size_t)stream_number(whole, next_at, 4) + 1) * size;
            end = next_at = at + size - 4;
        }
        VEC_PUSH_IN(&compound->arena, &table->sectors, stream_number(whole, at, 4));
    }
    table->size = needed * size;
}

static void add_top_entry(struct compound *compound, size_t link_at)
{
    uint32_t entry = stream_number(&compound->directory, link_at, 4);
    if (entry && entry < compound->directory.size / ENTRY_SIZE &&
        compound->top_entries.count < MAX_TOP_ENTRIES)
        VEC_PUSH_IN(&compound->arena, &compound->top_entries, entry);
}

static bool open_compound(struct compound *compound)
{
    struct stream whole = {.file = buf_str(&compound->body->memory), .size = compound->body->size};
    uint32_t shift = stream_number(&whole, SECTOR_SHIFT_AT, 2);
    if (shift != 9 && shift != 12)
        return false;
    struct stream large = {.file = str_skip(whole.file, 1U << shift), .sector_size = 1U << shift};
    compound->allocation = large;
    find_allocation(compound, &whole);
    compound->directory = follow_chain(compound, large, stream_number(&whole, DIRECTORY_AT, 4), SIZE_MAX);
    compound->small_allocation =
        follow_chain(compound, large, stream_number(&whole, SMALL_ALLOCATION_AT, 4), SIZE_MAX);
    compound->small_sectors = entry_stream(compound, 0);
    /* Deeper entries belong to embedded documents. */
    add_top_entry(compound, CHILD_AT);
    for (size_t i = 0; i < compound->top_entries.count; i++) {
        add_top_entry(compound, (size_t)compound->top_entries.items[i] * ENTRY_SIZE + LEFT_AT);
        add_top_entry(compound, (size_t)compound->top_entries.items[i] * ENTRY_SIZE + RIGHT_AT);
    }
    return compound->top_entries.count > 0;
}

/* 0 if there is none. */
static size_t find_property(const struct stream *summary, uint32_t id)
{
    size_t section = stream_number(summary, SECTION_AT, 4);
    for (size_t i = 1; i <= MIN(stream_number(summary, section + 4, 4), MAX_PROPERTIES); i++)
        if (stream_number(summary, section + 8 * i, 4) == id)
            return section + stream_number(summary, section + 8 * i + 4, 4);
    return 0;
}

static void read_property(const struct stream *summary, uint32_t id, struct buf *out)
{
    size_t at = find_property(summary, id), size = MIN(stream_number(summary, at + 4, 4), MAX_PROPERTY_SIZE);
    unsigned page = stream_number(summary, find_property(summary, PROPERTY_CODE_PAGE) + 4, 2);
    bool is_wide = stream_number(summary, at, 2) == TYPE_WIDE_STRING;
    if (at)
        stream_add_text(summary, at + 8, is_wide ? 2 * size : size, is_wide ? CODE_PAGE_UTF16 : page, out);
    out->len = str_head(buf_str(out), str_find_char(buf_str(out), '\0')).len;
}

static void read_streams(struct compound *compound)
{
    static const struct {
        const char *name;
        void (*read)(struct compound *, const struct stream *);
    } formats[] = {{"WordDocument", read_doc},
                   {"Workbook", read_xls},
                   {"Book", read_xls},
                   {"PowerPoint Document", read_ppt}};
    struct stream summary = compound_stream(compound, "\5SummaryInformation");
    read_property(&summary, PROPERTY_TITLE, &compound->draft->title);
    read_property(&summary, PROPERTY_AUTHOR, &compound->draft->author);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct stream stream = compound_stream(compound, formats[i].name);
        if (stream.size) {
            formats[i].read(compound, &stream);
            return;
        }
    }
    if (compound_stream(compound, "EncryptedPackage").size)
        draft_refuse(compound->draft, ENCRYPTED);
    else
        compound->draft->conversion.result = CONVERSION_NONE;
}

void read_compound(struct draft *draft, const struct body *body)
{
    struct compound compound = {.draft = draft, .body = body};
    if (open_compound(&compound))
        read_streams(&compound);
    else
        draft_refuse(draft, DAMAGED);
    arena_release(&compound.arena);
}
