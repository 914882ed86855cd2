/* Small allocations. The probe cannot go on without them, so a failure ends it. */
#pragma once

#include "shared/base/error.h"

#include <stddef.h>
#include <stdio.h>

void *heap_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
char *heap_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Text built up through stdio: open, print to `out`, close. The result is to free. */
struct heap_text {
    FILE *out;
    char *text;
    size_t length;
};

void heap_text_open(struct heap_text *text);
char *heap_text_close(struct heap_text *text);
