/* 16 bytes that are compared at once. The compiler maps them to SSE2, NEON or plain words. */
#pragma once

#include <stdint.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BLOCK_SIZE = 16
};

typedef uint8_t block __attribute__((vector_size(BLOCK_SIZE)));
/* What comparing blocks gives: all ones in each byte for which it holds. */
typedef int8_t block_marks __attribute__((vector_size(BLOCK_SIZE)));
typedef uint64_t block_halves __attribute__((vector_size(BLOCK_SIZE)));

/* For the few functions that run for each tag, whose callers' constants must reach their loops. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* A bit for each marked byte, with the first byte's lowest. */
ALWAYS_INLINE unsigned block_bits(block_marks marks)
{
#ifdef __SSE2__
    return _mm_movemask_epi8((__m128i)marks);
#else
    block_halves bits =
        (block_halves)((block)marks & (block){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128});
    const uint64_t ones = 0x0101010101010101; /* the product's top byte is the sum of all eight */
    return (unsigned)(bits[0] * ones >> 56 | bits[1] * ones >> 56 << 8);
#endif
}

/* The index of the first marked byte, or BLOCK_SIZE. */
ALWAYS_INLINE unsigned block_first(block_marks marks)
{
    return __builtin_ctz(block_bits(marks) | 1U << BLOCK_SIZE);
}
