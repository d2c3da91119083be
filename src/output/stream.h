/* Buffered reading and writing of files that may be larger than memory. A zeroed one is closed. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

struct outfile {
    char *path; /* NULL while closed */
    int fd;
    uint64_t written;
    struct buf pending;                  /* callers may append here, and then call outfile_drain() */
    struct background_write *background; /* or NULL */
};

/* Creates the file, or cuts it back to its first `kept` bytes. It fails if the file has fewer. */
bool outfile_open(struct outfile *file, const char *path, uint64_t kept, struct error *error);
/* For a large file: from now on, another thread writes while the caller goes on. `file` must not move. */
void outfile_write_in_background(struct outfile *file);
bool outfile_add(struct outfile *file, str bytes, struct error *error);
/* Flushes if enough is pending. */
bool outfile_drain(struct outfile *file, struct error *error);
bool outfile_flush(struct outfile *file, struct error *error);
/* Drops what is pending. */
void outfile_release(struct outfile *file);
/* Releases the file, and gives it the name `path`, as file_publish() does. */
bool outfile_publish(struct outfile *file, const char *path, struct error *error);

static inline uint64_t outfile_length(const struct outfile *file)
{
    return file->written + file->pending.len;
}

/* Reads a stretch of a file that someone else keeps open. */
struct infile {
    int fd;
    const char *path;
    uint64_t offset, end; /* of what is yet to be taken */
    size_t read_ahead;
    struct buf window;
    size_t taken; /* of the window */
};

/* `*bytes` lasts until the next call. It is an error if there are fewer than `count`. */
bool infile_take(struct infile *file, size_t count, str *bytes, struct error *error);
/* The same, into `value`. */
bool infile_copy(struct infile *file, void *value, size_t size, struct error *error);
void infile_seek(struct infile *file, uint64_t offset);

/* For a whole file, which these open and close. `path` must outlast it. */
bool infile_open(struct infile *file, const char *path, struct error *error);
void infile_close(struct infile *file);

static inline bool infile_is_done(const struct infile *file)
{
    return file->offset >= file->end;
}
