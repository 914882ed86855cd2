/* The checks as both programs see them, and the limits of each level. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* The largest message of each level: a little past a power of two, so it ends in a part fragment.
 */
#define QUICK_LARGEST_BYTES (16 * MIB + 24)
#define FULL_LARGEST_BYTES (64 * MIB + 24)

#define CELL_SMALL_BYTES 64
#define CELL_LARGE_BYTES (MIB + 24)

enum level {
    LEVEL_QUICK,
    LEVEL_FULL,
};

enum check_flag {
    CHECK_IMPLICIT = 1 << 0,  /* part of every launch */
    CHECK_ON_DEMAND = 1 << 1, /* a measurement that is in no level's plan */
    CHECK_FULL = 1 << 2,
    CHECK_TWO_RANKS = 1 << 3,
    CHECK_NONBLOCKING = 1 << 4,
    CHECK_GPU = 1 << 5,
    CHECK_DEVICE_POINTERS = 1 << 6, /* hands device pointers to MPI */
    CHECK_NCCL = 1 << 7,
    CHECK_INSPECTION = 1 << 8, /* the advisor judges it, from what the ranks reported */

    /* A cell of the capability table: one step, by two ranks. */
    CHECK_CELL = 1 << 9,
    CHECK_LARGE = 1 << 10,
    CHECK_BETWEEN_HOSTS = 1 << 11,
    CHECK_MANAGED = 1 << 12, /* with none of these four, plain device memory */
    CHECK_PINNED = 1 << 13,
    CHECK_POOL = 1 << 14,
    CHECK_MIXED = 1 << 15, /* from host memory into device memory */

    CHECK_GATE = 1 << 16,    /* when it fails, all later checks would only fail the same way */
    CHECK_SETUP = 1 << 17,   /* meets faults of the set-up, of which one can hide the next */
    CHECK_MIXTURE = 1 << 18, /* mixes the calls of the checks before it, so it needs them all */
    CHECK_THREADS = 1 << 19, /* needs MPI_THREAD_MULTIPLE, and so a launch of its own */

    /* Where its faults lie, if not in the software: a stored result applies only there. */
    CHECK_OF_JOB = 1 << 20, /* in one job's binding or choice of GPUs */
    CHECK_OF_HOST = 1 << 21,
    CHECK_OF_NODE_KIND = 1 << 22,

    CHECK_GPU_MPI = CHECK_GPU | CHECK_DEVICE_POINTERS,
    CHECK_OTHER_MEMORY = CHECK_MANAGED | CHECK_PINNED | CHECK_POOL | CHECK_MIXED,
};

struct check_info {
    const char *id;
    unsigned flags;
    const char *after;
    const char *link;
    const char *summary;
};

extern const struct check_info catalogue[];
extern const size_t catalogue_count;

const struct check_info *catalogue_find(const char *id);
const struct check_info *catalogue_launch(void);
const struct check_info *catalogue_pairs(void);
const struct check_info *catalogue_finalize(void);
bool check_in_level(const struct check_info *check, enum level level);

/* Whether a failure of `earlier` keeps `check` from running, other than through its `after`. */
bool check_is_barred_by(const struct check_info *check, const struct check_info *earlier);

const char *level_name(enum level level);
bool level_from_name(const char *name, enum level *level);
size_t level_largest_bytes(enum level level);
