/* How many clean runs it takes to rule out luck. */
#pragma once

#include "model/outcome.h"

/* The chance of passing by luck that a verified cure may leave. */
#define ACCEPTED_LUCK 0.001

struct retry_counts {
    unsigned steps;    /* repeats of the failing step within one launch */
    unsigned launches; /* as some faults are decided at start-up, and then hold for the whole run */
    double luck;       /* above ACCEPTED_LUCK when more runs than we can afford would be needed */
};

/* `steps` has no failures for a step that cannot be repeated within a launch. */
struct retry_counts retry_counts_for(struct failure_count steps, struct failure_count launches);
