#include "data/pattern.h"

#include "data/vector.h"
#include "shared/base/hash.h"

#include <string.h>

_Static_assert((POISON & 3) == 1, "the stream must not be able to hold POISON");

uint32_t pattern_seed(uint32_t round, int sender, int receiver)
{
    return hash_mix(hash_mix(hash_mix(round + 1) + (uint32_t)sender) + (uint32_t)receiver);
}

#define COUNTERS_AT(seed, position) \
    ((LANES + (uint32_t)((position) / STRIPE_BYTES) * VECTOR_WORDS) * COUNTER_STRIDE + (seed))

/* No byte ends in binary 01, as POISON does. The masks leave those two bits alone. */
ALWAYS_INLINE void next_stripe(word_vector *counters, word_vector stripe[STRIPE_VECTORS])
{
    const word_vector scrambled = *counters ^ (*counters >> 15);
    stripe[0] = scrambled | (scrambled & 0x01010101U) << 1;
    stripe[1] = stripe[0] ^ 0x6cb4d854U;
    stripe[2] = stripe[0] ^ 0xd86c54b4U;
    stripe[3] = stripe[0] ^ 0x94e83c78U;
    *counters += VECTOR_WORDS * COUNTER_STRIDE;
}

uint8_t pattern_byte(uint32_t seed, size_t position)
{
    word_vector counters = COUNTERS_AT(seed, position);
    word_vector stripe[STRIPE_VECTORS];
    next_stripe(&counters, stripe);
    return ((const uint8_t *)stripe)[position % STRIPE_BYTES];
}

/* How many of `bytes` lie in the stripe of `position`. */
static size_t within_stripe(size_t bytes, size_t position)
{
    const size_t left = STRIPE_BYTES - position % STRIPE_BYTES;
    return bytes < left ? bytes : left;
}

FOR_EACH_PROCESSOR static void write_stream(uint8_t *data, size_t bytes, uint32_t seed,
                                            size_t position)
{
    word_vector counters = COUNTERS_AT(seed, position);
    word_vector edge[STRIPE_VECTORS];
    size_t done = within_stripe(bytes, position);

    next_stripe(&counters, edge);
    memcpy(data, (const uint8_t *)edge + position % STRIPE_BYTES, done);
    for (; bytes - done >= STRIPE_BYTES; done += STRIPE_BYTES) {
        word_vector stripe[STRIPE_VECTORS];
        next_stripe(&counters, stripe);
        stripe_store(data + done, stripe);
    }
    next_stripe(&counters, edge);
    memcpy(data + done, edge, bytes - done);
}

FOR_EACH_PROCESSOR static bool stream_differs(const uint8_t *data, size_t bytes, uint32_t seed,
                                              size_t position)
{
    word_vector counters = COUNTERS_AT(seed, position);
    word_vector edge[STRIPE_VECTORS];
    word_vector difference = {0};
    size_t done = within_stripe(bytes, position);

    next_stripe(&counters, edge);
    if (memcmp(data, (const uint8_t *)edge + position % STRIPE_BYTES, done) != 0)
        return true;
    for (; bytes - done >= STRIPE_BYTES; done += STRIPE_BYTES) {
        word_vector stripe[STRIPE_VECTORS];
        next_stripe(&counters, stripe);
        stripe_compare(data + done, stripe, &difference);
    }
    next_stripe(&counters, edge);
    return !vector_is_zero(&difference) || memcmp(data + done, edge, bytes - done) != 0;
}

void pattern_fill(uint8_t *data, size_t bytes, uint32_t seed, size_t position)
{
    write_stream(data, bytes, seed, position);
}

size_t pattern_first_wrong(const uint8_t *data, size_t bytes, uint32_t seed, size_t position)
{
    for (size_t right = 0; right < bytes; right += BATCH_BYTES) {
        size_t batch = bytes - right < BATCH_BYTES ? bytes - right : BATCH_BYTES;
        if (!stream_differs(data + right, batch, seed, position + right))
            continue;
        /* A buffer that is still being written may look right again by the end of the batch. */
        for (const size_t last = right + batch - 1; right < last; right++)
            if (data[right] != pattern_byte(seed, position + right))
                break;
        return right;
    }
    return bytes;
}

size_t poison_first_wrong(const uint8_t *data, size_t bytes)
{
    /* Each byte equals the next: a test that the C library runs at memory speed. */
    if (bytes == 0 || (data[0] == POISON && memcmp(data, data + 1, bytes - 1) == 0))
        return bytes;
    size_t right = 0;
    while (right < bytes && data[right] == POISON)
        right++;
    return right;
}
