/* MPI's predefined reductions: the types, the operators, and which of them go together. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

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
    const char *mpi_name;
    const char *c_name; /* of a pair, its value's */
    enum number_kind kind;
    size_t bytes;        /* of the number, or of each part of a complex one */
    size_t extent;       /* of a whole element */
    size_t index_offset; /* of the int in a value-and-index pair; 0 in other types */
};

enum number_type_index {
#define NUMBER_TYPE(name, ...) NUMBER_TYPE_##name,
#include "shared/cases/number_types.def"
    COUNT_OF_NUMBER_TYPES,
};

extern const struct number_type number_types[COUNT_OF_NUMBER_TYPES];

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

struct reduce_op_info {
    const char *mpi_name;
    const char *in_c; /* the result for `a` and `b` */
    int most;         /* of an input, so that four of them fit a signed char; 0 for any bits */
};

extern const struct reduce_op_info reduce_ops[REDUCE_OP_COUNT];

struct reduction {
    const struct number_type *type; /* NULL in a variant that reduces nothing */
    enum reduce_op op;
    /*
     * Unsigned values and addresses use all their bits, so sums wrap and the top bit counts. Stock
     * libraries have known defects there, which must not hide a wrong result on ordinary values.
     */
    bool full_range;
};

/* Whether the standard defines this operator for this type, and the range adds a case. */
bool reduction_is_valid(const struct reduction *reduction);
