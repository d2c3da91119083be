/* Bytes that grow. A zeroed buf is empty and ready. Callers bound what they add. */
#pragma once

#include <stdarg.h>

#include "base/mem.h"
#include "base/str.h"

struct buf {
    char *data;
    size_t len;
    size_t capacity;
};

void buf_grow(struct buf *buf, size_t more);

/* Room for `more` bytes and a NUL. Write there, then add to `len`. */
static inline char *buf_reserve(struct buf *buf, size_t more)
{
    if (buf->capacity - buf->len <= more)
        buf_grow(buf, more);
    return buf->data + buf->len;
}

static inline void buf_add(struct buf *buf, str text)
{
    if (text.len) {
        memcpy(buf_reserve(buf, text.len), text.ptr, text.len);
        buf->len += text.len;
    }
}

static inline void buf_add_char(struct buf *buf, char c)
{
    *buf_reserve(buf, 1) = c;
    buf->len++;
}

/* Both views last until the buf changes. */
static inline str buf_str(const struct buf *buf)
{
    return (str){buf->data ? buf->data : "", buf->len};
}

static inline const char *buf_cstr(struct buf *buf)
{
    *buf_reserve(buf, 0) = '\0';
    return buf->data;
}

void buf_add_u64(struct buf *buf, uint64_t number);
/* For people: "12,345" and "1.5 MB". */
void buf_add_count(struct buf *buf, uint64_t count);
void buf_add_size(struct buf *buf, uint64_t bytes);
PRINTF_LIKE(2, 3) void buf_printf(struct buf *buf, const char *format, ...);
PRINTF_LIKE(2, 0) void buf_vprintf(struct buf *buf, const char *format, va_list arguments);

/* Frees the bytes, and leaves the buf empty and ready. */
void buf_release(struct buf *buf);
