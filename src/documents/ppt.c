/* PowerPoint's binary format [MS-PPT]. catppt would give deleted slides and the masters' placeholders too. */
#include "documents/compound_private.h"

enum {
    RECORD_SLIDE_REFERENCE = 0x3F3,
    RECORD_TEXT_HEADER = 0xF9F,
    RECORD_WIDE_TEXT = 0xFA0,
    RECORD_NARROW_TEXT = 0xFA8,
    RECORD_SLIDE_LIST = 0xFF0,
    RECORD_EDIT = 0xFF5,
    HEADER_SIZE = 8,
    IS_CONTAINER = 0xF,
    LIST_OF_MASTERS = 1,
    TEXT_TITLE = 0,
    TEXT_CENTERED_TITLE = 6,
    ID_BITS = 20,
    MAX_OBJECTS = 1 << 16,

    /* In the stream "Current User", and in an edit. */
    TOKEN_AT = 12,
    LAST_EDIT_AT = 16,
    PREVIOUS_EDIT_AT = 16,
    DIRECTORY_AT = 20,
    DOCUMENT_ID_AT = 24,
};

#define ENCRYPTED_TOKEN 0xF3D1C4DF

struct slides {
    struct draft *draft;
    const struct stream *stream;
    uint32_t *offsets; /* of the newest form of each object, by its id */
    size_t budget;     /* of records, as objects may overlap */
    bool is_title;
};

static uint32_t number_at(const struct slides *slides, size_t at)
{
    return stream_number(slides->stream, at, 4);
}

static uint32_t type_of(const struct slides *slides, size_t record)
{
    return stream_number(slides->stream, record + 2, 2);
}

static size_t end_of(const struct slides *slides, size_t record)
{
    return MIN(record + HEADER_SIZE + number_at(slides, record + 4), slides->stream->size);
}

static bool may_read(struct slides *slides)
{
    if (!slides->budget || !draft_is_open(slides->draft))
        return false;
    slides->budget--;
    return true;
}

static void read_directory(struct slides *slides, size_t record)
{
    for (size_t at = record + HEADER_SIZE; at < end_of(slides, record) && may_read(slides); at += 4) {
        uint32_t id = number_at(slides, at) & ((1U << ID_BITS) - 1);
        for (uint32_t count = number_at(slides, at) >> ID_BITS; count && may_read(slides); count--, id++) {
            at += 4;
            if (id < MAX_OBJECTS && !slides->offsets[id])
                slides->offsets[id] = number_at(slides, at);
        }
    }
}

static void add_text(const struct slides *slides, size_t record)
{
    struct buf text = {0};
    size_t size = end_of(slides, record) - MIN(record + HEADER_SIZE, end_of(slides, record));
    stream_add_text(slides->stream, record + HEADER_SIZE, MIN(size, slides->draft->room),
                    type_of(slides, record) == RECORD_WIDE_TEXT ? CODE_PAGE_UTF16 : CODE_PAGE_WESTERN, &text);
    if (draft_reserve(slides->draft, size / 2))
        for (str rest = buf_str(&text), line; str_next_line(&rest, &line);)
            if (!str_eq(line, S("*"))) /* a field, such as the slide's number */
                draft_paragraph(slides->draft, (struct style){.heading = slides->is_title ? 2 : 0}, line);
    buf_release(&text);
}

/* Gives the offset of the next record, which for a container is its first. */
static size_t read_record(struct slides *slides, size_t record)
{
    uint32_t type = type_of(slides, record), first = number_at(slides, record + HEADER_SIZE);
    if (type == RECORD_TEXT_HEADER)
        slides->is_title = first == TEXT_TITLE || first == TEXT_CENTERED_TITLE;
    else if (type == RECORD_WIDE_TEXT || type == RECORD_NARROW_TEXT)
        add_text(slides, record);
    bool is_container = (number_at(slides, record) & IS_CONTAINER) == IS_CONTAINER;
    return is_container ? record + HEADER_SIZE : end_of(slides, record);
}

static void read_object(struct slides *slides, uint32_t id)
{
    size_t record = id && id < MAX_OBJECTS ? slides->offsets[id] : 0;
    for (size_t at = record; record && at < end_of(slides, record) && may_read(slides);)
        at = read_record(slides, at);
}

/* The list has the text of each slide's outline, and the slide itself has that of its other shapes. */
static void read_list(struct slides *slides, size_t list)
{
    uint32_t slide = 0;
    for (size_t at = list + HEADER_SIZE; at < end_of(slides, list) && may_read(slides);
         at = read_record(slides, at)) {
        if (type_of(slides, at) == RECORD_SLIDE_REFERENCE) {
            read_object(slides, slide);
            slide = number_at(slides, at + HEADER_SIZE);
        }
    }
    read_object(slides, slide);
}

static void read_edits(struct slides *slides, size_t last)
{
    for (size_t edit = last; type_of(slides, edit) == RECORD_EDIT && may_read(slides);
         edit = number_at(slides, edit + PREVIOUS_EDIT_AT))
        read_directory(slides, number_at(slides, edit + DIRECTORY_AT));
    uint32_t id = number_at(slides, last + DOCUMENT_ID_AT);
    size_t document = id < MAX_OBJECTS ? slides->offsets[id] : 0;
    for (size_t at = document + HEADER_SIZE; at < end_of(slides, document) && may_read(slides);
         at = end_of(slides, at))
        if (type_of(slides, at) == RECORD_SLIDE_LIST &&
            stream_number(slides->stream, at, 2) >> 4 != LIST_OF_MASTERS)
            read_list(slides, at);
}

void read_ppt(struct compound *compound, const struct stream *stream)
{
    struct stream user = compound_stream(compound, "Current User");
    uint32_t *offsets = arena_zeroed(&compound->arena, MAX_OBJECTS, sizeof *offsets);
    struct slides slides = {compound->draft, stream, offsets, .budget = stream->size};
    size_t last = stream_number(&user, LAST_EDIT_AT, 4);
    if (stream_number(&user, TOKEN_AT, 4) == ENCRYPTED_TOKEN)
        draft_refuse(compound->draft, ENCRYPTED);
    else if (type_of(&slides, last) != RECORD_EDIT)
        draft_refuse(compound->draft, DAMAGED);
    else
        read_edits(&slides, last);
}
