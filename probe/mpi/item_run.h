/* Takes the ranks through one item of the plan in lockstep: its variants, and their sizes. */
#pragma once

#include "mpi/step.h"

enum step_result {
    RESULT_RIGHT,
    RESULT_WRONG,
    RESULT_ERROR, /* the library's state is undefined from here on */
};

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

/* Runs a case that has no size as often as the plan asks, or until it fails on some rank. */
enum step_result item_run_case(struct item_run *run, const struct variant *variant);
