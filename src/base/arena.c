#include "base/arena.h"

#include "base/buf.h"

enum {
    SMALLEST_BLOCK = 488,
    MAX_SHARED_BLOCK_SIZE = 64 * 1024,
};

struct arena_block {
    struct arena_block *older;
    void *adopted; /* or NULL */
    char bytes[];
};

void arena_add_block(struct arena *arena, size_t least)
{
    size_t size = MAX(least, MIN(MAX(2 * arena->size, SMALLEST_BLOCK), MAX_SHARED_BLOCK_SIZE));
    struct arena_block *block = mem_alloc(sizeof *block + size);
    block->older = arena->blocks;
    block->adopted = NULL;
    *arena = (struct arena){.blocks = block, .next = block->bytes, .room = size, .size = arena->size + size};
}

void arena_adopt(struct arena *arena, void *memory, size_t size)
{
    if (!arena->blocks || arena->blocks->adopted)
        arena_add_block(arena, 0);
    arena->blocks->adopted = memory;
    arena->size += size;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    return memset(arena_alloc(arena, count * size), 0, count * size);
}

char *arena_cstr(struct arena *arena, str text)
{
    char *copy = arena_alloc(arena, text.len + 1);
    if (text.len)
        memcpy(copy, text.ptr, text.len);
    copy[text.len] = '\0';
    return copy;
}

str arena_str(struct arena *arena, str text)
{
    return (str){arena_cstr(arena, text), text.len};
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    struct buf text = {0};
    buf_vprintf(&text, format, arguments);
    char *copy = arena_cstr(arena, buf_str(&text));
    buf_release(&text);
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_release(struct arena *arena)
{
    struct arena_block *block = arena->blocks;
    *arena = (struct arena){0};
    while (block) {
        struct arena_block *older = block->older;
        free(block->adopted);
        free(block);
        block = older;
    }
}

str arena_take_buf(struct arena *arena, struct buf *buf)
{
    str text = arena_str(arena, buf_str(buf));
    buf_release(buf);
    return text;
}
