/*
 * Where data lies in a buffer, worked out with no help from MPI. A buffer is a C-order array, and
 * each block is a range of its columns. Contiguous data is an array of one row.
 */
#pragma once

#include "shared/base/error.h"

#include <stddef.h>
#include <stdint.h>

struct block {
    size_t first_column;
    size_t columns;
    uint32_t seed;
    int sender;
};

struct layout {
    size_t rows;
    size_t columns;
    size_t element_bytes;
    struct block *blocks; /* from left to right; other columns are gaps */
    size_t block_count;
};

size_t layout_bytes(const struct layout *layout);

/* Writes the blocks of `sender`, and poisons the rest. */
void layout_fill(const struct layout *layout, int sender, uint8_t *data);

owned_error layout_verify(const struct layout *layout, const uint8_t *data);
