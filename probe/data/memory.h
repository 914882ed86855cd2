/* A kind of memory. Through this table, one check serves the host and the device. */
#pragma once

#include "shared/base/error.h"

#include <stddef.h>

struct memory_ops {
    /* `staging` is host memory of the same size, through which the data is written and read. */
    owned_error (*allocate)(void *context, void *staging, size_t bytes, void **memory);
    void (*release)(void *context, void *memory);
    owned_error (*upload)(void *context, void *memory, const void *staging, size_t bytes);
    owned_error (*download)(void *context, void *staging, const void *memory, size_t bytes);
};

struct memory {
    const struct memory_ops *ops;
    void *context;
};

extern const struct memory_ops host_memory_ops;
