#include "data/reduction.h"

#include "data/pattern.h"
#include "shared/base/hash.h"
#include "shared/base/heap.h"

#include <string.h>

/* Whole numbers, exact in every type. `second` is an imaginary part or a pair's index. */
struct value {
    int64_t first;
    int64_t second;
};

static int64_t cut_to_type(const struct number_type *type, uint64_t bits)
{
    return (int64_t)(type->bytes >= sizeof bits ? bits : bits & ((1ULL << 8 * type->bytes) - 1));
}

/* From 1 to `most`, with a sign where the type has one. */
static int64_t small_number(enum number_kind kind, uint32_t bits, uint32_t most)
{
    int64_t magnitude = 1 + (bits >> 1) % most;
    return kind != NUMBER_UNSIGNED && kind != NUMBER_ADDRESS && (bits & 1) ? -magnitude : magnitude;
}

static struct value input_of(const struct reduction_data *reduction, int rank, size_t index)
{
    enum number_kind kind = reduction->of.type->kind;
    enum reduce_op op = reduction->of.op;
    uint32_t bits = pattern_seed(reduction->round, rank, (int)index);
    uint32_t more_bits = hash_mix(bits);

    if (op >= REDUCE_MINLOC)
        return (struct value){small_number(kind, bits, 3), more_bits % 1000};
    if (reduction->of.full_range || op >= REDUCE_BAND)
        return (struct value){cut_to_type(reduction->of.type, (uint64_t)bits << 32 | more_bits), 0};
    if (op >= REDUCE_LAND)
        return (struct value){bits % (kind == NUMBER_BOOL ? 2 : 3), 0};
    /* Four of these, added or multiplied, fit a signed char. */
    uint32_t most = op == REDUCE_PROD ? 3 : 30;
    return (struct value){small_number(kind, bits, most),
                          kind == NUMBER_COMPLEX ? small_number(kind, more_bits, most) : 0};
}

static struct value pick_extreme(const struct reduction_data *reduction, struct value a,
                                 struct value b)
{
    if (a.first == b.first)
        return a.second < b.second ? a : b;
    bool less = reduction->of.type->kind == NUMBER_UNSIGNED ? (uint64_t)a.first < (uint64_t)b.first
                                                            : a.first < b.first;
    return less == (reduction->of.op == REDUCE_MIN || reduction->of.op == REDUCE_MINLOC) ? a : b;
}

static struct value combine(const struct reduction_data *reduction, struct value a, struct value b)
{
    uint64_t x = (uint64_t)a.first;
    uint64_t y = (uint64_t)b.first;

    switch (reduction->of.op) {
    case REDUCE_SUM:
        return (struct value){(int64_t)(x + y), a.second + b.second};
    case REDUCE_PROD:
        return (struct value){(int64_t)(x * y) - a.second * b.second,
                              a.first * b.second + a.second * b.first};
    case REDUCE_LAND:
        return (struct value){x && y, 0};
    case REDUCE_LOR:
        return (struct value){x || y, 0};
    case REDUCE_LXOR:
        return (struct value){!x != !y, 0};
    case REDUCE_BAND:
        return (struct value){(int64_t)(x & y), 0};
    case REDUCE_BOR:
        return (struct value){(int64_t)(x | y), 0};
    case REDUCE_BXOR:
        return (struct value){(int64_t)(x ^ y), 0};
    default:
        return pick_extreme(reduction, a, b);
    }
}

static bool is_floating(const struct number_type *type)
{
    return type->kind == NUMBER_REAL || type->kind == NUMBER_COMPLEX;
}

static void store_number(const struct number_type *type, int64_t number, void *at)
{
    if (is_floating(type) && type->bytes == sizeof(float))
        *(float *)at = (float)number;
    else if (is_floating(type) && type->bytes == sizeof(double))
        *(double *)at = (double)number;
    else if (is_floating(type))
        *(long double *)at = (long double)number;
    else if (type->bytes == sizeof(uint8_t))
        *(uint8_t *)at = (uint8_t)number;
    else if (type->bytes == sizeof(uint16_t))
        *(uint16_t *)at = (uint16_t)number;
    else if (type->bytes == sizeof(uint32_t))
        *(uint32_t *)at = (uint32_t)number;
    else
        *(uint64_t *)at = (uint64_t)number;
}

/* Compared by value, as long double has padding and a product can be -0. */
static long double load_number(const struct number_type *type, const void *at)
{
    bool has_sign = type->kind == NUMBER_SIGNED || type->kind == NUMBER_ADDRESS;

    if (is_floating(type))
        return type->bytes == sizeof(float)    ? *(const float *)at
               : type->bytes == sizeof(double) ? *(const double *)at
                                               : *(const long double *)at;
    if (type->bytes == sizeof(uint8_t))
        return has_sign ? *(const int8_t *)at : *(const uint8_t *)at;
    if (type->bytes == sizeof(uint16_t))
        return has_sign ? *(const int16_t *)at : *(const uint16_t *)at;
    if (type->bytes == sizeof(uint32_t))
        return has_sign ? (long double)*(const int32_t *)at : (long double)*(const uint32_t *)at;
    return has_sign ? (long double)*(const int64_t *)at : (long double)*(const uint64_t *)at;
}

static void store(const struct number_type *type, struct value value, uint8_t *element)
{
    store_number(type, value.first, element);
    if (type->kind == NUMBER_COMPLEX)
        store_number(type, value.second, element + type->bytes);
    if (type->index_offset != 0)
        *(int *)(element + type->index_offset) = (int)value.second;
}

static long double load_second(const struct number_type *type, const uint8_t *element)
{
    if (type->kind == NUMBER_COMPLEX)
        return load_number(type, element + type->bytes);
    return type->index_offset != 0 ? *(const int *)(element + type->index_offset) : 0;
}

void reduction_fill(const struct reduction_data *reduction, int rank, uint8_t *data)
{
    for (size_t i = 0; i < reduction->count; i++)
        store(reduction->of.type, input_of(reduction, rank, i),
              data + i * reduction->of.type->extent);
}

owned_error reduction_verify(const struct reduction_data *reduction, const uint8_t *data)
{
    const struct number_type *type = reduction->of.type;

    for (size_t i = 0; i < reduction->count; i++) {
        struct value result = input_of(reduction, 0, i);
        for (int rank = 1; rank < reduction->ranks; rank++)
            result = combine(reduction, result, input_of(reduction, rank, i));

        _Alignas(long double) uint8_t expected[2 * sizeof(long double)] = {0};
        const uint8_t *found = data + i * type->extent;
        store(type, result, expected);
        if (load_number(type, found) != load_number(type, expected))
            return heap_format("element %zu: expected %.20Lg, got %.20Lg", i,
                               load_number(type, expected), load_number(type, found));
        if (load_second(type, found) != load_second(type, expected))
            return heap_format("element %zu, second part: expected %.20Lg, got %.20Lg", i,
                               load_second(type, expected), load_second(type, found));
    }
    return NULL;
}
