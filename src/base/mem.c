#include "base/mem.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

#define HUGE_PAGE_SIZE (2 * MIB)

void *mem_checked(void *memory)
{
    if (!memory) {
        fputs("hallpass: out of memory; free some, and run the same command to resume\n", stderr);
        _exit(FAULT_LOCAL);
    }
    return memory;
}

void *mem_alloc(size_t size)
{
    return mem_checked(malloc(MAX(size, 1)));
}

void *mem_zeroed(size_t count, size_t size)
{
    return mem_checked(calloc(MAX(count, 1), size));
}

void *mem_zeroed_table(size_t count, size_t size)
{
    char *table = mem_zeroed(count, size);
    size_t before = -(uintptr_t)table % HUGE_PAGE_SIZE;
    if (count * size >= before + HUGE_PAGE_SIZE)
        madvise(table + before, (count * size - before) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
    return table;
}

void *mem_resize(void *memory, size_t count, size_t size)
{
    return mem_checked(reallocarray(memory, MAX(count, 1), size));
}
