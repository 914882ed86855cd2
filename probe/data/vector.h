/* Loops that must keep up with memory. The compiler maps these vectors to AVX2, SSE2 or NEON. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    VECTOR_BYTES = 32,
    VECTOR_WORDS = VECTOR_BYTES / 4,
    /* Data is made a stripe at a time: the first vector in earnest, and each other in one step. */
    STRIPE_VECTORS = 4,
    STRIPE_BYTES = STRIPE_VECTORS * VECTOR_BYTES,
    /* The processor's own prefetcher does not cross a page. */
    PREFETCH_BYTES = 2048,
    /* Differences are gathered over this many bytes before they are looked at. */
    BATCH_BYTES = 32768,
};

typedef uint32_t word_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef word_vector loose_vector __attribute__((aligned(1), may_alias));

#define LANES ((word_vector){0, 1, 2, 3, 4, 5, 6, 7})

/* Odd, so that a counter visits all 2^32 words before it repeats. */
#define COUNTER_STRIDE 0x9e3779b1U

/* For the parts of such a loop, which must be compiled for the same processor as the loop. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

ALWAYS_INLINE void stripe_prefetch(const uint8_t *stripe)
{
    __builtin_prefetch(stripe + PREFETCH_BYTES);
    __builtin_prefetch(stripe + PREFETCH_BYTES + STRIPE_BYTES / 2);
}

ALWAYS_INLINE void stripe_store(uint8_t *data, const word_vector stripe[STRIPE_VECTORS])
{
    stripe_prefetch(data);
#pragma GCC unroll 4
    for (size_t i = 0; i < STRIPE_VECTORS; i++)
        ((loose_vector *)data)[i] = stripe[i];
}

/* Adds the bits that differ to `difference`. */
ALWAYS_INLINE void stripe_compare(const uint8_t *data, const word_vector stripe[STRIPE_VECTORS],
                                  word_vector *difference)
{
    const loose_vector *found = (const loose_vector *)data;
    stripe_prefetch(data);
    *difference |= ((found[0] ^ stripe[0]) | (found[1] ^ stripe[1])) |
                   ((found[2] ^ stripe[2]) | (found[3] ^ stripe[3]));
}

ALWAYS_INLINE bool vector_is_zero(const word_vector *words)
{
    uint32_t any = 0;
    for (int i = 0; i < VECTOR_WORDS; i++)
        any |= (*words)[i];
    return any == 0;
}

/* On x86-64 the loader picks among two builds. Clang 14 exports the name, so keep it unique. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif
