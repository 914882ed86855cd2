/* Inputs and expected results for every predefined reduction, over at most four ranks. */
#pragma once

#include "shared/base/error.h"
#include "shared/cases/reductions.h"

#include <stdint.h>

struct reduction_data {
    struct reduction of;
    size_t count;
    uint32_t round;
    int ranks;
};

void reduction_fill(const struct reduction_data *reduction, int rank, uint8_t *data);

owned_error reduction_verify(const struct reduction_data *reduction, const uint8_t *data);
