/*
 * Data for large sums. Each rank's value is a number that depends on the position, times a weight
 * that depends on the rank. So the sum is exact in any order, and costs no more to verify with
 * many ranks than with two.
 */
#pragma once

#include "shared/base/error.h"

#include <stddef.h>
#include <stdint.h>

struct sum {
    size_t element_bytes; /* 4 for int32_t, 8 for double */
    size_t count;
    uint32_t round;
    int ranks;
};

void sum_fill(const struct sum *sum, int rank, void *data);

owned_error sum_verify_term(const struct sum *sum, int rank, const void *data);
owned_error sum_verify_total(const struct sum *sum, const void *data);
