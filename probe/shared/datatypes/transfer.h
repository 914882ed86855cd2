/* What a case moves, and from where to where, by our own type maps. */
#pragma once

#include "shared/datatypes/type_case.h"
#include "shared/datatypes/type_map.h"

#include <stdint.h>

struct transfer_side {
    struct type_map map;
    long count;  /* as MPI is told it */
    int blocks;  /* of that count, that the buffer has room for */
    long origin; /* where in the buffer the address lies that MPI is given */
    long buffer_bytes;
};

struct transfer {
    struct transfer_side sides[SIDE_COUNT];
    long elements; /* from one sender; a send may end in the middle of the receive type */
};

/*
 * False unless the standard allows the case and settles its result: the signatures agree, and
 * nothing is received twice in one place. The transfer is for the caller to free, even then.
 */
bool transfer_plan(const struct type_case *type_case, struct transfer *transfer);
void transfer_free(struct transfer *transfer);

/* Whether a transfer can be planned, and the case can be named. */
bool type_case_is_sound(const struct type_case *type_case);

/* Sound, and clear of the known defects, which would hide new ones and lead shrinking astray. */
bool type_case_is_telling(const struct type_case *type_case);

/* Does what MPI should: from a block of one sender's buffer into a block of a receive buffer. */
void transfer_perform(const struct transfer *transfer, const uint8_t *from, int from_block,
                      uint8_t *into, int into_block);

/*
 * The case of this name, for people and to free: "MPI_Send of 3 x vector(...), received as 6 x
 * int". NULL when it is no sound case.
 */
char *type_case_describe(const char *name);
