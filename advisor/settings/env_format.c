#include "settings/env_format.h"

#include "base/text.h"
#include "settings/applied.h"
#include "shared/base/units.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* In the patterns, %N stands for the name and %V for the quoted value. */
struct env_format {
    const char *name;
    const char *comment;
    const char *set;
    const char *unset;  /* NULL when the format cannot */
    const char *append; /* NULL when it cannot: the whole value as it is now is set instead */
    /* Module systems hand a newline to the shell unquoted, and the rest would run as a command. */
    const char *set_outside_modules;
    /* NULL for a value that the format cannot hold. */
    char *(*quote)(struct arena *arena, const char *value);
};

/* Puts a backslash before each of `special`, and writes control characters as `control` says. */
static char *escape(struct arena *arena, const char *value, char quote, const char *special,
                    void (*control)(FILE *out, unsigned char byte))
{
    struct text_builder builder;
    text_builder_open(&builder);
    fputc(quote, builder.out);
    for (; *value; value++) {
        if (control && iscntrl((unsigned char)*value))
            control(builder.out, (unsigned char)*value);
        else
            fprintf(builder.out, "%s%c", strchr(special, *value) ? "\\" : "", *value);
    }
    fputc(quote, builder.out);
    return text_builder_close(arena, &builder);
}

static void write_decimal(FILE *out, unsigned char byte)
{
    fprintf(out, "\\%03u", byte);
}

static void write_octal(FILE *out, unsigned char byte)
{
    fprintf(out, "\\%03o", byte);
}

static char *quote_lua(struct arena *arena, const char *value)
{
    return escape(arena, value, '"', "\"\\", write_decimal);
}

static char *quote_tcl(struct arena *arena, const char *value)
{
    return escape(arena, value, '"', "\"\\$[]{}", write_octal);
}

static char *quote_fish(struct arena *arena, const char *value)
{
    return escape(arena, value, '\'', "'\\", NULL);
}

/* Quotes do not hide ! or a newline from csh, and a backslash in them depends on a shell option. */
static char *quote_csh(struct arena *arena, const char *value)
{
    struct text_builder builder;
    text_builder_open(&builder);
    fputc('\'', builder.out);
    for (; *value; value++) {
        if (strchr("'!\\", *value))
            fprintf(builder.out, "'\\%c'", *value);
        else
            fprintf(builder.out, "%s%c", *value == '\n' ? "\\" : "", *value);
    }
    fputc('\'', builder.out);
    return text_builder_close(arena, &builder);
}

/* Slurm takes the rest of the line as it is. */
static char *quote_slurm(struct arena *arena, const char *value)
{
    return strpbrk(value, "\r\n") ? NULL : arena_copy(arena, value);
}

/* Readers of dotenv agree on single quotes, and on no escape. */
static char *quote_dotenv(struct arena *arena, const char *value)
{
    return strpbrk(value, "'\r\n") ? NULL : text_shell_word(arena, value);
}

static const struct env_format formats[] = {
    {.name = "sh",
     .comment = "#",
     .set = "export %N=%V",
     .unset = "unset %N",
     .append = "export %N=\"${%N:+$%N }\"%V",
     .quote = text_shell_word},
    {.name = "csh",
     .comment = "#",
     .set = "setenv %N %V",
     .unset = "unsetenv %N",
     .append = "if ($?%N) then\nsetenv %N ${%N:q}' '%V\nelse\nsetenv %N %V\nendif",
     .quote = quote_csh},
    {.name = "fish",
     .comment = "#",
     .set = "set -gx %N %V",
     .unset = "set -e -g %N; or true",
     .append = "set -gx %N $%N %V; set -gx %N \"$%N\"",
     .quote = quote_fish},
    {.name = "lua",
     .comment = "--",
     .set = "pushenv(\"%N\", %V)",
     .unset = "pushenv(\"%N\", false)",
     .append = "append_path(\"%N\", %V, \" \")",
     .set_outside_modules = "if not myShellName then pushenv(\"%N\", %V) end",
     .quote = quote_lua},
    {.name = "tcl",
     .comment = "#",
     .set = "pushenv %N %V",
     .unset = "unsetenv %N",
     .append = "append-path --delim \" \" %N %V",
     .set_outside_modules = "if {[info commands module-info] eq {}} {pushenv %N %V}",
     .quote = quote_tcl},
    {.name = "slurm",
     .comment = "#",
     .set = "export %N=%V",
     .unset = "unset %N",
     .quote = quote_slurm},
    {.name = "dotenv", .comment = "#", .set = "%N=%V", .quote = quote_dotenv},
    {.name = "json"},
};

const struct env_format *env_format_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

static void print_pattern(FILE *out, const char *pattern, const char *name, const char *value)
{
    for (; *pattern; pattern++) {
        if (*pattern == '%')
            fputs(*++pattern == 'N' ? name : value, out);
        else
            fputc(*pattern, out);
    }
    fputc('\n', out);
}

/* Fails for what the format cannot express. */
static error_text print_change(struct arena *arena, FILE *out, const struct env_format *format,
                               const struct change *change)
{
    bool appends = change->appended && format->append;
    const char *pattern = !change->to ? format->unset : appends ? format->append : format->set;
    const char *value =
        change->to ? format->quote(arena, appends ? change->appended : change->to) : "";

    if (!pattern)
        return arena_format(arena, "%s cannot unset: unset %s yourself", format->name,
                            change->name);
    if (!value)
        return arena_format(arena, "%s cannot hold the value of %s: use another format",
                            format->name, change->name);
    if (format->set_outside_modules && change->to && strchr(change->to, '\n')) {
        print_pattern(out, format->set_outside_modules, change->name,
                      format->quote(arena, change->to));
        return arena_format(arena, MODULES_CANNOT_SET, change->name);
    }
    print_pattern(out, pattern, change->name, value);
    if (change->appended && !appends)
        return arena_format(arena,
                            "%s cannot append: %s is set to the whole value as it was checked",
                            format->name, change->name);
    return NULL;
}

cJSON *env_to_json(settings changes)
{
    cJSON *object = cJSON_CreateObject();
    LIST_EACH (change, changes)
        json_add_text_or_null(object, change->name, change->to);
    return object;
}

char *env_format_lines(struct arena *arena, const struct env_format *format, settings changes,
                       string_list *complaints)
{
    if (!format->set)
        return json_finish(arena, env_to_json(changes), true);

    struct text_builder builder;
    text_builder_open(&builder);
    LIST_EACH (change, changes) {
        const char *complaint = print_change(arena, builder.out, format, change);
        if (complaint) {
            fprintf(builder.out, "%s %s\n", format->comment, complaint);
            LIST_ADD(arena, *complaints, complaint);
        }
    }
    return text_builder_close(arena, &builder);
}

static bool is_tcl(const struct env_format *format)
{
    return format->quote == quote_tcl;
}

static settings with_record(struct arena *arena, const struct env_format *format, settings changes)
{
    return is_tcl(format) ? applied_with_hex_record(arena, changes)
                          : applied_with_record(arena, changes);
}

static bool would_expand(const char *value)
{
    return value && (*value == '=' || strpbrk(value, "[~"));
}

/* Environment Modules quotes none of [ ~ = for the shell. module.tcl does as this does. */
static const char *tcl_guards(struct arena *arena, settings changes)
{
    static const char *const shells[] = {"sh", "fish"};
    bool needed = false;
    struct text_builder builder;

    LIST_EACH (change, changes)
        needed |= would_expand(change->from) || would_expand(change->to);
    if (!needed)
        return "";
    text_builder_open(&builder);
    fputs("if {[info commands module-info] ne {}} {\n"
          "if {[module-info shelltype csh] && [module-info mode] in {load unload}} {\n"
          "puts prestdout {if (! $?noglob) set noglob mpidoctor_glob;}\n"
          "puts stdout {if ($?mpidoctor_glob) unset noglob mpidoctor_glob;}\n"
          "}\n",
          builder.out);
    LIST_EACH (change, changes) {
        if (!change->to || change->appended || !strchr(change->to, '~') || strchr(change->to, '\n'))
            continue;
        for (size_t i = 0; i < COUNT_OF(shells); i++) {
            const struct env_format *shell = env_format_find(shells[i]);
            struct text_builder line;
            text_builder_open(&line);
            print_pattern(line.out, arena_format(arena, "%s;", shell->set), change->name,
                          shell->quote(arena, change->to));
            fprintf(builder.out,
                    "if {[module-info shelltype %s] && [module-info mode load]} {puts stdout %s}\n",
                    shell->name, quote_tcl(arena, text_builder_close(arena, &line)));
        }
    }
    fputs("}\n", builder.out);
    return text_builder_close(arena, &builder);
}

static char *framed(struct arena *arena, const struct env_format *format, settings changes,
                    char *lines)
{
    return is_tcl(format)
               ? arena_format(arena, "#%%Module\n%s%s", lines, tcl_guards(arena, changes))
               : lines;
}

char *env_format_file(struct arena *arena, const struct env_format *format, settings changes,
                      string_list *complaints)
{
    char *lines = env_format_lines(arena, format, with_record(arena, format, changes), complaints);

    if (!format->comment)
        return lines;
    return framed(arena, format, changes,
                  arena_format(arena, "%s Written by mpidoctor check.%s\n%s", format->comment,
                               changes.count ? "" : " There is nothing to set.", lines));
}

char *env_format_for_eval(struct arena *arena, const struct env_format *format, settings changes,
                          string_list *complaints)
{
    const settings all = with_record(arena, format, changes);
    struct env_format joinable = *format;

    LIST_EACH (change, all)
        change->appended = NULL;
    /* csh's eval gets all lines as one. */
    if (format->quote == quote_csh) {
        joinable.set = "setenv %N %V;";
        joinable.unset = "unsetenv %N;";
    }
    return framed(arena, format, all, env_format_lines(arena, &joinable, all, complaints));
}
