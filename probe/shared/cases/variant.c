#include "shared/cases/variant.h"

#include <stdint.h>
#include <string.h>

/*
 * Many small columns show a misplaced unpack most reliably, and as wrong data more often than as a
 * crash, so that shape is first. "heat" is Heat's own: (1825, 10, 10) on two ranks is 365,000
 * bytes.
 */
const struct variant nested_variants[NESTED_VARIANT_COUNT] = {
    {.name = "37x11xN-float",
     .shape = {.rows = 37, .planes = 11, .element_bytes = 4},
     .quick_bytes = 814000,
     .full_bytes = 4 * MIB},
    {.name = "heat-Nx10x5-float",
     .shape = {.planes = 10, .columns = 5, .element_bytes = 4},
     .quick_bytes = 365000,
     .full_bytes = 16 * MIB},
    {.name = "101x7xN-double-uneven",
     .shape = {.rows = 101, .planes = 7, .element_bytes = 8},
     .spread = SPREAD_UNEVEN,
     .gap_columns = 1,
     .quick_bytes = 600000,
     .full_bytes = 4 * MIB},
    {.name = "4x3xN-float-sparse",
     .shape = {.rows = 4, .planes = 3, .element_bytes = 4},
     .spread = SPREAD_SPARSE,
     .gap_columns = 2,
     .full_bytes = 2 * MIB},
    {.name = "13xNx3-double",
     .shape = {.rows = 13, .columns = 3, .element_bytes = 8},
     .full_bytes = 4 * MIB},
    {.name = "Nx2x64-double",
     .shape = {.planes = 2, .columns = 64, .element_bytes = 8},
     .gap_columns = 1,
     .full_bytes = 4 * MIB},
};

/* On both sides of the usual eager, fragment and algorithm limits. */
static const size_t quick_ladder[] = {
    0, 1, 7, 64, 1000, 4096, 9001, 32768, 65537, 200003, MIB, 3 * MIB + 5,
};

static const size_t full_ladder[] = {
    0,      1,      2,      3,      7,     8,       31,      64,          127,     256,
    257,    1000,   1024,   2049,   4095,  4096,    4097,    8192,        9001,    12289,
    16384,  32767,  32768,  48001,  65535, 65536,   65537,   131072,      200003,  262144,
    262145, 365000, 524288, 800001, MIB,   MIB + 1, 2 * MIB, 3 * MIB + 5, 6000001, 16 * MIB,
};

bool variant_is_nested(const struct variant *variant)
{
    return variant->shape.rows != 1 || variant->shape.planes != 1;
}

static size_t or_one(size_t extent)
{
    return extent ? extent : 1;
}

size_t variant_unit_bytes(const struct variant *variant)
{
    const struct shape *shape = &variant->shape;
    return or_one(shape->rows) * or_one(shape->planes) * or_one(shape->columns) *
           or_one(shape->element_bytes);
}

struct shape variant_shape(const struct variant *variant, size_t bytes)
{
    struct shape shape = variant->shape;
    size_t units = bytes / variant_unit_bytes(variant);

    if (shape.columns == 0 || units == 0)
        shape.columns = units;
    shape.rows = shape.rows ? shape.rows : or_one(units);
    shape.planes = shape.planes ? shape.planes : or_one(units);
    return shape;
}

size_t variant_share(const struct variant *variant, size_t columns, size_t index)
{
    static const size_t twelfths[][4] = {
        [SPREAD_EVEN] = {12, 12, 12, 12},
        [SPREAD_UNEVEN] = {12, 5, 2, 7},
        [SPREAD_SPARSE] = {12, 0, 5, 0},
    };
    return (columns * twelfths[variant->spread][index % 4] + 11) / 12;
}

size_t variant_footprint(const struct variant *variant, size_t bytes, size_t blocks)
{
    struct shape shape = variant_shape(variant, bytes);
    size_t columns = blocks * shape.columns + (blocks + 1) * variant->gap_columns;
    return shape.rows * shape.planes * or_one(columns) * shape.element_bytes;
}

static size_t add_size(size_t *sizes, size_t count, size_t bytes, size_t unit)
{
    size_t whole = bytes > 0 && bytes < unit ? unit : bytes - bytes % unit;
    if (count == 0 || sizes[count - 1] != whole)
        sizes[count++] = whole;
    return count;
}

/* An MPI may move a nested type on a device with one driver call for each element. */
static size_t ceiling_of(const struct variant *variant, const struct plan_item *item, bool full)
{
    if (!(item->check->flags & CHECK_GPU) || !variant_is_nested(variant))
        return SIZE_MAX;
    return full || item->size_count > 0 ? 400000 : 16 * KIB;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t variant_sizes(const struct variant *variant, const struct plan_item *item, enum level level,
                     size_t sizes[PLAN_MOST_SIZES])
{
    const bool full = level == LEVEL_FULL;
    const size_t unit = variant_unit_bytes(variant);
    const size_t ceiling = ceiling_of(variant, item, full);
    const size_t largest = smaller(full ? variant->full_bytes : variant->quick_bytes, ceiling);
    const size_t *ladder = full ? full_ladder : quick_ladder;
    const size_t rungs = (full ? sizeof full_ladder : sizeof quick_ladder) / sizeof *ladder;
    size_t count = 0;

    if (item->variant ? strcmp(item->variant, variant->name) != 0
                      : largest == 0 && !variant->no_data)
        return 0;
    for (size_t i = 0; i < item->size_count; i++)
        count = add_size(sizes, count, smaller(item->sizes[i], ceiling), unit);
    if (count > 0)
        return count;
    if (item->check->flags & CHECK_CELL)
        return add_size(
            sizes, 0,
            smaller(item->check->flags & CHECK_LARGE ? CELL_LARGE_BYTES : CELL_SMALL_BYTES,
                    ceiling),
            unit);
    for (size_t i = 0; !variant->one_size && i < rungs && ladder[i] < largest; i++)
        count = add_size(sizes, count, ladder[i], unit);
    return add_size(sizes, count, largest, unit);
}
