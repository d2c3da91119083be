#include "model/body.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/background_write.h"
#include "base/file.h"

enum {
    PIECE_SIZE = 256 * 1024
};

struct body_writer {
    struct background_write background;
    struct buf pending;
};

static bool create_file(struct body *body, const char *spool, struct error *error)
{
    static atomic_ulong serial;
    struct buf path = {0};
    buf_printf(&path, "%s/%ld-%lu", spool, (long)getpid(), atomic_fetch_add(&serial, 1));
    /* The usual mode, since the file may become the mirror's copy. */
    body->fd = open(buf_cstr(&path), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (body->fd < 0) {
        fail_errno(error, "cannot create %s", path.data);
        buf_release(&path);
        return false;
    }
    body->path = path.data;
    body->is_open = true;
    return true;
}

static XXH3_state_t *new_hash(void)
{
    XXH3_state_t *state = mem_checked(XXH3_createState());
    XXH3_128bits_reset(state);
    return state;
}

static bool write_to_file(void *self, str bytes, struct error *error)
{
    struct body *body = self;
    if (body->wants_hash && !body->hash)
        body->hash = new_hash();
    if (body->hash)
        XXH3_128bits_update(body->hash, bytes.ptr, bytes.len);
    return file_write_fd(body->fd, body->path, bytes, error);
}

bool body_spill(struct body *body, const char *spool, struct error *error)
{
    if (body->path) {
        body_shed(body);
        return true;
    }
    if (!create_file(body, spool, error) || !write_to_file(body, buf_str(&body->memory), error))
        return false;
    buf_release(&body->memory);
    return true;
}

void body_write_in_background(struct body *body)
{
    assert(body->is_open && !body->writer);
    body->writer = mem_alloc(sizeof *body->writer);
    *body->writer = (struct body_writer){.background = {.write = write_to_file, .context = body}};
}

static bool add_to_writer(struct body_writer *writer, str bytes, struct error *error)
{
    if (writer->pending.len + bytes.len >= BACKGROUND_WRITE_SIZE &&
        !background_write_start(&writer->background, &writer->pending, error))
        return false;
    buf_add(&writer->pending, bytes);
    return true;
}

bool body_flush(struct body *body, struct error *error)
{
    struct body_writer *writer = body->writer;
    assert(writer);
    bool ok = background_write_await(&writer->background, error) &&
              write_to_file(body, buf_str(&writer->pending), error);
    background_write_release(&writer->background);
    buf_release(&writer->pending);
    free(writer);
    body->writer = NULL;
    return ok;
}

bool body_append(struct body *body, str bytes, const char *spool, struct error *error)
{
    assert(!body->is_mapped);
    body->size += bytes.len;
    if (body->writer)
        return add_to_writer(body->writer, bytes, error);
    if (!body->path && body->size <= BODY_MEMORY_LIMIT) {
        buf_add(&body->memory, bytes);
        return true;
    }
    return body_spill(body, spool, error) && write_to_file(body, bytes, error);
}

void body_seal(struct body *body)
{
    assert(!body->writer);
    if (body->is_open)
        close(body->fd);
    body->is_open = false;
}

static bool read_pieces(int fd, const char *path, body_reader *take, void *context, struct error *error)
{
    char *piece = mem_alloc(PIECE_SIZE);
    bool ok = true;
    for (ssize_t count; ok && (count = read(fd, piece, PIECE_SIZE)) != 0;) {
        if (count > 0)
            ok = take(context, (str){piece, (size_t)count}, error);
        else if (errno != EINTR)
            ok = fail_errno(error, "cannot read %s", path);
    }
    free(piece);
    return ok;
}

bool body_read(const struct body *body, body_reader *take, void *context, struct error *error)
{
    if (body->memory.len == body->size && !body->is_mapped)
        return take(context, buf_str(&body->memory), error);
    int fd = open(body->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot open %s", body->path);
    bool ok = read_pieces(fd, body->path, take, context, error);
    close(fd);
    return ok;
}

bool body_load(struct body *body, struct error *error)
{
    if (body->memory.len == body->size)
        return true;
    int fd = open(body->path, O_RDONLY | O_CLOEXEC);
    char *bytes = fd < 0 ? MAP_FAILED : mmap(NULL, body->size, PROT_READ, MAP_SHARED, fd, 0);
    body->is_mapped = bytes != MAP_FAILED || fail_errno(error, "cannot read %s", body->path);
    if (body->is_mapped)
        body->memory = (struct buf){.data = bytes, .len = body->size, .capacity = body->size};
    if (fd >= 0)
        close(fd);
    return body->is_mapped;
}

bool body_open_view(const struct body *body, struct body *view)
{
    struct error error;
    *view = *body;
    return body_load(view, &error);
}

void body_close_view(const struct body *body, const struct body *view)
{
    if (view->is_mapped && !body->is_mapped)
        munmap(view->memory.data, view->size);
}

void body_shed(const struct body *body)
{
    if (body->is_mapped)
        madvise(body->memory.data, body->size, MADV_DONTNEED);
}

void body_release(struct body *body)
{
    body_seal(body);
    if (body->path)
        unlink(body->path);
    free(body->path);
    XXH3_freeState(body->hash);
    if (body->is_mapped)
        munmap(body->memory.data, body->size);
    else
        buf_release(&body->memory);
    *body = (struct body){0};
}

static bool hash_piece(void *state, str piece, struct error *error)
{
    (void)error;
    XXH3_128bits_update(state, piece.ptr, piece.len);
    return true;
}

bool body_hash(const struct body *body, struct hash128 *hash, struct error *error)
{
    if (body->memory.len == body->size) {
        *hash = hash128(buf_str(&body->memory), 0);
        return true;
    }
    XXH3_state_t *state = body->hash ? NULL : new_hash();
    bool ok = !state || body_read(body, hash_piece, state, error);
    XXH128_hash_t digest = XXH3_128bits_digest(state ? state : body->hash);
    XXH3_freeState(state);
    *hash = (struct hash128){digest.low64, digest.high64};
    return ok;
}
