#include "shared/base/heap.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void give_up(void)
{
    fputs("mpidoctor-probe: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

void *heap_zeroed(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        give_up();
    return memory;
}

char *heap_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        give_up();
    return text;
}

void heap_text_open(struct heap_text *text)
{
    text->out = open_memstream(&text->text, &text->length);
    if (!text->out)
        give_up();
}

char *heap_text_close(struct heap_text *text)
{
    if (fclose(text->out) != 0)
        give_up();
    return text->text;
}
