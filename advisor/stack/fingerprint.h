/* The files that make up a stack, stamped without starting any program. */
#pragma once

#include "model/facts.h"

enum part {
    PART_MPI,
    PART_UCX,
    PART_CONFIGURATION,
    PART_RULES,
    PART_DRIVER,
    PART_NCCL,
    PART_COUNT,
    /* A login node need not have these. */
    FIRST_GPU_PART = PART_DRIVER,
    /* A module load stops here: the rules are many files, and do not change what a cure does. */
    FIRST_SLOW_PART = PART_RULES,
};

/* Holds no inode or host name, so that it is the same on every node with these files. */
struct fingerprint {
    const char *parts[PART_COUNT];
};

const char *part_name(enum part part);

/* Of the parts below `end`. `facts` name the libraries that the probe loaded. */
struct fingerprint fingerprint_take(struct arena *arena, const char *mpicc, fact_list facts,
                                    enum part end);
bool fingerprint_has_same_libraries(fact_list a, fact_list b);

/* The first of the parts below `end` that differs; `end` when none does. */
enum part fingerprint_compare(const struct fingerprint *a, const struct fingerprint *b,
                              enum part end);
