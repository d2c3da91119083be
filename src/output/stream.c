#include "output/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/background_write.h"
#include "base/file.h"

enum {
    BUFFER_SIZE = 128 * 1024
};

static bool fail_as_cut(const char *path, struct error *error)
{
    return fail_with(error, FAULT_LOCAL,
                     "%s is shorter than it was written; restore it, or crawl into a new folder", path);
}

bool outfile_open(struct outfile *file, const char *path, uint64_t kept, struct error *error)
{
    int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, "cannot create %s", path);
    *file = (struct outfile){.path = mem_checked(strdup(path)), .fd = fd, .written = kept};
    uint64_t size = (uint64_t)lseek(fd, 0, SEEK_END);
    bool ok = size >= kept || fail_as_cut(path, error);
    if (size > kept && ftruncate(fd, (off_t)kept) != 0)
        ok = fail_errno(error, "cannot write %s", path);
    if (!ok)
        outfile_release(file);
    return ok;
}

static bool write_to_file(void *self, str bytes, struct error *error)
{
    const struct outfile *file = self;
    return file_write_fd(file->fd, file->path, bytes, error);
}

void outfile_write_in_background(struct outfile *file)
{
    file->background = mem_alloc(sizeof *file->background);
    *file->background = (struct background_write){.write = write_to_file, .context = file};
}

static bool write_now(struct outfile *file, str bytes, struct error *error)
{
    file->written += bytes.len;
    return write_to_file(file, bytes, error);
}

bool outfile_flush(struct outfile *file, struct error *error)
{
    str bytes = buf_str(&file->pending);
    file->pending.len = 0;
    return (!file->background || background_write_await(file->background, error)) &&
           write_now(file, bytes, error);
}

static size_t buffer_size(const struct outfile *file)
{
    return file->background ? BACKGROUND_WRITE_SIZE : BUFFER_SIZE;
}

bool outfile_drain(struct outfile *file, struct error *error)
{
    if (file->pending.len < buffer_size(file))
        return true;
    if (!file->background)
        return outfile_flush(file, error);
    file->written += file->pending.len;
    return background_write_start(file->background, &file->pending, error);
}

bool outfile_add(struct outfile *file, str bytes, struct error *error)
{
    if (bytes.len >= buffer_size(file))
        return outfile_flush(file, error) && write_now(file, bytes, error);
    buf_add(&file->pending, bytes);
    return outfile_drain(file, error);
}

void outfile_release(struct outfile *file)
{
    if (file->background)
        background_write_release(file->background);
    free(file->background);
    if (file->path)
        close(file->fd);
    free(file->path);
    buf_release(&file->pending);
    *file = (struct outfile){0};
}

bool outfile_publish(struct outfile *file, const char *path, struct error *error)
{
    bool ok = outfile_flush(file, error) && file_publish(file->path, path, error);
    outfile_release(file);
    return ok;
}

static bool refill(struct infile *file, size_t count, struct error *error)
{
    if (infile_is_done(file) || count > file->end - file->offset)
        return fail_as_cut(file->path, error);
    size_t wanted = (size_t)MIN(MAX(count, file->read_ahead), file->end - file->offset);
    file->taken = file->window.len = 0;
    char *window = buf_reserve(&file->window, wanted);
    for (size_t *length = &file->window.len; *length < wanted;) {
        ssize_t more = pread(file->fd, window + *length, wanted - *length, (off_t)(file->offset + *length));
        if (more == 0)
            return fail_as_cut(file->path, error);
        if (more < 0 && errno != EINTR)
            return fail_errno(error, "cannot read %s", file->path);
        *length += MAX(more, 0);
    }
    return true;
}

bool infile_take(struct infile *file, size_t count, str *bytes, struct error *error)
{
    if (count > file->window.len - file->taken && !refill(file, count, error))
        return false;
    *bytes = str_head(str_skip(buf_str(&file->window), file->taken), count);
    file->taken += count;
    file->offset += count;
    return true;
}

bool infile_copy(struct infile *file, void *value, size_t size, struct error *error)
{
    str bytes;
    if (!infile_take(file, size, &bytes, error))
        return false;
    memcpy(value, bytes.ptr, size);
    return true;
}

void infile_seek(struct infile *file, uint64_t offset)
{
    uint64_t start = file->offset - file->taken;
    if (offset >= start && offset - start <= file->window.len)
        file->taken = (size_t)(offset - start);
    else
        file->taken = file->window.len = 0;
    file->offset = offset;
}

bool infile_open(struct infile *file, const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot open %s", path);
    *file = (struct infile){fd, path, .end = (uint64_t)lseek(fd, 0, SEEK_END), .read_ahead = BUFFER_SIZE};
    return true;
}

void infile_close(struct infile *file)
{
    if (file->path)
        close(file->fd);
    buf_release(&file->window);
    *file = (struct infile){0};
}
