#include "commands/checkup.h"

#include "base/console.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/places.h"
#include "base/text.h"
#include "store/store.h"

#include <string.h>
#include <unistd.h>

static const char *cannot_write_env_file(struct arena *arena, const char *path, int error)
{
    return arena_format(arena, "cannot write the env file %s: %s", path, strerror(error));
}

/* All that can be wrong with the input is found before the first launch. */
static const char *read_inputs(struct arena *arena, struct check_options *options, struct db *db,
                               struct question *question)
{
    const char *problem = check_options_load_rules(arena, options, db);
    if (!problem)
        problem = store_pose(question, check_options_wish(options));
    if (problem)
        return problem;
    int error = options->env_file ? file_check_replaceable(arena, options->env_file) : 0;
    return error ? cannot_write_env_file(arena, options->env_file, error) : NULL;
}

/* A run that measured too little, or found no cure, knows no better than an earlier file. */
static bool should_write_env_file(const struct diagnosis *diagnosis, const char *path)
{
    if (!path || diagnosis->verdict == EXIT_UNKNOWN)
        return false;
    return diagnosis->verdict != EXIT_BROKEN ||
           diagnosis->cures.count + diagnosis->advice.switches.count > 0 || access(path, F_OK) != 0;
}

const char *checkup_write_env_file(struct arena *arena, const struct env_format *format,
                                   settings changes, const char *path)
{
    string_list complaints = {0};
    const char *text = env_format_file(arena, format, changes, &complaints);
    LIST_EACH (complaint, complaints)
        console_error("%s: %s", path, *complaint);
    int error = file_replace(arena, path, text, strlen(text));
    return error ? cannot_write_env_file(arena, path, error) : NULL;
}

static int write_to_cache(struct arena *arena, const char *name, const char *json)
{
    return file_replace(arena, arena_format(arena, "%s/%s", place_cache(arena), name), json,
                        strlen(json));
}

/* A cache that cannot be written must not fail a job. */
static struct entry *keep(const struct question *question, const struct report *report,
                          const struct db *db, bool in_cache)
{
    struct arena *arena = report->arena;
    const char *json = in_cache && place_cache(arena) ? report_to_json(report) : NULL;
    const struct shelf shelf = json ? store_read(question) : (struct shelf){0};
    struct entry *entry = capture_entry(&(struct capture){.arena = arena,
                                                          .diagnosis = report->diagnosis,
                                                          .demands = question->demands,
                                                          .lab = report->lab,
                                                          .db = db,
                                                          .job = &question->job,
                                                          .earlier = shelf.entries,
                                                          .mpi = view_mpi(report)});

    int error = store_keep(question, &shelf, entry, json);
    if (json && error == 0)
        error = write_to_cache(arena, "last-check.json", json);
    if (json && error == 0 && report->diagnosis->verdict != EXIT_HEALTHY)
        error = write_to_cache(arena, "last-failed-check.json", json);
    if (error != 0)
        console_error("the result was not stored in %s: %s", place_cache(arena), strerror(error));
    return entry;
}

const char *checkup_measure(struct arena *arena, struct check_options *options,
                            struct report *report, struct entry **entry)
{
    struct diagnosis *diagnosis = arena_zeroed(arena, 1, sizeof *diagnosis);
    struct lab *lab = arena_zeroed(arena, 1, sizeof *lab);
    struct question question = {.arena = arena, .demands = &options->demands};
    struct db db;

    *entry = NULL;
    *report = (struct report){.arena = arena,
                              .lab = lab,
                              .selection = &options->demands.selection,
                              .format = options->format};
    const char *problem = read_inputs(arena, options, &db, &question);
    if (problem)
        return problem;

    interrupt_defer();
    diagnosis->verdict = EXIT_UNKNOWN;
    diagnosis->standing = question.standing;
    diagnosis->obstacle = lab_set_up(arena, &options->lab, options->demands.selection.level, lab);
    if (!diagnosis->obstacle)
        examine(&(struct examination){.arena = arena,
                                      .lab = lab,
                                      .db = &db,
                                      .demands = &options->demands,
                                      .diagnosis = diagnosis});
    console_progress_done();
    if (interrupt_is_pending()) {
        /* node-check looks for this line. */
        console_error("stopped %s%s", lab->reached ? "in " : "before the first launch",
                      lab->reached ? lab->reached : "");
        interrupt_deliver();
    }

    report->diagnosis = diagnosis;
    if (should_write_env_file(diagnosis, options->env_file)) {
        problem = checkup_write_env_file(arena, options->format,
                                         diagnosis_settings(arena, diagnosis), options->env_file);
        report->env_file = problem ? NULL : options->env_file;
    }
    if (diagnosis->verdict != EXIT_UNKNOWN && question.job.mpicc)
        *entry = keep(&question, report, &db, !options->no_cache);
    interrupt_deliver();
    return problem;
}
