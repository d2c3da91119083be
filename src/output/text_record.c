#include "output/text_record.h"

#include <assert.h>

#include "base/hash.h"

/* The top bits of a stored length, by which a reader finds the next record after a damaged stretch. */
#define LENGTH_MARK (UINT64_C(0xF5C1A7) << 40)

static uint64_t checksum_of(const struct text_record *record, str text)
{
    return hash64(text, hash64((str){(const char *)record, sizeof *record}, 0));
}

bool text_record_write(struct outfile *file, struct text_record record, str text, struct error *error)
{
    assert(record.id); /* 0 stands for the end */
    record.length = text.len;
    uint64_t checksum = checksum_of(&record, text);
    record.length ^= LENGTH_MARK;
    buf_add(&file->pending, BYTES_OF(record));
    buf_add(&file->pending, BYTES_OF(checksum));
    return outfile_add(file, text, error);
}

/* Leaves an id of 0 unless a sound record starts here. */
static bool read_here(struct text_reader *reader, struct text_record *record, str *text, struct error *error)
{
    struct infile *file = &reader->file;
    bool is_checked = file->offset >= reader->unchecked_end;
    struct text_record found;
    uint64_t checksum = 0;
    if (file->end - file->offset < sizeof found + (is_checked ? sizeof checksum : 0))
        return true;
    if (!infile_copy(file, &found, sizeof found, error) ||
        (is_checked && !infile_copy(file, &checksum, sizeof checksum, error)))
        return false;
    found.length ^= is_checked ? LENGTH_MARK : 0;
    if (found.length > file->end - file->offset)
        return true;
    if (reader->peek) {
        uint64_t next = file->offset + found.length;
        bool ok = infile_take(file, MIN(found.length, reader->peek), text, error);
        *record = found;
        infile_seek(file, next);
        return ok;
    }
    if (!infile_take(file, found.length, text, error))
        return false;
    /* No JSON line holds a NUL, and no summary a run of them. */
    if (is_checked ? checksum == checksum_of(&found, *text) : str_find(*text, S("\0\0\0\0")) == STR_NONE)
        *record = found;
    return true;
}

bool text_record_read(struct text_reader *reader, struct text_record *record, str *text, struct error *error)
{
    struct infile *file = &reader->file;
    *record = (struct text_record){0};
    while (!infile_is_done(file)) {
        reader->record_offset = file->offset;
        if (!read_here(reader, record, text, error))
            return false;
        if (record->id)
            return true;
        reader->is_damaged = true;
        /* Without checksums, nothing shows where the next record starts. */
        infile_seek(file, MAX(reader->record_offset + 1, reader->unchecked_end));
    }
    *text = S("");
    return true;
}
