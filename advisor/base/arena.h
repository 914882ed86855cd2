/* Memory that lives until the command ends. Running out of it ends the program. */
#pragma once

#include "shared/base/heap.h"

#include <stddef.h>
#include <stdio.h>

struct arena {
    struct arena_block *blocks;
    size_t bytes; /* of all blocks */
};

void *arena_zeroed(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

/* NULL for NULL. */
char *arena_copy(struct arena *arena, const char *text);

void arena_free(struct arena *arena);

/* As text_builder_take, with the text in the arena. */
char *text_builder_close(struct arena *arena, struct text_builder *builder);

/* A growing array in an arena. A copy shares its items, so add only to the original. */
#define LIST(type)               \
    struct {                     \
        __typeof__(type) *items; \
        size_t count;            \
    }

#define LIST_ADD(arena, list, ...)                                                            \
    ((list).items = arena_make_room(arena, (list).items, (list).count, sizeof *(list).items), \
     (list).items[(list).count++] = (__VA_ARGS__))

#define LIST_EACH(item, list)                              \
    for (__typeof__(*(list).items) *(item) = (list).items; \
         (item) && (item) < (list).items + (list).count; (item)++)

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

typedef LIST(const char *) string_list;
