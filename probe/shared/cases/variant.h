/* One way of running a check, at any size: its layout, its counts and its ladder of sizes. */
#pragma once

#include "shared/cases/level.h"
#include "shared/cases/reductions.h"

/* A rank's part of a C-order array that is split along its last axis. */
struct shape {
    size_t rows; /* exactly one of these three is 0: that axis grows with the size */
    size_t planes;
    size_t columns;
    size_t element_bytes;
};

#define CONTIGUOUS(element_bytes_)                                \
    {                                                             \
        .rows = 1, .planes = 1, .element_bytes = (element_bytes_) \
    }

enum spread {
    SPREAD_EVEN,   /* equal blocks, in rank order */
    SPREAD_UNEVEN, /* different counts, in reverse order */
    SPREAD_SPARSE, /* as uneven, and every other count is zero */
};

enum {
    VARIANT_NAME_BYTES = 256
};

struct variant {
    char name[VARIANT_NAME_BYTES];
    struct shape shape;
    const char *form; /* what else sets it apart; also a condition in the stand-alone program */
    struct reduction reduction;
    size_t gap_columns; /* untouched columns round each block */
    size_t quick_bytes; /* the largest size at each level; 0 when it is not in that level */
    size_t full_bytes;
    enum spread spread;
    bool one_size; /* runs at its largest size only */
    bool no_data;  /* runs at every level, with a size of 0 */
};

/* Past 2 GiB in bytes, with a count of 8-byte elements that still fits an int. */
#define HUGE_BYTES (2 * GIB + 4104)

/* Parts of a `struct variant`. */
#define ALL_SIZES .quick_bytes = QUICK_LARGEST_BYTES, .full_bytes = FULL_LARGEST_BYTES
#define QUICK_STOPS_AT_1_MIB .quick_bytes = MIB + 3, .full_bytes = FULL_LARGEST_BYTES
#define BYTES_WITH_GAPS(spread_) .shape = CONTIGUOUS(1), .spread = (spread_), .gap_columns = 3
#define HUGE_DOUBLES .shape = CONTIGUOUS(8), .full_bytes = HUGE_BYTES, .one_size = true
#define NO_DATA .shape = CONTIGUOUS(1), .no_data = true
#define SUM_OF_INTS                   \
    .shape = CONTIGUOUS(sizeof(int)), \
    .reduction = {.type = &number_types[NUMBER_TYPE_INT], .op = REDUCE_SUM}
#define SUM_OF_DOUBLES                   \
    .shape = CONTIGUOUS(sizeof(double)), \
    .reduction = {.type = &number_types[NUMBER_TYPE_DOUBLE], .op = REDUCE_SUM}

/* Shapes with nested vector types, shared by all operations. */
enum {
    NESTED_VARIANT_COUNT = 6
};
extern const struct variant nested_variants[NESTED_VARIANT_COUNT];

bool variant_has_form(const struct variant *variant, const char *form);
bool variant_is_nested(const struct variant *variant);
size_t variant_unit_bytes(const struct variant *variant);
struct shape variant_shape(const struct variant *variant, size_t bytes);

/* How many of `columns` the block with this index gets. Block 0 always gets all. */
size_t variant_share(const struct variant *variant, size_t columns, size_t index);

/* An upper bound on a buffer that holds `blocks` blocks. */
size_t variant_footprint(const struct variant *variant, size_t bytes, size_t blocks);
