/* How much a run checks. */
#pragma once

#include "shared/base/units.h"

#include <stdbool.h>

/* Each is a little past a power of two, so that the message ends in a partial fragment. */
#define QUICK_LARGEST_BYTES (16 * MIB + 24)
#define FULL_LARGEST_BYTES (64 * MIB + 24)

enum level {
    LEVEL_QUICK,
    LEVEL_FULL,
};

const char *level_name(enum level level);
bool level_from_name(const char *name, enum level *level);
size_t level_largest_bytes(enum level level);
