/* A typed array that grows. A zeroed vec is empty and ready. The macros evaluate `vec` more than once. */
#pragma once

#include "base/arena.h"

#define VEC(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    } /* NOLINT(bugprone-macro-parentheses) */

/* Appends an element, which may be a compound literal. A vec in an arena needs no release. */
#define VEC_PUSH_IN(arena, vec, ...) \
    ((vec)->count == (vec)->capacity \
         ? (void)((vec)->items = vec_grow(arena, (vec)->items, &(vec)->capacity, sizeof *(vec)->items)) \
         : (void)0, \
     (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)
#define VEC_PUSH(vec, ...) VEC_PUSH_IN(NULL, vec, __VA_ARGS__)

#define VEC_LAST(vec) (&(vec)->items[(vec)->count - 1])
#define VEC_RELEASE(vec) (free((vec)->items), (vec)->items = NULL, (void)((vec)->count = (vec)->capacity = 0))

/* `item` points to each element in turn. */
#define VEC_EACH(item, vec) \
    for (__typeof__((vec)->items + 0)(item) = (vec)->items; (item) && (item) < (vec)->items + (vec)->count; \
         (item)++)

NEVER_NULL void *vec_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size);
