/* Runs the cases that failed on another MPI, on the same hosts and under the same settings. */
#pragma once

#include "bug_report/record.h"
#include "launch/set_up.h"

/*
 * `choices` name the other MPI. Returns an object with its `mpi`, `launcher`, `hosts` and `ranks`,
 * and either `checks` or the `reason` that it could not be measured. `unlike` says why the result
 * proves little.
 */
cJSON *comparison_run(struct arena *arena, const cJSON *record,
                      const struct launch_choices *choices);
