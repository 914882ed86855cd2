#include "stack/launch_line.h"

#include "base/files.h"
#include "base/locations.h"
#include "base/text.h"
#include "stack/launch_words.h"
#include "stack/variables.h"

#include <ctype.h>
#include <string.h>

#define FILE_FLAGS "tune am"
#define UNUSABLE_FLAGS                                                                \
    "o output output-filename output-directory outfile-pattern xml xml-file pty app " \
    "multi-prog configfile bcast preload-binary"

static void add_if_relevant(struct arena *arena, struct launch_line *line, const char *text)
{
    const char *equals = strchr(text, '=');
    if (equals && variable_is_relevant(arena_format(arena, "%.*s", (int)(equals - text), text)))
        LIST_ADD(arena, line->values, text);
}

static void add_values(struct arena *arena, struct launch_line *line,
                       const struct launch_words *words)
{
    LIST_EACH (word, words->before)
        add_if_relevant(arena, line, *word);
    LIST_EACH (flag, words->flags) {
        if (launch_flag_is(flag, FILE_FLAGS))
            LIST_ADD(arena, line->values, arena_format(arena, "%s=%s", flag->name, flag->value));
        else
            add_if_relevant(arena, line,
                            arena_format(arena, "%s%s%s%s",
                                         launch_flag_is(flag, PARAMETER_FLAGS) ? "OMPI_MCA_" : "",
                                         flag->value, flag->second ? "=" : "",
                                         flag->second ? flag->second : ""));
    }
    LIST_EACH (word, words->after)
        add_if_relevant(arena, line, *word);
    strings_sort_unique(&line->values);
}

struct launch_line launch_line_read(struct arena *arena, string_list words)
{
    struct launch_line line = {0};
    if (words.count == 0)
        return line;

    const struct launch_words parts = launch_words_read(arena, words);
    const host_slots_list hosts = launch_words_hosts(arena, &parts);
    const char *program = parts.launcher ? parts.launcher : words.items[0];
    const char *path = location_of_program(arena, program);
    const char *plugin = launch_words_value(&parts, "mpi");
    const int ranks = launch_words_ranks(&parts);
    size_t slots = 0;

    LIST_EACH (host, hosts) {
        LIST_ADD(arena, line.hosts, host->name);
        slots += (size_t)host->slots;
    }
    add_values(arena, &line, &parts);
    line.launcher = arena_format(arena, "%s%s%s", path ? path : program, plugin ? " --mpi=" : "",
                                 plugin ? plugin : "");
    line.hostfile = launch_words_value(&parts, HOSTFILE_FLAGS);
    line.needs_scheduler = parts.is_srun || !parts.launcher;
    line.ranks = ranks ? (size_t)ranks : slots;
    return line;
}

/* These change neither where the launcher runs nor its environment. */
static bool are_mere_wrappers(string_list words)
{
    for (size_t at = 0; at < words.count; at++) {
        const char *word = words.items[at];
        const bool is_argument = at > 0 && (*word == '-' || isdigit((unsigned char)*word) ||
                                            *words.items[at - 1] == '-');
        if (!is_argument && !text_has_word("time timeout nice ionice nohup stdbuf", basename(word)))
            return false;
    }
    return true;
}

string_list launch_line_in_command(struct arena *arena, string_list command)
{
    const struct launch_words words = launch_words_read(arena, command);
    const string_list none = {0};
    string_list line = {.items = command.items + words.before.count, .count = 1};

    /* A name that only starts with "srun" is likely to be a job's script. */
    if (!words.launcher || (words.is_srun && !text_equal(basename(words.launcher), "srun")) ||
        !are_mere_wrappers(words.before) || strings_contain(command, ":"))
        return none;
    LIST_EACH (flag, words.flags) {
        const char *first = flag->words.items[0];
        if (launch_flag_is(flag, UNUSABLE_FLAGS) ||
            (words.is_srun && text_starts_with(first, "-o")))
            return none;
        /* The program may be there only on the job's hosts. */
        if (*first != '-')
            return line;
        line.count += flag->words.count;
    }
    return words.after.count > 0 ? line : none;
}

const char *launch_line_mpicc(struct arena *arena, string_list words)
{
    const char *path = program_find(arena, words.items[0]);
    if (!path || !text_starts_with(basename(path), "mpi"))
        return NULL;
    const char *suffix = strchr(basename(path), '.');
    return program_find(arena, arena_format(arena, "%s/mpicc%s", path_directory(arena, path),
                                            suffix ? suffix : ""));
}
