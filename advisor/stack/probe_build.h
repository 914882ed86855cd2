/* Finds the probe for an MPI, and builds it on first use. */
#pragma once

#include "stack/mpicc.h"

struct probe_binary {
    const char *path;
    const char *build; /* what each rank must report */
};

/*
 * With `probe_dir`, the probe is there and nowhere else. Without, it is the installed one or one
 * in the cache.
 */
error_text probe_prepare(struct arena *arena, const struct mpicc *mpicc, const char *probe_dir,
                         struct probe_binary *probe);
