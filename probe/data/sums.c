#include "data/sums.h"

#include "data/pattern.h"
#include "data/vector.h"
#include "shared/base/hash.h"
#include "shared/base/heap.h"

#include <stdlib.h>
#include <string.h>

enum {
    WEIGHT_BITS = 6,
    WEIGHTS = 61,
};

static uint32_t weight_of(const struct sum *sum, int rank)
{
    return 1 + ((uint32_t)rank + sum->round) % WEIGHTS;
}

/* Keeps as many bits as leave the total below 2^31. */
static unsigned unused_bits(const struct sum *sum)
{
    unsigned bits = 2 + WEIGHT_BITS;
    for (int ranks = sum->ranks; ranks > 1 && bits < 31; ranks = (ranks + 1) / 2)
        bits++;
    return bits;
}

typedef int32_t half_vector __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef double real_vector __attribute__((vector_size(VECTOR_BYTES)));

/* A term is the weight times a number: one from a counter, plus a step for each vector before. */
struct terms {
    word_vector counters;
    unsigned shift;
    uint32_t weight;
    uint32_t step;
};

/* `offset` is the start of a stripe. */
static struct terms terms_from(const struct sum *sum, uint32_t weight, size_t offset)
{
    const uint32_t first = (uint32_t)(offset / STRIPE_BYTES) * VECTOR_WORDS;
    const unsigned shift = unused_bits(sum);
    return (struct terms){
        .counters = (LANES + first) * COUNTER_STRIDE + hash_mix(sum->round),
        .shift = shift,
        .weight = weight,
        /* Three of these stay below the counter's range. */
        .step = (UINT32_MAX >> shift) / 4 | 1,
    };
}

ALWAYS_INLINE void next_stripe(struct terms *terms, size_t width,
                               word_vector stripe[STRIPE_VECTORS])
{
    const word_vector numbers = 1 + (terms->counters >> terms->shift);
    terms->counters += VECTOR_WORDS * COUNTER_STRIDE;

    if (width == sizeof(int32_t)) {
        stripe[0] = numbers * terms->weight;
        for (uint32_t i = 1; i < STRIPE_VECTORS; i++)
            stripe[i] = stripe[0] + i * terms->step * terms->weight;
        return;
    }
    /* So that the low half of each double carries bits too; still exact. */
    const double scale = terms->weight * (1 + 0x1p-20);
    const half_vector half = {(int32_t)numbers[0], (int32_t)numbers[1], (int32_t)numbers[2],
                              (int32_t)numbers[3]};
    const real_vector reals = (real_vector){half[0], half[1], half[2], half[3]} * scale;
    stripe[0] = (word_vector)reals;
    for (uint32_t i = 1; i < STRIPE_VECTORS; i++)
        stripe[i] = (word_vector)(reals + i * terms->step * scale);
}

FOR_EACH_PROCESSOR static void write_terms(const struct terms *first, size_t width, size_t bytes,
                                           uint8_t *data)
{
    struct terms terms = *first;
    word_vector tail[STRIPE_VECTORS];
    size_t done = 0;

    for (; bytes - done >= STRIPE_BYTES; done += STRIPE_BYTES) {
        word_vector stripe[STRIPE_VECTORS];
        next_stripe(&terms, width, stripe);
        stripe_store(data + done, stripe);
    }
    next_stripe(&terms, width, tail);
    memcpy(data + done, tail, bytes - done);
}

FOR_EACH_PROCESSOR static bool terms_differ(const struct terms *first, size_t width, size_t bytes,
                                            const uint8_t *data)
{
    struct terms terms = *first;
    word_vector tail[STRIPE_VECTORS];
    word_vector difference = {0};
    size_t done = 0;

    for (; bytes - done >= STRIPE_BYTES; done += STRIPE_BYTES) {
        word_vector stripe[STRIPE_VECTORS];
        next_stripe(&terms, width, stripe);
        stripe_compare(data + done, stripe, &difference);
    }
    next_stripe(&terms, width, tail);
    return !vector_is_zero(&difference) || memcmp(data + done, tail, bytes - done) != 0;
}

static double element_at(const struct sum *sum, const void *data)
{
    return sum->element_bytes == sizeof(int32_t) ? *(const int32_t *)data : *(const double *)data;
}

static owned_error verify(const struct sum *sum, uint32_t weight, const uint8_t *data)
{
    const size_t width = sum->element_bytes;
    const size_t bytes = sum->count * width;

    for (size_t start = 0; start < bytes; start += BATCH_BYTES) {
        const size_t batch = bytes - start < BATCH_BYTES ? bytes - start : BATCH_BYTES;
        const struct terms terms = terms_from(sum, weight, start);
        const uint8_t *found = data + start;
        if (!terms_differ(&terms, width, batch, found))
            continue;

        uint8_t *expected = heap_zeroed(batch, 1);
        size_t right = 0;
        write_terms(&terms, width, batch, expected);
        /* A buffer that is still being written may look right again by the end of the batch. */
        while (right + width < batch && memcmp(found + right, expected + right, width) == 0)
            right += width;
        owned_error problem = heap_format(
            "offset %zu: expected %.17g, got %.17g%s", start + right,
            element_at(sum, expected + right), element_at(sum, found + right),
            poison_first_wrong(found + right, width) == width ? " (never written)" : "");
        free(expected);
        return problem;
    }
    return NULL;
}

void sum_fill(const struct sum *sum, int rank, void *data)
{
    const struct terms terms = terms_from(sum, weight_of(sum, rank), 0);
    write_terms(&terms, sum->element_bytes, sum->count * sum->element_bytes, data);
}

owned_error sum_verify_term(const struct sum *sum, int rank, const void *data)
{
    return verify(sum, weight_of(sum, rank), data);
}

owned_error sum_verify_total(const struct sum *sum, const void *data)
{
    uint32_t total = 0;
    for (int rank = 0; rank < sum->ranks; rank++)
        total += weight_of(sum, rank);
    return verify(sum, total, data);
}
