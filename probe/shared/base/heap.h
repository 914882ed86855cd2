/* Small allocations. The probe cannot go on without them, so a failure ends it. */
#pragma once

#include <stddef.h>

void *heap_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
char *heap_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
