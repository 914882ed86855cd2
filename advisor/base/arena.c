#include "base/arena.h"

#include "base/exit_code.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    max_align_t data[];
};

static _Noreturn void out_of_memory(void)
{
    fputs("mpidoctor: out of memory\n", stderr);
    exit(EXIT_UNKNOWN);
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    struct arena_block *block = NULL;
    if (count <= SIZE_MAX / 2 / size)
        block = calloc(1, sizeof *block + count * size);
    if (!block)
        out_of_memory();
    block->next = arena->blocks;
    arena->blocks = block;
    arena->bytes += sizeof *block + count * size;
    return block->data;
}

static char *adopt(struct arena *arena, char *text, size_t length)
{
    char *copy = memcpy(arena_zeroed(arena, length + 1, 1), text, length);
    free(text);
    return copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        out_of_memory();
    return adopt(arena, text, (size_t)length);
}

char *arena_copy(struct arena *arena, const char *text)
{
    if (!text)
        return NULL;
    size_t bytes = strlen(text) + 1;
    return memcpy(arena_zeroed(arena, bytes, 1), text, bytes);
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->bytes = 0;
}

/* The capacity is the next power of two, so it need not be stored. */
void *arena_make_room(struct arena *arena, void *items, size_t count, size_t size)
{
    if (items && (count & (count - 1)) != 0)
        return items;
    void *larger = arena_zeroed(arena, count ? 2 * count : 1, size);
    return items ? memcpy(larger, items, count * size) : larger;
}

void text_builder_open(struct text_builder *builder)
{
    builder->out = open_memstream(&builder->text, &builder->length);
    if (!builder->out)
        out_of_memory();
}

char *text_builder_close(struct arena *arena, struct text_builder *builder)
{
    if (fclose(builder->out) != 0)
        out_of_memory();
    return adopt(arena, builder->text, builder->length);
}
