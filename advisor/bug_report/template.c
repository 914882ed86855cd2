#include "bug_report/template.h"

#include "base/files.h"
#include "base/text.h"
#include "shared/base/units.h"

#include <string.h>

void template_set(struct template_fill *fill, const char *name, const char *text)
{
    LIST_ADD(fill->arena, fill->values, (struct template_value){.name = name, .text = text});
}

void template_set_number(struct template_fill *fill, const char *name, size_t number)
{
    template_set(fill, name, arena_format(fill->arena, "%zu", number));
}

void template_assume(struct template_fill *fill, const char *condition, int holds)
{
    if (holds)
        LIST_ADD(fill->arena, fill->conditions, condition);
}

static bool holds(const struct template_fill *fill, const char *expression)
{
    const bool negated = *expression == '!';
    string_list names = text_split(fill->arena, expression + negated, "|");
    LIST_EACH (name, names)
        if (strings_contain(fill->conditions, *name))
            return !negated;
    return negated;
}

static const char *value_of(const struct template_fill *fill, const char *name)
{
    LIST_EACH (value, fill->values)
        if (text_equal(value->name, name))
            return value->text;
    return NULL;
}

static error_text print_with_values(const struct template_fill *fill, char *line, FILE *out)
{
    for (bool is_name = false; line; is_name = !is_name) {
        const char *piece = strsep(&line, "@");
        const char *text = is_name ? value_of(fill, piece) : piece;
        if (!text)
            return arena_format(fill->arena,
                                "the check's template, or a part that it uses from %s, asks for "
                                "the unknown value '%s'",
                                fill->directory, text_printable(fill->arena, piece, 40));
        fputs(text, out);
    }

    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): templates use one another */
static error_text print_installed(const struct template_fill *fill, char *name, FILE *out)
{
    struct text_builder file;
    text_builder_open(&file);
    error_text problem = print_with_values(fill, name, file.out);
    const char *path = arena_format(fill->arena, "%s/%s.c.in", fill->directory,
                                    text_builder_close(fill->arena, &file));
    if (problem)
        return problem;

    char *text = NULL;
    size_t bytes = 0;
    error_text error = file_read(fill->arena, path, MIB, &text, &bytes);

    return error ? arena_format(fill->arena, "cannot read %s: %s", path, error)
                 : template_print(fill, text, out);
}

/* NOLINTNEXTLINE(misc-no-recursion): templates use one another */
error_text template_print(const struct template_fill *fill, const char *text, FILE *out)
{
    error_text problem = NULL;
    char *rest = arena_copy(fill->arena, text);
    unsigned depth = 0;
    unsigned hidden_from = 0; /* the depth of the outermost condition that does not hold */

    while (!problem && rest && *rest) {
        char *line = strsep(&rest, "\n");
        if (text_starts_with(line, "//if ")) {
            depth++;
            if (!hidden_from && !holds(fill, line + strlen("//if ")))
                hidden_from = depth;
        } else if (text_equal(line, "//else")) {
            if (!hidden_from || hidden_from == depth)
                hidden_from = depth - hidden_from;
        } else if (text_equal(line, "//end")) {
            if (hidden_from == depth--)
                hidden_from = 0;
        } else if (!hidden_from && text_starts_with(line, "//use ")) {
            problem = print_installed(fill, line + strlen("//use "), out);
        } else if (!hidden_from) {
            problem = print_with_values(fill, line, out);
            fputc('\n', out);
        }
    }
    return problem;
}
