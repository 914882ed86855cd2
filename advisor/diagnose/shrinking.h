#pragma once

#include "diagnose/diagnosis_state.h"

/* For a generated case: puts the smallest case that still fails in the place of the first. */
void failure_shrink(struct probe_driver *driver, struct check_failure *failure, settings under);
