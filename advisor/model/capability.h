/*
 * What --require and an application's needs name: "gpu-aware", "nccl", an operation on plain device
 * memory ("put"), a kind of memory ("managed"), or both ("allreduce/pool").
 */
#pragma once

#include "model/outcome.h"

#define CAPABILITY_GPU_AWARE "gpu-aware"

/* The parts of a cell's id. */
struct cell {
    const char *operation;
    const char *memory;
    const char *size;
    const char *distance;
};

struct cell cell_of(struct arena *arena, const struct check_info *check);

/* Stands for all cells in lists of checks. */
extern const struct check_info table_check;

/* Device pointers beyond the common operations on plain device memory. */
bool check_is_uncommon(const struct check_info *check);

/* What is valid, in words. */
const char *capability_forms(struct arena *arena);

bool capability_is_valid(const char *name);
bool capability_covers(const char *name, const struct check_info *check);
bool capabilities_cover(string_list names, const struct check_info *check);

/* Whether its checks ran and all passed. If not, `*why_not` is NULL when one of them failed. */
bool capability_is_shown(outcome_list outcomes, const char *name, const char **why_not);
