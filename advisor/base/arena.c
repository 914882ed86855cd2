#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *next;
    max_align_t data[];
};

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    if (count > SIZE_MAX / 2 / size)
        heap_give_up();
    struct arena_block *block = heap_zeroed(1, sizeof *block + count * size);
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
    va_list arguments;
    va_start(arguments, format);
    char *text = heap_vformat(format, arguments);
    va_end(arguments);
    return adopt(arena, text, strlen(text));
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

char *text_builder_close(struct arena *arena, struct text_builder *builder)
{
    char *text = text_builder_take(builder);
    return adopt(arena, text, builder->length);
}
