/* What a check is, and what it is given for each step. */
#pragma once

#include "mpi/probe.h"
#include "shared/cases/variant_tables.h"

/* One operation, at one size, verified. */
struct step {
    struct probe *probe;
    const struct variant *variant;
    size_t bytes;       /* of the largest block that one rank sends to another */
    struct shape shape; /* the variant's, grown to that size */
    uint32_t round;
    bool nonblocking;
    MPI_Comm comm;
    int rank; /* in `comm` */
    int size;
    enum symptom symptom;
    char *problem; /* the first that this rank met; NULL while all is well */
};

/* Who runs a check. A cell of the capability table always runs on a pair. */
enum scope {
    SCOPE_WORLD,
    SCOPE_GROUPS,
    SCOPE_HOST, /* the ranks of each host among themselves */
    SCOPE_PAIR, /* between hosts, if there are several */
    SCOPE_GPUS,
};

enum step_result {
    RESULT_RIGHT,
    RESULT_WRONG,
    RESULT_ERROR, /* the library's state is undefined from here on */
};

struct item_run;

/* Runs a variant that has no size as often as the plan asks, or until it fails on some rank. */
enum step_result runner_try(struct item_run *run, const struct variant *variant);

struct check {
    const struct variant *variants;
    size_t variant_count;
    /* For variants that are too many to write out. The result is for the caller to free. */
    struct variant *(*make_variants)(size_t *count);
    /* Or for those that it makes as it goes, for runner_try. `name` is the plan's, or NULL. */
    void (*try_variants)(struct item_run *run, const struct probe_options *options,
                         const char *name);
    enum scope scope;
    bool block_per_rank;       /* buffers grow with the ranks, so large sizes run on small groups */
    bool huge;                 /* needs buffers past the level's budget */
    bool independent_variants; /* wrong data in one variant says nothing about the others */
    bool starts_library;       /* may take as long as a launch */
    bool judges_driver;        /* runs even when the GPU could not be opened */
    /* Optional: why this rank cannot run the check, to free; NULL when it can. */
    char *(*obstacle)(struct probe *probe);
    void (*run)(struct step *step);
};

#define VARIANTS(table) .variants = (table), .variant_count = sizeof(table) / sizeof((table)[0])

#define CHECK(id, code, ...) extern const struct check check_##code;
#include "shared/cases/checks.def"
#undef CHECK

const struct check *check_of(const struct check_info *info);

/*
 * These record what went wrong, if anything did, and take `problem` over. A step still makes all
 * its calls afterwards, as the other ranks are waiting in theirs.
 */
void step_note(struct step *step, enum symptom symptom, char *problem);
void step_note_mpi(struct step *step, const char *call, int code);

/* Completes a non-blocking call that returned `code`. */
void step_wait(struct step *step, const char *call, int code, MPI_Request *request);

/* Hands a filled buffer to the library, and takes it back. */
void step_hand_over(struct step *step, struct buffer *buffer);
void step_take_back(struct step *step, struct buffer *buffer);

/* As step_note, for what was found in a buffer that was taken back. Verifies its guards too. */
void step_note_contents(struct step *step, const struct buffer *buffer, char *problem);
