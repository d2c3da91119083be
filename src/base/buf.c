#include "base/buf.h"

#include <stdio.h>

void buf_grow(struct buf *buf, size_t more)
{
    size_t needed = buf->len + more + 1;
    buf->capacity = MAX(MAX(needed, 64), buf->capacity + buf->capacity / 2);
    buf->data = mem_resize(buf->data, buf->capacity, 1);
}

void buf_add_u64(struct buf *buf, uint64_t number)
{
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    buf_add(buf, (str){digits + start, sizeof digits - start});
}

void buf_add_count(struct buf *buf, uint64_t count)
{
    uint64_t unit = 1;
    while (count / unit >= 1000)
        unit *= 1000;
    buf_add_u64(buf, count / unit);
    for (unit /= 1000; unit; unit /= 1000)
        buf_printf(buf, ",%03u", (unsigned)(count / unit % 1000));
}

void buf_add_size(struct buf *buf, uint64_t bytes)
{
    static const char *const units[] = {"B", "KB", "MB", "GB", "TB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    buf_printf(buf, "%.*f %s", unit > 0 && amount < 100, amount, units[unit]);
}

void buf_vprintf(struct buf *buf, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = buf_reserve(buf, 63);
    size_t room = buf->capacity - buf->len;
    int length = vsnprintf(end, room, format, arguments);
    if (length > 0 && (size_t)length >= room)
        vsnprintf(buf_reserve(buf, length), (size_t)length + 1, format, again);
    va_end(again);
    buf->len += MAX(length, 0);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

void buf_release(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}
