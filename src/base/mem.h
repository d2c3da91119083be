/* Allocation that cannot fail: without memory the program ends as a local fault, and the crawl resumes. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* -1, 0 or 1, as qsort() wants. */
#define COMPARE(a, b) ((a) < (b) ? -1 : (a) > (b) ? 1 : 0)
#define CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))
#define NEVER_NULL __attribute__((returns_nonnull))
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

NEVER_NULL void *mem_alloc(size_t size);
NEVER_NULL void *mem_zeroed(size_t count, size_t size);
NEVER_NULL void *mem_resize(void *memory, size_t count, size_t size);

/* For what another library allocated. */
NEVER_NULL void *mem_checked(void *memory);
