/* How many clean runs it takes to rule out luck. */
#pragma once

#include "diagnose/diagnosis.h"

/* Repeats of the failing step within one launch. */
unsigned retry_count_steps(struct failure_count steps);

/* Launches, as some faults are decided at start-up and then hold for the whole run. */
unsigned retry_count_launches(struct failure_count launches);
