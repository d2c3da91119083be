#include "output/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum {
    BUFFER_SIZE = 128 * 1024
};

static bool fail_as_cut(const char *path, struct error *error)
{
    return fail_with(error, FAULT_LOCAL,
                     "%s is shorter than it was written; restore it, or crawl into a new folder", path);
}

bool writer_open(struct writer *writer, const char *path, uint64_t kept, struct error *error)
{
    int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, "cannot create %s", path);
    *writer = (struct writer){.path = mem_checked(strdup(path)), .fd = fd, .written = kept};
    uint64_t size = (uint64_t)lseek(fd, 0, SEEK_END);
    bool ok = size >= kept || fail_as_cut(path, error);
    if (size > kept && ftruncate(fd, (off_t)kept) != 0)
        ok = fail_errno(error, "cannot write %s", path);
    if (!ok)
        writer_release(writer);
    return ok;
}

static bool write_now(struct writer *writer, str bytes, struct error *error)
{
    writer->written += bytes.len;
    return file_write_fd(writer->fd, writer->path, bytes, error);
}

bool writer_flush(struct writer *writer, struct error *error)
{
    str bytes = buf_str(&writer->pending);
    writer->pending.len = 0;
    return write_now(writer, bytes, error);
}

bool writer_drain(struct writer *writer, struct error *error)
{
    return writer->pending.len < BUFFER_SIZE || writer_flush(writer, error);
}

bool writer_add(struct writer *writer, str bytes, struct error *error)
{
    if (bytes.len >= BUFFER_SIZE)
        return writer_flush(writer, error) && write_now(writer, bytes, error);
    buf_add(&writer->pending, bytes);
    return writer_drain(writer, error);
}

void writer_release(struct writer *writer)
{
    if (writer->path)
        close(writer->fd);
    free(writer->path);
    buf_release(&writer->pending);
    *writer = (struct writer){0};
}

bool writer_publish(struct writer *writer, const char *path, struct error *error)
{
    bool ok = writer_flush(writer, error) && publish_file(writer->path, path, error);
    writer_release(writer);
    return ok;
}

static bool sync_path(str path)
{
    char *name = mem_checked(strndup(path.ptr, path.len));
    int fd = open(name, O_RDONLY | O_CLOEXEC);
    bool ok = fd >= 0 && (fsync(fd) == 0 || errno == EINVAL); /* some file systems cannot sync a folder */
    if (fd >= 0)
        close(fd);
    free(name);
    return ok;
}

bool publish_file(const char *draft, const char *path, struct error *error)
{
    str folder = str_head(str_of(path), str_find_last(str_of(path), '/') + 1);
    return (sync_path(str_of(draft)) && rename(draft, path) == 0 && sync_path(folder)) ||
           fail_errno(error, "cannot write %s", path);
}

static bool refill(struct reader *reader, size_t count, struct error *error)
{
    if (reader_is_done(reader) || count > reader->end - reader->offset)
        return fail_as_cut(reader->path, error);
    size_t wanted = (size_t)MIN(MAX(count, reader->read_ahead), reader->end - reader->offset);
    reader->taken = reader->window.len = 0;
    char *window = buf_reserve(&reader->window, wanted);
    for (size_t *length = &reader->window.len; *length < wanted;) {
        ssize_t more =
            pread(reader->fd, window + *length, wanted - *length, (off_t)(reader->offset + *length));
        if (more == 0)
            return fail_as_cut(reader->path, error);
        if (more < 0 && errno != EINTR)
            return fail_errno(error, "cannot read %s", reader->path);
        *length += MAX(more, 0);
    }
    return true;
}

bool reader_take(struct reader *reader, size_t count, str *bytes, struct error *error)
{
    if (count > reader->window.len - reader->taken && !refill(reader, count, error))
        return false;
    *bytes = str_head(str_skip(buf_str(&reader->window), reader->taken), count);
    reader->taken += count;
    reader->offset += count;
    return true;
}

bool reader_copy(struct reader *reader, void *value, size_t size, struct error *error)
{
    str bytes;
    if (!reader_take(reader, size, &bytes, error))
        return false;
    memcpy(value, bytes.ptr, size);
    return true;
}

void reader_seek(struct reader *reader, uint64_t offset)
{
    uint64_t start = reader->offset - reader->taken;
    if (offset >= start && offset - start <= reader->window.len)
        reader->taken = (size_t)(offset - start);
    else
        reader->taken = reader->window.len = 0;
    reader->offset = offset;
}

bool reader_open(struct reader *reader, const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot open %s", path);
    *reader = (struct reader){fd, path, .end = (uint64_t)lseek(fd, 0, SEEK_END), .read_ahead = BUFFER_SIZE};
    return true;
}

void reader_close(struct reader *reader)
{
    if (reader->path)
        close(reader->fd);
    buf_release(&reader->window);
    *reader = (struct reader){0};
}
