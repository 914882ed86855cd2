/*
 * What --require and an application's needs name: "gpu-aware", "nccl", an operation on plain device
 * memory ("put"), a kind of memory ("managed"), or both ("allreduce/pool").
 */
#pragma once

#include "model/outcome.h"

#define CAPABILITY_GPU_AWARE "gpu-aware"

/* Device pointers beyond the common operations on plain device memory. */
bool check_is_uncommon(const struct check *check);

/* What is valid, in words. */
const char *capability_forms(struct arena *arena);
bool capability_is_valid(const char *name);
bool capability_covers(const char *name, const struct check *check);
bool capabilities_cover(string_list names, const struct check *check);

/* Where to read about a valid capability. */
const char *capability_link(const char *name);

struct job_size {
    size_t ranks;
    size_t hosts;
};

struct capability_result {
    enum {
        CAPABILITY_WORKS,
        CAPABILITY_PARTLY_TESTED, /* all that ran passed, and the rest was not in the plan */
        CAPABILITY_UNTESTED,
        CAPABILITY_FAILS,
    } state;
    const char *reason; /* why it was not tested, or not in full */
};

/* It works only if every one of its checks passed, but for those that a job of this size lacks. */
struct capability_result capability_judge(const char *name, outcome_list outcomes,
                                          struct job_size job);
