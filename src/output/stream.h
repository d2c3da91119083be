/* Buffered reading and writing of files that may be larger than memory. A zeroed one is closed. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

struct writer {
    char *path; /* NULL while closed */
    int fd;
    uint64_t written;
    struct buf pending; /* callers may append here, and then call writer_drain() */
};

/* Creates the file, or cuts it back to its first `kept` bytes. It fails if the file has fewer. */
bool writer_open(struct writer *writer, const char *path, uint64_t kept, struct error *error);
bool writer_add(struct writer *writer, str bytes, struct error *error);
/* Flushes if enough is pending. */
bool writer_drain(struct writer *writer, struct error *error);
bool writer_flush(struct writer *writer, struct error *error);
/* Drops what is pending. */
void writer_release(struct writer *writer);
/* Releases the writer, and gives its file the name `path`, as publish_file() does. */
bool writer_publish(struct writer *writer, const char *path, struct error *error);

static inline uint64_t writer_length(const struct writer *writer)
{
    return writer->written + writer->pending.len;
}

/* Renames a file so that `path` is the old one or the whole new one, even after a power cut. */
bool publish_file(const char *draft, const char *path, struct error *error);

/* Reads a stretch of a file that someone else keeps open. */
struct reader {
    int fd;
    const char *path;
    uint64_t offset, end; /* of what is yet to be taken */
    size_t read_ahead;
    struct buf window;
    size_t taken; /* of the window */
};

/* `*bytes` lasts until the next call. It is an error if there are fewer than `count`. */
bool reader_take(struct reader *reader, size_t count, str *bytes, struct error *error);
/* The same, into `value`. */
bool reader_copy(struct reader *reader, void *value, size_t size, struct error *error);
void reader_seek(struct reader *reader, uint64_t offset);

/* For a whole file that the reader itself opens and closes. `path` must outlast it. */
bool reader_open(struct reader *reader, const char *path, struct error *error);
void reader_close(struct reader *reader);

static inline bool reader_is_done(const struct reader *reader)
{
    return reader->offset >= reader->end;
}
