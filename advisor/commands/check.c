#include "commands/commands.h"

#include "base/console.h"
#include "base/files.h"
#include "commands/check_flow.h"
#include "report/json_report.h"
#include "report/junit_report.h"
#include "report/text_report.h"

#include <string.h>

/* With no report, it only tests that it could. */
static error_text write_junit(struct arena *arena, const char *path, const struct report *report)
{
    if (!path)
        return NULL;
    const char *xml = report ? report_to_junit(report) : NULL;
    error_text error =
        xml ? file_replace(arena, path, xml, strlen(xml)) : file_check_replaceable(arena, path);
    return error ? arena_format(arena, "cannot write the JUnit file %s: %s", path, error) : NULL;
}

enum exit_code command_check(struct arena *arena, int argc, char **argv)
{
    struct check_options options;
    struct report report;
    struct entry *entry = NULL;
    enum exit_code code;

    if (!check_options_parse(arena, argc, argv, &options, &code))
        return code;
    error_text problem = write_junit(arena, options.junit, NULL);
    if (problem)
        return usage_error(problem);
    problem = check_flow_run(arena, &options, &report, &entry);
    if (!report.diagnosis)
        return usage_error(problem);
    error_text junit_problem = write_junit(arena, options.junit, &report);
    problem = problem ? problem : junit_problem;

    if (report.diagnosis->obstacle)
        console_error("%s", report.diagnosis->obstacle);
    if (options.json)
        fputs(report_to_json(&report), stdout);
    else
        report_print_text(&report, stdout, console_wants_colour(stdout));
    return problem ? usage_error(problem) : report.diagnosis->verdict;
}
