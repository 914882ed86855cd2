#include "bug_report/launch_script.h"

#include "base/json.h"
#include "base/text.h"
#include "settings/variables.h"
#include "stack/mpicc.h"

#include <string.h>
#include <unistd.h>

char *record_launch_line(struct arena *arena, const cJSON *parent)
{
    const string_list words = json_strings(arena, cJSON_GetObjectItem(parent, "launcher"));
    return text_shell_words(arena, words_without_secrets(arena, words));
}

/* With the cures of other faults, if this one showed only under them. */
static settings settings_of_check(struct arena *arena, const cJSON *record, const cJSON *finding)
{
    const cJSON *recorded = record_at(arena, record, "stack/environment");
    settings all =
        record_settings(arena, recorded ? recorded : cJSON_GetObjectItem(record, "env_in_force"));
    settings effective = {0};

    LIST_EACH (change, all)
        if (variable_role(change->name) != VARIABLE_DESCRIBES)
            LIST_ADD(arena, effective, *change);
    return settings_merge(arena, effective,
                          record_settings(arena, cJSON_GetObjectItem(finding, "seen_under")));
}

char **environment_of_check(struct arena *arena, const cJSON *record, const cJSON *finding,
                            bool same_mpi)
{
    settings then = settings_of_check(arena, record, finding);
    settings advised = record_settings(arena, cJSON_GetObjectItem(record, "env"));
    settings now = same_mpi && record_at(arena, record, "stack/environment")
                       ? variables_in(arena, environ, variable_is_reported)
                       : (settings){0};
    settings changes = {0};

    LIST_EACH (change, now)
        if (variable_role(change->name) != VARIABLE_DESCRIBES)
            LIST_ADD(arena, changes, (struct change){.name = change->name});
    /* The user may have taken the advice since. */
    LIST_EACH (change, advised)
        if (change->to && text_equal(environment_value(environ, change->name), change->to))
            LIST_ADD(arena, changes, (struct change){.name = change->name});
    LIST_EACH (change, then)
        if (same_mpi || variable_role(change->name) != VARIABLE_LOCATES)
            changes = settings_merge(arena, changes, (settings){.items = change, .count = 1});
    return environment_with(arena, environ, changes);
}

settings finding_json_cure(struct arena *arena, const cJSON *record, const cJSON *finding)
{
    /* Cures are verified on top of each other, and a finding may have none of its own. */
    return cJSON_IsTrue(cJSON_GetObjectItem(finding, "cured"))
               ? record_settings(arena, cJSON_GetObjectItem(record, "env"))
               : (settings){0};
}

static void add_exports(struct arena *arena, string_list *lines, const char *indent,
                        settings changes)
{
    LIST_EACH (change, changes)
        LIST_ADD(arena, *lines,
                 change->to ? arena_format(arena, "%sexport %s=%s", indent, change->name,
                                           text_shell_word(arena, change->to))
                            : arena_format(arena, "%sunset %s", indent, change->name));
}

/* Older reports do not name it. It is then the one beside the launcher: mpicc.X for mpirun.X. */
static const char *mpicc_of(struct arena *arena, const cJSON *record)
{
    const char *recorded = cJSON_GetStringValue(record_at(arena, record, "stack/mpicc"));
    string_list words = json_strings(arena, record_at(arena, record, "stack/launcher"));
    if (recorded)
        return recorded;
    LIST_EACH (word, words)
        if (mpicc_name_beside(arena, *word))
            return mpicc_name_beside(arena, *word);
    return "mpicc";
}

static const char *compile_line(struct arena *arena, const cJSON *record, const char *path,
                                const struct program *program)
{
    const bool needs_cc = cJSON_IsTrue(record_at(arena, record, "stack/mpicc_lacks_compiler"));
    const string_list folders =
        json_strings(arena, record_at(arena, record, "stack/mpicc_library_folders"));
    const char *libraries = program->uses_gpu ? " -ldl" : "";

    /* As for the probe: the missing compiler would have said where the library lies. */
    LIST_EACH (folder, folders)
        libraries =
            arena_format(arena, "%s %s", libraries,
                         text_shell_word(arena, arena_format(arena, "-Wl,-rpath,%s", *folder)));
    return arena_format(arena, "%s%s -O2 %s.c -o %s%s", needs_cc ? "OMPI_CC=cc MPICH_CC=cc " : "",
                        text_shell_word(arena, mpicc_of(arena, record)), path, path, libraries);
}

static const char *launch_line(struct arena *arena, const cJSON *record, const char *path)
{
    return arena_format(arena, "%s %s",
                        record_launch_line(arena, cJSON_GetObjectItem(record, "stack")), path);
}

string_list launch_script_commands(struct arena *arena, const cJSON *record, const cJSON *finding,
                                   const char *name, const struct program *program)
{
    string_list lines = {0};
    add_exports(arena, &lines, "", settings_of_check(arena, record, finding));
    LIST_ADD(arena, lines, compile_line(arena, record, name, program));
    LIST_ADD(arena, lines, launch_line(arena, record, arena_format(arena, "\"$PWD/%s\"", name)));
    return lines;
}

char *launch_script_text(struct arena *arena, const cJSON *record, const cJSON *finding,
                         const char *name, const struct program *program)
{
    const settings cure = finding_json_cure(arena, record, finding);
    string_list lines = {0};

    LIST_ADD(arena, lines,
             arena_format(arena,
                          "#!/bin/sh\n"
                          "# Builds %s.c, and launches it as the failed check was launched.\n"
                          "# Every host must see this folder. " WRITTEN_BY ".\n"
                          "program=$(cd \"$(dirname \"$0\")\" && pwd)/%s",
                          name, name));
    add_exports(arena, &lines, "", settings_of_check(arena, record, finding));
    LIST_ADD(arena, lines, "if [ \"${1-}\" = cure ]; then");
    add_exports(arena, &lines, "    ", cure);
    if (cure.count == 0)
        LIST_ADD(arena, lines, "    echo 'the check verified no cure' >&2 && exit 2");
    LIST_ADD(arena, lines, "elif [ $# -gt 0 ]; then");
    LIST_ADD(arena, lines, "    echo \"usage: sh $0 [cure]\" >&2 && exit 2");
    LIST_ADD(arena, lines, "fi");
    LIST_ADD(arena, lines,
             arena_format(arena,
                          "%s ||\n    { echo '" NOT_TESTED ": it does not build' && exit 2; }",
                          compile_line(arena, record, "\"$program\"", program)));
    LIST_ADD(arena, lines,
             arena_format(arena, "exec %s\n", launch_line(arena, record, "\"$program\"")));
    return text_join(arena, lines, "\n");
}
