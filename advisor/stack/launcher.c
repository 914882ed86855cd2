#include "stack/launcher.h"

#include "base/files.h"
#include "base/text.h"
#include "stack/allocation.h"
#include "stack/hostlist.h"
#include "stack/launch_words.h"

#include <string.h>
#include <sys/utsname.h>
#include <wordexp.h>

string_list launcher_distinct_hosts(struct arena *arena, string_list names)
{
    struct utsname system = {0};
    string_list hosts = {0};

    uname(&system);
    /* An address may well be a second name of a host that is also on the list. */
    LIST_EACH (name, names)
        if (!host_is_address(*name))
            LIST_ADD(arena, hosts,
                     host_short_name(arena, text_equal(*name, "localhost")
                                                ? arena_copy(arena, system.nodename)
                                                : *name));
    strings_sort_unique(&hosts);
    return hosts;
}

static string_list hosts_that_get_a_rank(struct arena *arena, const struct launch_words *line,
                                         int ranks)
{
    const host_slots_list listed = launch_words_hosts(arena, line);
    string_list hosts = {0};
    long long slots = 0;

    if (launch_words_value(line, "ppn perhost N npernode map-by rf rankfile") ||
        (ranks == 0 && launch_words_value(line, RANK_FLAGS)))
        return hosts;
    LIST_EACH (host, listed) {
        /* Slots fill in order, so a host behind enough of them may rightly stay idle. */
        if ((ranks > 0 && slots >= ranks) || host->slots == 0)
            break;
        LIST_ADD(arena, hosts, host->name);
        slots += host->slots;
    }
    return launcher_distinct_hosts(arena, hosts);
}

/* A list or a file that we cannot read is for the launcher to complain of. */
static string_list hosts_on_line(struct arena *arena, const struct launch_words *line)
{
    const char *file = launch_words_value(line, HOSTFILE_FLAGS);
    const char *nodes = line->is_srun ? launch_words_value(line, "w nodelist") : NULL;
    const host_slots_list listed = launch_words_hosts(arena, line);
    string_list hosts = {0};

    if ((nodes && hostlist_expand(arena, nodes, &hosts)) ||
        (file && hostfile_read(arena, file, &hosts)))
        return (string_list){0};
    LIST_EACH (host, listed)
        if (host_name_is_valid(host->name))
            LIST_ADD(arena, hosts, host->name);
    strings_sort_unique(&hosts);
    return hosts;
}

error_text launcher_parse(struct arena *arena, const char *line, struct launcher *launcher)
{
    wordexp_t split;
    int error = wordexp(line, &split, WRDE_NOCMD);
    if (error != 0)
        return error == WRDE_SYNTAX
                   ? "--launcher has a quote or bracket that is not closed"
                   : "--launcher is not run by a shell: quote any of | & ; < > ( ) { } ` in it";

    *launcher = (struct launcher){0};
    for (size_t i = 0; i < split.we_wordc; i++)
        LIST_ADD(arena, launcher->words, arena_copy(arena, split.we_wordv[i]));
    wordfree(&split);
    if (launcher->words.count == 0)
        return "--launcher is empty";

    if (strchr(launcher->words.items[0], '=') && !program_find(arena, launcher->words.items[0]))
        return "--launcher is not run by a shell: export the variable, or put `env` before it";

    const struct launch_words words = launch_words_read(arena, launcher->words);
    if (strings_contain(launcher->words, ":") && !strings_contain(words.before, ":"))
        return "--launcher must start one program: the probe has to be every rank";
    launcher->is_srun = words.is_srun;
    launcher->ranks = launch_words_ranks(&words);
    launcher->hosts = hosts_that_get_a_rank(arena, &words, launcher->ranks);
    launcher->named_hosts = hosts_on_line(arena, &words);
    launcher->mpi_type = words.is_srun ? launch_words_value(&words, "mpi") : NULL;
    return NULL;
}

struct launcher launcher_with_mpi_type(struct arena *arena, const struct launcher *launcher,
                                       const char *type)
{
    const struct launch_words line = launch_words_read(arena, launcher->words);
    struct launcher changed = *launcher;

    changed.words = (string_list){0};
    changed.mpi_type = type;
    strings_add_all(arena, &changed.words, line.before);
    LIST_ADD(arena, changed.words, line.launcher);
    LIST_ADD(arena, changed.words, arena_format(arena, "--mpi=%s", type));
    LIST_EACH (flag, line.flags)
        if (!launch_flag_is(flag, "mpi"))
            strings_add_all(arena, &changed.words, flag->words);
    strings_add_all(arena, &changed.words, line.after);
    return changed;
}

const char *launcher_describe(struct arena *arena, const struct launcher *launcher)
{
    string_list quoted = {0};
    LIST_EACH (word, launcher->words)
        LIST_ADD(arena, quoted, text_shell_word(arena, *word));
    return text_join(arena, quoted, " ");
}
