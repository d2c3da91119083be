#include "output/warc_scan.h"

#include <inttypes.h>
#include <isa-l/igzip_lib.h>

#include "output/digest.h"
#include "output/stream.h"
#include "output/warc_record.h"

struct scanner {
    struct infile file;
    EVP_MD_CTX *digest;
    struct inflate_state stream;
    size_t start_length;
    uint8_t start[128 * 1024]; /* of the record, which has all that an index wants */
    uint8_t rest[256 * 1024];
};

static uint64_t position(const struct scanner *scanner)
{
    return scanner->file.offset - scanner->stream.avail_in;
}

static bool read_more(struct scanner *scanner, struct error *error)
{
    struct infile *file = &scanner->file;
    str piece;
    if (!infile_take(file, (size_t)MAX(MIN(file->read_ahead, file->end - file->offset), 1), &piece, error))
        return false;
    digest_add(scanner->digest, piece);
    scanner->stream.next_in = (uint8_t *)piece.ptr;
    scanner->stream.avail_in = (uint32_t)piece.len;
    return true;
}

static bool inflate_member(struct scanner *scanner, struct error *error)
{
    struct inflate_state *stream = &scanner->stream;
    isal_inflate_reset(stream);
    stream->crc_flag = ISAL_GZIP;
    stream->next_out = scanner->start;
    stream->avail_out = sizeof scanner->start;
    for (bool is_in_start = true;;) {
        if (isal_inflate(stream) < 0)
            return fail_with(error, FAULT_LOCAL,
                             "%s is damaged near byte %" PRIu64 "; restore it or move it away",
                             scanner->file.path, position(scanner));
        if (is_in_start)
            scanner->start_length = sizeof scanner->start - stream->avail_out;
        if (stream->block_state == ISAL_BLOCK_FINISH)
            return true;
        if (!stream->avail_out) {
            is_in_start = false;
            stream->next_out = scanner->rest;
            stream->avail_out = sizeof scanner->rest;
        } else if (!stream->avail_in && !read_more(scanner, error)) {
            return false;
        }
    }
}

/* False at the empty line that ends a head. */
static bool next_field(str *rest, str *name, str *value)
{
    str line = str_trim(str_next(rest, '\n'));
    *name = str_next(&line, ':');
    *value = str_trim(line);
    return name->len > 0;
}

static void parse(str rest, struct scanned_record *record)
{
    str name;
    str value;
    while (next_field(&rest, &name, &value)) {
        if (str_eq_nocase(name, S("WARC-Type")))
            record->type = value;
        else if (str_eq_nocase(name, S("WARC-Target-URI")))
            record->url = value;
        else if (str_eq_nocase(name, S("WARC-Date")))
            record->date = value;
        else if (str_eq_nocase(name, S("WARC-Payload-Digest")))
            record->payload_digest = value;
        else if (str_eq_nocase(name, S(WARC_TITLE_FIELD)))
            record->title = value;
        else if (str_eq_nocase(name, S(WARC_REQUEST_FIELD)))
            record->body = value;
        else if (str_eq_nocase(name, S("Content-Type")))
            record->content_type = value;
    }
    record->method = str_next(&record->body, ' ');
    if (!str_eq(record->type, S("response")))
        return;
    str status_line = str_next(&rest, '\n');
    str_next_word(&status_line);
    record->status = str_next_word(&status_line);
    record->content_type = S("");
    while (next_field(&rest, &name, &value))
        if (str_eq_nocase(name, S("Content-Type")))
            record->content_type = value;
}

static bool scan_record(struct scanner *scanner, record_visitor *visit, void *context, struct error *error)
{
    struct scanned_record record = {.offset = position(scanner)};
    if (!inflate_member(scanner, error))
        return false;
    record.length = position(scanner) - record.offset;
    parse((str){(const char *)scanner->start, scanner->start_length}, &record);
    return visit(context, &record, error);
}

bool warc_scan(const char *path, EVP_MD_CTX *digest, record_visitor *visit, void *context,
               struct error *error)
{
    struct scanner *scanner = mem_zeroed(1, sizeof *scanner);
    scanner->digest = digest;
    isal_inflate_init(&scanner->stream);
    bool ok = infile_open(&scanner->file, path, error);
    while (ok && position(scanner) < scanner->file.end)
        ok = scan_record(scanner, visit, context, error);
    infile_close(&scanner->file);
    free(scanner);
    return ok;
}
