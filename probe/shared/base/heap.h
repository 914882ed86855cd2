/* Small allocations. No program can go on without them, so a failure ends it. */
#pragma once

#include "shared/base/error.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

/* How heap_give_up ends the program: as the probe, unless another program sets this. */
extern void (*heap_out_of_memory)(void);
_Noreturn void heap_give_up(void);

void *heap_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
char *heap_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *heap_vformat(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

/* Text built up through stdio: open, print to `out`, take. The result is to free. */
struct text_builder {
    FILE *out;
    char *text;
    size_t length;
};

void text_builder_open(struct text_builder *builder);
char *text_builder_take(struct text_builder *builder);
