#include "shared/base/heap.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void end_probe(void)
{
    fputs("mpidoctor-probe: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

void (*heap_out_of_memory)(void) = end_probe;

_Noreturn void heap_give_up(void)
{
    heap_out_of_memory();
    abort();
}

void *heap_zeroed(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        heap_give_up();
    return memory;
}

char *heap_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        heap_give_up();
    return text;
}

char *heap_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = heap_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_builder_open(struct text_builder *builder)
{
    builder->out = open_memstream(&builder->text, &builder->length);
    if (!builder->out)
        heap_give_up();
}

char *text_builder_take(struct text_builder *builder)
{
    if (fclose(builder->out) != 0)
        heap_give_up();
    return builder->text;
}
