/*
 * Finds the size at which a fault starts. Each launch climbs a list of sizes and stops at the
 * first that fails, which works alike for wrong data, errors, crashes and hangs.
 */
#pragma once

#include "diagnose/diagnosis_state.h"

void failure_bracket(struct probe_driver *driver, struct check_failure *failure, settings under);

void failure_pinpoint(struct probe_driver *driver, struct check_failure *failure, settings under);
