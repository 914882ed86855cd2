/* Markdown, into which outside text goes as text. */
#pragma once

#include "base/arena.h"

struct markdown {
    struct arena *arena;
    FILE *out;
};

/* These give NULL for NULL, and are safe in a table's cell. */
const char *markup_text(struct arena *arena, const char *text);
const char *markup_code(struct arena *arena, const char *text);

void markup_block(const struct markdown *markdown, const char *language, string_list lines);

/* The cells are Markdown already, and NULL is an empty one. */
void markup_row(const struct markdown *markdown, const char *const *cells, size_t count);
#define MARKUP_ROW(markdown, ...)                            \
    markup_row(markdown, (const char *const[]){__VA_ARGS__}, \
               sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))

/* The names of the columns have commas between them. */
void markup_table(const struct markdown *markdown, const char *columns);
