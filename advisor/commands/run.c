#include "commands/commands.h"

#include "base/console.h"
#include "base/files.h"
#include "base/text.h"
#include "commands/check_flow.h"
#include "commands/job_command.h"
#include "exec/exec.h"
#include "exec/post_mortem.h"
#include "report/json_report.h"
#include "report/notice.h"
#include "report/text_report.h"
#include "reuse/lookup.h"
#include "settings/applied.h"

#include <signal.h>
#include <stdint.h>
#include <unistd.h>

enum {
    REFUSED = 125
};

struct run {
    struct check_options check;
    const char *force;
    const char *dry_run;
    const char *env_file; /* it gets all the advice, and not only what a new check finds */
    struct query query;
};

/* What is checked is the launch line that the job will use, and the MPI that it belongs to. */
static void adopt_launcher(struct arena *arena, struct launch_options *launch, string_list command)
{
    const string_list line = job_command_launch_line(arena, command);

    if (launch->words.launcher || launch->words.ranks || line.count == 0)
        return;
    launch->words.launcher = text_shell_words(arena, line);

    const char *path = program_find(arena, line.items[0]);
    const char *beside = path ? mpicc_name_beside(arena, path) : NULL;
    if (beside && !launch->chosen.mpicc)
        launch->chosen.mpicc = program_find(arena, beside);
}

static error_text read_inputs(struct arena *arena, struct run *run)
{
    struct check_options *check = &run->check;
    struct db db;

    adopt_launcher(arena, &check->launch, run->query.command);
    run->env_file = check->env_file;
    check->env_file = NULL;
    error_text problem = check_options_read(arena, check);
    if (!problem && check->app)
        problem = check_options_load_rules(arena, check, &db);
    return problem ? problem : query_prepare(&run->query, check_options_job_request(check));
}

static bool reuse(const struct run *run, struct stored_results *results, struct advice *advice)
{
    *results = run->check.no_cache ? (struct stored_results){0} : lookup_results(&run->query);
    *advice = lookup_advice(&run->query, results);
    return advice_is_conclusive(&run->query, advice);
}

static error_text measure(struct run *run, struct stored_results *results, struct advice *advice)
{
    struct arena *arena = run->query.arena;
    struct report report;
    struct entry *entry = NULL;
    struct sigaction interrupt;

    /* A check changes it, and the command is to inherit it as it was. */
    sigaction(SIGINT, NULL, &interrupt);
    error_text problem = check_flow_run(arena, &run->check, &report, &entry);
    sigaction(SIGINT, &interrupt, NULL);
    if (problem)
        return problem;

    if (run->check.json)
        fputs(report_to_json(&report), stderr);
    else if (entry && report.diagnosis->verdict != EXIT_HEALTHY)
        report_print_text(&report, stderr, console_wants_colour(stderr));
    if (entry) {
        LIST_ADD(arena, results->entries, entry);
        *advice = lookup_advice(&run->query, results);
    } else {
        console_error("the stack could not be checked: %s", report.diagnosis->obstacle);
        advice->refuses |= run->check.requirements.selection.required.count > 0;
    }
    return NULL;
}

/* Of the jobs that start together one measures, and the others find its result. */
static error_text consult(struct run *run, struct advice *advice)
{
    struct stored_results results;
    if (reuse(run, &results, advice) || (run->dry_run && advice->miss))
        return NULL;
    if (run->dry_run) {
        advice->miss = "the stored failure must be checked again";
        return NULL;
    }

    const int turn = run->check.no_cache ? -1 : lookup_lock_measurement(&run->query);
    error_text problem = reuse(run, &results, advice) ? NULL : measure(run, &results, advice);
    close(turn);
    return problem;
}

static void announce(const struct run *run, const struct advice *advice)
{
    struct arena *arena = run->query.arena;
    const string_list lines = notice_lines(arena, advice, true);
    settings news = {0};

    LIST_EACH (line, lines)
        fprintf(stderr, "%s\n", *line);
    LIST_EACH (change, advice->changes)
        if (!text_equal(environment_value(environ, change->name), change->to))
            LIST_ADD(arena, news, *change);

    if (run->dry_run && advice->miss)
        console_error("would check the stack first: %s", advice->miss);
    else if (advice->refuses && !run->force)
        console_error(
            "%s %s. Repair the fault and run 'mpidoctor check', or add --force to start it anyway.",
            run->dry_run ? "would not start" : "NOT STARTING",
            text_printable(arena, run->query.command.items[0], 200));
    else if (news.count > 0 || run->dry_run)
        console_error("%s with %s", run->dry_run ? "would run" : "running",
                      news.count > 0 ? settings_describe(arena, news) : "no new setting");
}

static int start(struct arena *arena, struct run *run)
{
    const string_list command = run->query.command;
    struct advice advice = {0};

    if (hooks_are_disabled())
        return run->dry_run ? 0 : exec_in_place(arena, command, environ);
    error_text problem = read_inputs(arena, run);
    if (!problem)
        problem = consult(run, &advice);
    if (!problem && run->env_file && !run->dry_run && advice_has_settings(&advice))
        problem =
            check_flow_write_env_file(arena, run->check.format, advice.changes, run->env_file);
    if (problem)
        return (int)usage_error(problem);

    announce(run, &advice);
    if (advice.refuses && !run->force)
        return REFUSED;
    if (run->dry_run)
        return 0;
    const struct listener listener = post_mortem_listener(arena, advice.entry);
    return exec_command(
        arena, command,
        environment_with(arena, environ, applied_with_record(arena, advice.changes)), &listener);
}

enum exit_code command_run(struct arena *arena, int argc, char **argv)
{
    struct run run = {.query = {.arena = arena, .caller = CALLER_RUN}};
    const struct option_row rows[] = {
        CHECK_OPTION_ROWS(&run.check),
        {"force", 0, NULL, "start the command on a broken stack too", &run.force, NULL},
        {"dry-run", 0, NULL, "say what would happen, and start nothing", &run.dry_run, NULL},
        {0},
    };
    struct command_line line = {
        .usage = "usage: mpidoctor run [OPTION]... -- COMMAND [ARGUMENT]...\n"
                 "Checks the stack or reuses a result, runs the command under the cures, and\n"
                 "explains its output if it fails.\n"
                 "Exit status: the command's, or 125 when the stack is too broken to start it.",
        .rows = rows,
        .most_operands = SIZE_MAX,
        .ends_at_operand = true,
    };
    enum exit_code code;

    if (!command_line_parse(arena, &line, argc, argv, &code))
        return code;
    if (line.operands.count == 0)
        return usage_error("there is no command to run; see 'mpidoctor run --help'");
    run.query.requirements = &run.check.requirements;
    run.query.command = line.operands;
    return (enum exit_code)start(arena, &run);
}
