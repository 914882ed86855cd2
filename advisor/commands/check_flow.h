/* A whole check, from parsed options to its report. It prints nothing but progress. */
#pragma once

#include "commands/check_options.h"
#include "report/report.h"
#include "store/entry.h"

/*
 * Measures, writes the env file, and stores the result unless `no_cache`. It fails on
 * wrong input: then there is no report, unless only the env file could not be written,
 * which `report->diagnosis` tells. Does not return after Ctrl-C.
 * `entry` is the result as the store has it: NULL when the verdict is unknown.
 */
error_text check_flow_run(struct arena *arena, struct check_options *options, struct report *report,
                          struct entry **entry);

error_text check_flow_write_env_file(struct arena *arena, const struct env_format *format,
                                     settings changes, const char *path);
