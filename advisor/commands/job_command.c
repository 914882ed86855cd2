#include "commands/job_command.h"

#include "base/text.h"
#include "stack/launch_words.h"

#include <ctype.h>
#include <string.h>

#define UNUSABLE_FLAGS                                                                \
    "o output output-filename output-directory outfile-pattern xml xml-file pty app " \
    "multi-prog configfile bcast preload-binary"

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

string_list job_command_launch_line(struct arena *arena, string_list command)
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
