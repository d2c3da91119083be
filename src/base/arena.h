/* Many allocations that end together. A zeroed arena is empty and ready. */
#pragma once

#include <stdarg.h>

#include "base/buf.h"
#include "base/mem.h"

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t room;
    size_t size; /* of all its blocks */
};

#define ARENA_NEW(arena, type) ((type *)arena_zeroed(arena, 1, sizeof(type)))

void arena_add_block(struct arena *arena, size_t least);

/* Aligned for pointers and 64-bit numbers, and not zeroed. */
NEVER_NULL static inline void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size >= arena->room)
        arena_add_block(arena, size);
    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}

NEVER_NULL void *arena_zeroed(struct arena *arena, size_t count, size_t size);

/* Copies. Each ends in a NUL that its length does not count. */
NEVER_NULL char *arena_cstr(struct arena *arena, str text);
str arena_str(struct arena *arena, str text);
/* Copies the text of `buf`, and releases it. */
str arena_take_buf(struct arena *arena, struct buf *buf);
NEVER_NULL PRINTF_LIKE(2, 3) char *arena_printf(struct arena *arena, const char *format, ...);
NEVER_NULL PRINTF_LIKE(2, 0) char *arena_vprintf(struct arena *arena, const char *format, va_list arguments);

/* Takes over `size` bytes from malloc(), which saves copying them. */
void arena_adopt(struct arena *arena, void *memory, size_t size);

/* Frees everything, and leaves the arena empty and ready. */
void arena_release(struct arena *arena);
