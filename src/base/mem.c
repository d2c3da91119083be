#include "base/mem.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"

enum {
    HUGE_PAGE = 2 << 20,
    MIN_HUGE_TABLE = 2 * HUGE_PAGE,
};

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
    char *memory = mem_checked(calloc(MAX(count, 1), size));
    /* A large zeroed block is a hash table, and with small pages each probe would also miss the TLB. */
    if (count * size >= MIN_HUGE_TABLE) {
        size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
        madvise(memory + skipped, (count * size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    return memory;
}

void *mem_resize(void *memory, size_t count, size_t size)
{
    return mem_checked(reallocarray(memory, MAX(count, 1), size));
}
