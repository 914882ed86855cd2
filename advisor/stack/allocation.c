#include "stack/allocation.h"

#include "base/files.h"
#include "base/text.h"
#include "settings/settings.h"
#include "shared/base/units.h"
#include "stack/hostlist.h"

#include <errno.h>
#include <search.h>
#include <string.h>
#include <strings.h>

#define LARGEST_HOSTFILE_BYTES (64 * MIB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r"

struct host_set {
    string_list names;
    void *tree;
};

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(a, b);
}

static void keep_in_arena(void *node)
{
    (void)node;
}

/* Schedulers repeat a host for each of its slots. */
static error_text add_host(struct arena *arena, struct host_set *set, const char *name)
{
    if (!host_name_is_valid(name))
        return arena_format(arena, "'%s' is no host name", text_printable(arena, name, 60));
    if (tfind(name, &set->tree, compare_names))
        return NULL;
    if (set->names.count == MOST_HOSTS)
        return arena_format(arena, "more than the limit of %d hosts", MOST_HOSTS);
    tsearch(name, &set->tree, compare_names);
    LIST_ADD(arena, set->names, name);
    return NULL;
}

static string_list finish(struct host_set *set)
{
    tdestroy(set->tree, keep_in_arena);
    return set->names;
}

error_text hostfile_read(struct arena *arena, const char *path, string_list *hosts)
{
    char *text = NULL;
    size_t bytes = 0;
    error_text error = file_read(arena, path, LARGEST_HOSTFILE_BYTES, &text, &bytes);
    path = text_printable(arena, path, 1000);
    if (error)
        return arena_format(arena, "%s: %s", path, error);
    if (strlen(text) != bytes)
        return arena_format(arena, "%s: has NUL bytes; save it as UTF-8", path);

    struct host_set set = {0};
    error_text problem = NULL;
    size_t line_number = 0;
    text += text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (char *line; !problem && (line = strsep(&text, "\n")); line_number++) {
        /* What follows the name ("slots=4", ":4") is for the job's own launch. */
        line += strspn(line, BLANKS);
        if (*line && *line != '#')
            problem = add_host(arena, &set, strsep(&line, BLANKS ":#"));
    }
    *hosts = finish(&set);
    if (problem)
        return arena_format(arena, "%s:%zu: %s", path, line_number, problem);
    return hosts->count == 0 ? arena_format(arena, "%s: names no host", path) : NULL;
}

/* As "node1 4 node2 4". */
static error_text read_lsf_pairs(struct arena *arena, const char *text, string_list *hosts)
{
    string_list words = text_split(arena, text, " ");
    struct host_set set = {0};
    error_text problem = NULL;
    for (size_t i = 0; !problem && i < words.count; i += 2)
        problem = add_host(arena, &set, words.items[i]);
    *hosts = finish(&set);
    return problem;
}

error_text allocation_read(struct arena *arena, char *const *environment, const char *hostfile,
                           struct allocation *allocation)
{
    /* Slurm comes first, as its PBS wrappers set PBS_NODEFILE too. */
    static const struct source {
        const char *variable;
        enum scheduler scheduler;
        error_text (*read)(struct arena *arena, const char *value, string_list *hosts);
    } sources[] = {
        {"SLURM_JOB_NODELIST", SCHEDULER_SLURM, hostlist_expand},
        {"PBS_NODEFILE", SCHEDULER_PBS, hostfile_read},
        {"LSB_DJOB_HOSTFILE", SCHEDULER_LSF, hostfile_read},
        {"LSB_MCPU_HOSTS", SCHEDULER_LSF, read_lsf_pairs},
        {0},
    };
    const char *context = environment_value(environment, "SLURM_SCRIPT_CONTEXT");
    const bool outside_job = context && strstr(context, "_slurm");

    *allocation = (struct allocation){0};
    for (const struct source *source = sources; source->variable && !outside_job; source++) {
        const char *value = environment_value(environment, source->variable);
        if (!value || !*value)
            continue;
        allocation->scheduler = source->scheduler;
        error_text problem = hostfile ? NULL : source->read(arena, value, &allocation->hosts);
        if (problem)
            return arena_format(arena, "%s: %s", source->variable, problem);
        break;
    }
    return hostfile ? hostfile_read(arena, hostfile, &allocation->hosts) : NULL;
}

const char *scheduler_name(enum scheduler scheduler)
{
    static const char *const names[] = {
        [SCHEDULER_SLURM] = "slurm", [SCHEDULER_PBS] = "pbs", [SCHEDULER_LSF] = "lsf"};
    return names[scheduler];
}

const char *scheduler_exclusion(struct arena *arena, enum scheduler scheduler, string_list hosts)
{
    string_list names = {0};
    LIST_EACH (host, hosts)
        LIST_ADD(arena, names,
                 text_shell_word(arena, scheduler == SCHEDULER_SLURM ? host_short_name(arena, *host)
                                                                     : *host));

    switch (scheduler) {
    case SCHEDULER_SLURM:
        return arena_format(arena, "--exclude=%s", hostlist_compress(arena, names));
    case SCHEDULER_LSF:
        return arena_format(arena, "-R \"select[hname!='%s']\"",
                            text_join(arena, names, "' && hname!='"));
    case SCHEDULER_PBS:
        /* A PBS job cannot ask for "any host but these", so this is for an administrator. */
        return arena_format(arena, "pbsnodes -o %s", text_join(arena, names, " "));
    default:
        return text_join(arena, names, ",");
    }
}
