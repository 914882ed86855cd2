#include "bug_report/markup.h"

#include "base/text.h"

#include <string.h>

#define LONGEST_TEXT 4000

static char *escaped(struct arena *arena, const char *text, const char *special)
{
    struct text_builder builder;
    text_builder_open(&builder);
    for (text = text_printable(arena, text, LONGEST_TEXT); *text; text++)
        fprintf(builder.out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    return text_builder_close(arena, &builder);
}

const char *markup_text(struct arena *arena, const char *text)
{
    return text ? escaped(arena, text, "\\`*[]<|") : NULL;
}

/* More backticks than the text has in a row. */
static const char *fence_for(struct arena *arena, const char *text, size_t fewest)
{
    for (; (text = strchr(text, '`')); text += strspn(text, "`"))
        fewest = strspn(text, "`") < fewest ? fewest : strspn(text, "`") + 1;
    return memset(arena_zeroed(arena, fewest + 1, 1), '`', fewest);
}

const char *markup_code(struct arena *arena, const char *text)
{
    if (!text || !*text)
        return text;
    const char *inside = escaped(arena, text, "|");
    const char *fence = fence_for(arena, inside, 1);
    const char *pad = fence[1] ? " " : "";
    return arena_format(arena, "%s%s%s%s%s", fence, pad, inside, pad, fence);
}

void markup_block(const struct markdown *markdown, const char *language, string_list lines)
{
    const char *fence = fence_for(markdown->arena, text_join(markdown->arena, lines, "\n"), 3);
    fprintf(markdown->out, "\n%s%s\n", fence, language);
    LIST_EACH (line, lines)
        fprintf(markdown->out, "%s\n", text_printable(markdown->arena, *line, LONGEST_TEXT));
    fprintf(markdown->out, "%s\n", fence);
}

void markup_row(const struct markdown *markdown, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(markdown->out, "| %s ", cells[i] ? cells[i] : "");
    fputs("|\n", markdown->out);
}

void markup_table(const struct markdown *markdown, const char *columns)
{
    string_list names = text_split(markdown->arena, columns, ",");
    fputc('\n', markdown->out);
    markup_row(markdown, names.items, names.count);
    for (size_t i = 0; i < names.count; i++)
        fputs("|---", markdown->out);
    fputs("|\n", markdown->out);
}
