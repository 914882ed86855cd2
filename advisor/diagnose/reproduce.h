/* Brings a fault back alone, in a fresh launch, and keeps count of how readily it comes. */
#pragma once

#include "diagnose/diagnosis_state.h"

void failure_reproduce(struct probe_driver *driver, struct check_failure *failure, settings under);

/* Runs the recipe until it fails, or long enough to be sure that it no longer does. */
bool failure_comes_back(struct probe_driver *driver, struct check_failure *failure, settings under,
                        struct speed *speed);

/* Runs `item` alone, and adds what it shows about the fault's variant to `fault`. */
bool failure_observe(struct probe_driver *driver, struct check_failure *failure,
                     struct experiment experiment, struct speed *speed);

/* For a fault of timing: launches until there is a rate to speak of. */
void failure_measure_rate(struct probe_driver *driver, struct check_failure *failure,
                          settings under);
