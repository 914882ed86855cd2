#include "commands/options.h"

#include "base/console.h"
#include "base/text.h"

#include <getopt.h>

enum {
    FIRST_LONG_ONLY = 256
};

enum exit_code usage_error(const char *message)
{
    console_error("%s", message);
    return EXIT_USAGE;
}

static void print_help(struct arena *arena, const struct command_line *line)
{
    printf("%s\n\n", line->usage);
    for (const struct option_row *row = line->rows; row->name; row++) {
        const char *form = arena_format(
            arena, "%s--%s %s", row->letter ? arena_format(arena, "-%c, ", row->letter) : "",
            row->name, row->argument ? row->argument : "");
        printf("  %-26s%s\n", form, row->help);
    }
}

static int key_of(const struct command_line *line, const struct option_row *row)
{
    return row->letter ? row->letter : FIRST_LONG_ONLY + (int)(row - line->rows);
}

static error_text take_value(struct arena *arena, const struct option_row *row,
                             const char *argument)
{
    string_list pieces = text_split(arena, argument, row->values ? ", " : "");
    if (row->argument && pieces.count == 0)
        return arena_format(arena, "--%s needs a value", row->name);
    if (!row->values)
        *row->value = row->argument ? argument : "";
    else
        LIST_EACH (piece, pieces)
            LIST_ADD(arena, *row->values, *piece);
    return NULL;
}

static error_text take_option(struct arena *arena, const struct command_line *line, int key,
                              char **argv)
{
    const char *word = text_printable(arena, argv[optind - 1], 100);
    if (key == ':')
        return arena_format(arena, "%s needs a value", word);
    for (const struct option_row *row = line->rows; row->name; row++) {
        if (key == key_of(line, row))
            return take_value(arena, row, optarg);
        if (key == '?' && optopt == key_of(line, row))
            return arena_format(arena, "--%s takes no value", row->name);
    }
    if (optopt)
        word = text_printable(arena, arena_format(arena, "-%c", optopt), 2);
    return arena_format(arena, "unknown option '%s'; see 'mpidoctor %s --help'", word, argv[0]);
}

bool command_line_parse(struct arena *arena, struct command_line *line, int argc, char **argv,
                        enum exit_code *code)
{
    LIST(struct option) options = {0};
    const char *letters = line->ends_at_operand ? "+:h" : ":h";
    error_text problem = NULL;

    for (const struct option_row *row = line->rows; row->name; row++) {
        LIST_ADD(arena, options,
                 (struct option){row->name, row->argument ? required_argument : no_argument, NULL,
                                 key_of(line, row)});
        if (row->letter)
            letters = arena_format(arena, "%s%c%s", letters, row->letter, row->argument ? ":" : "");
    }
    LIST_ADD(arena, options, (struct option){"help", no_argument, NULL, 'h'});
    LIST_ADD(arena, options, (struct option){0});

    for (int key;
         !problem && (key = getopt_long(argc, argv, letters, options.items, NULL)) != -1;) {
        if (key == 'h') {
            print_help(arena, line);
            *code = EXIT_HEALTHY;
            return false;
        }
        problem = take_option(arena, line, key, argv);
    }
    for (int i = optind; !problem && i < argc; i++) {
        if (line->operands.count == line->most_operands)
            problem = arena_format(arena, "unexpected argument '%s'; see 'mpidoctor %s --help'",
                                   text_printable(arena, argv[i], 100), argv[0]);
        LIST_ADD(arena, line->operands, argv[i]);
    }
    if (problem)
        *code = usage_error(problem);
    return !problem;
}

error_text option_must_be(struct arena *arena, const char *option, const char *expected,
                          const char *given)
{
    return arena_format(arena, "%s must be %s, not '%s'", option, expected,
                        text_printable(arena, given, 100));
}
