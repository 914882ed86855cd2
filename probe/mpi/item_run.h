/* Takes the ranks through one item of the plan in lockstep: its variants, and their sizes. */
#pragma once

#include "mpi/check.h"

struct item_run {
    struct probe *probe;
    const struct plan_item *item;
    const struct check *check;
    const struct pair *pair; /* NULL unless two ranks run it */
    enum step_result worst;
    size_t steps;
    size_t largest_bytes;
    size_t world_bytes;
    int group_ranks;
    double slowest_seconds;
    double seconds_per_byte; /* the worst among its large steps so far */
};

void item_run_steps(struct item_run *run);
