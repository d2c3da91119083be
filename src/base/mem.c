#include "base/mem.h"

#include <stdio.h>
#include <unistd.h>

#include "base/error.h"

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

void *mem_resize(void *memory, size_t count, size_t size)
{
    return mem_checked(reallocarray(memory, MAX(count, 1), size));
}
