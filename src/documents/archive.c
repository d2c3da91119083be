#include "documents/archive_private.h"
#include "documents/readers_private.h"

enum {
    MAX_PARTS = 20000,
    MAX_UNPACKED = 256 << 20,
    MAX_RATIO = 200,         /* of a part to its packed size, */
    MIN_BOMB_SIZE = 8 << 20, /* once it is this large */
    PART_COST = 4 << 10,     /* so that reading an empty part again and again ends too */
    PIECE_SIZE = 32 << 10,
    KEEPING_COST = 32,
    FIRST_NAME_OFFSET = 30,
};

/* --- Parts. --- */

static zip_int64_t locate(const struct archive *archive, str path)
{
    struct buf name = {0};
    buf_add(&name, path);
    zip_int64_t index = zip_name_locate(archive->zip, buf_cstr(&name), 0);
    if (index < 0 && archive->unpacked < MIN_BOMB_SIZE) /* this search is linear */
        index = zip_name_locate(archive->zip, name.data, ZIP_FL_NOCASE);
    buf_release(&name);
    return index;
}

bool archive_has(const struct archive *archive, str path)
{
    return path.len && locate(archive, path) >= 0;
}

/* Takes a piece, of which the last is empty. False for damage. */
typedef bool part_reader(void *context, str piece);

static void unpack(struct archive *archive, zip_file_t *file, uint64_t limit, part_reader *take,
                   void *context)
{
    char piece[PIECE_SIZE];
    uint64_t size = 0;
    for (zip_int64_t count = 1; count > 0 && draft_is_open(archive->draft);) {
        count = zip_fread(file, piece, sizeof piece);
        size += (uint64_t)MAX(count, 0);
        if (size > limit || count < 0 || !take(context, (str){piece, (size_t)count}))
            draft_refuse(archive->draft, DAMAGED);
    }
}

static void read_part(struct archive *archive, str path, part_reader *take, void *context)
{
    zip_stat_t stat;
    if (!draft_is_open(archive->draft))
        return;
    zip_int64_t index = locate(archive, path);
    if (index < 0 || zip_stat_index(archive->zip, (zip_uint64_t)index, 0, &stat) != 0) {
        draft_refuse(archive->draft, DAMAGED);
        return;
    }
    archive->unpacked += MIN(stat.size, MAX_UNPACKED) + PART_COST;
    if (stat.encryption_method != ZIP_EM_NONE)
        draft_refuse(archive->draft, ENCRYPTED);
    if (archive->unpacked > MAX_UNPACKED ||
        (stat.size > MIN_BOMB_SIZE && stat.size / MAX_RATIO > stat.comp_size))
        draft_refuse(archive->draft, "it is too large when unpacked, as a zip bomb is");
    zip_file_t *file = zip_fopen_index(archive->zip, (zip_uint64_t)index, 0);
    if (!file) {
        draft_refuse(archive->draft, DAMAGED);
        return;
    }
    unpack(archive, file, stat.size, take, context);
    zip_fclose(file);
}

static bool take_xml(void *reader, str piece)
{
    return xml_feed(reader, piece);
}

void archive_read_xml(struct archive *archive, str path, struct xml_reader *reader)
{
    reader->draft = archive->draft;
    xml_begin(reader);
    read_part(archive, path, take_xml, reader);
    xml_end(reader);
}

struct copy {
    struct buf *out;
    size_t limit;
};

static bool take_bytes(void *context, str piece)
{
    const struct copy *copy = context;
    if (copy->out->len <= copy->limit)
        buf_add(copy->out, piece);
    return true;
}

void archive_read_bytes(struct archive *archive, str path, struct buf *out)
{
    read_part(archive, path, take_bytes, &(struct copy){out, archive->draft->room});
}

str archive_keep(struct archive *archive, str text)
{
    return draft_reserve(archive->draft, text.len + KEEPING_COST) ? arena_str(&archive->arena, text) : S("");
}

/* --- Metadata. --- */

struct metadata {
    struct xml_reader xml;
    struct buf *field;
};

static void start_field(void *self, const struct xml_element *element)
{
    struct metadata *metadata = self;
    struct draft *draft = metadata->xml.draft;
    struct buf *field = IS(element->name, "title")                                ? &draft->title
                        : str_is_one_of(element->name, "creator initial-creator") ? &draft->author
                                                                                  : NULL;
    metadata->field = field && !field->len ? field : NULL;
}

static void end_field(void *self, str name)
{
    (void)name;
    ((struct metadata *)self)->field = NULL;
}

static void add_to_field(void *self, str text)
{
    const struct metadata *metadata = self;
    if (metadata->field && draft_reserve(metadata->xml.draft, text.len))
        buf_add(metadata->field, text);
}

void archive_read_metadata(struct archive *archive, str path)
{
    struct metadata metadata = {.xml = {.start = start_field, .end = end_field, .text = add_to_field}};
    if (archive_has(archive, path))
        archive_read_xml(archive, path, &metadata.xml);
}

/* --- Opening. --- */

static bool count_parts(void *context, str piece, struct error *error)
{
    (void)error;
    for (size_t at; (at = str_find(piece, S("PK\1\2"))) != STR_NONE; piece = str_skip(piece, at + 1))
        ++*(size_t *)context;
    return true;
}

/* libzip holds the whole directory in memory, whatever number of parts the archive states. */
static zip_t *open_zip(const struct body *body)
{
    struct error error;
    size_t parts = 0;
    if (!body_read(body, count_parts, &parts, &error) || parts > MAX_PARTS)
        return NULL;
    zip_source_t *source = mem_checked(zip_source_buffer_create(body->memory.data, body->size, 0, NULL));
    zip_t *zip = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (!zip)
        zip_source_free(source);
    return zip;
}

static bool starts_like_document(str bytes)
{
    str name = str_skip(bytes, FIRST_NAME_OFFSET);
    return str_starts(name, S("mimetype")) || str_starts(name, S("[Content_Types].xml")) ||
           str_starts(name, S("_rels/"));
}

void read_archive(struct draft *draft, const struct body *body)
{
    struct archive archive = {.draft = draft, .zip = open_zip(body)};
    if (!archive.zip) {
        if (!starts_like_document(buf_str(&body->memory)))
            draft->conversion.result = CONVERSION_NONE;
        draft_refuse(draft, DAMAGED);
        return;
    }
    if (archive_has(&archive, S("META-INF/container.xml")))
        read_epub(&archive);
    else if (archive_has(&archive, S("content.xml")))
        read_opendocument(&archive);
    else
        read_office(&archive);
    zip_discard(archive.zip);
    arena_release(&archive.arena);
}
