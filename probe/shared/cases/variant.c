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

bool variant_has_form(const struct variant *variant, const char *form)
{
    return variant->form && strcmp(variant->form, form) == 0;
}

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
