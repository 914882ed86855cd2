/* Inputs and expected results for every predefined reduction, over at most four ranks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum number_kind {
    NUMBER_SIGNED,
    NUMBER_UNSIGNED,
    NUMBER_ADDRESS, /* MPI_Aint and its like: signed, with no logical operators */
    NUMBER_REAL,
    NUMBER_COMPLEX,
    NUMBER_BOOL,
    NUMBER_BYTE,
};

struct number_type {
    enum number_kind kind;
    size_t bytes;        /* of the number, or of each part of a complex one */
    size_t extent;       /* of a whole element */
    size_t index_offset; /* of the int in a value-and-index pair; 0 in other types */
};

enum reduce_op {
    REDUCE_SUM,
    REDUCE_PROD,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_LAND,
    REDUCE_LOR,
    REDUCE_LXOR,
    REDUCE_BAND,
    REDUCE_BOR,
    REDUCE_BXOR,
    REDUCE_MINLOC,
    REDUCE_MAXLOC,
    REDUCE_OP_COUNT,
};

struct reduction {
    struct number_type type;
    enum reduce_op op;
    /*
     * Unsigned values and addresses use all their bits, so sums wrap and the top bit counts. Stock
     * libraries have known defects there, which must not hide a wrong result on ordinary values.
     */
    bool full_range;
    size_t count;
    uint32_t round;
    int ranks;
};

/* Whether the standard defines this operator for this type, and the range adds a case. */
bool reduction_is_valid(const struct reduction *reduction);

void reduction_fill(const struct reduction *reduction, int rank, uint8_t *data);

/* NULL when right; else a description, to free. */
char *reduction_verify(const struct reduction *reduction, const uint8_t *data);
