#include "shared/cases/reductions.h"

#include <stdint.h>

const struct number_type number_types[COUNT_OF_NUMBER_TYPES] = {
#define NUMBER_TYPE(name, ...) {"MPI_" #name, __VA_ARGS__},
#include "shared/cases/number_types.def"
};

const struct reduce_op_info reduce_ops[REDUCE_OP_COUNT] = {
    [REDUCE_SUM] = {"MPI_SUM", "a + b", 30},
    [REDUCE_PROD] = {"MPI_PROD", "a * b", 3},
    [REDUCE_MIN] = {"MPI_MIN", "a < b ? a : b", 30},
    [REDUCE_MAX] = {"MPI_MAX", "a > b ? a : b", 30},
    [REDUCE_LAND] = {"MPI_LAND", "a && b", 2},
    [REDUCE_LOR] = {"MPI_LOR", "a || b", 2},
    [REDUCE_LXOR] = {"MPI_LXOR", "!a != !b", 2},
    [REDUCE_BAND] = {"MPI_BAND", "a & b", 0},
    [REDUCE_BOR] = {"MPI_BOR", "a | b", 0},
    [REDUCE_BXOR] = {"MPI_BXOR", "a ^ b", 0},
    [REDUCE_MINLOC] = {"MPI_MINLOC",
                       "a.value < b.value || (a.value == b.value && a.index < b.index) ? a : b", 3},
    [REDUCE_MAXLOC] = {"MPI_MAXLOC",
                       "a.value > b.value || (a.value == b.value && a.index < b.index) ? a : b", 3},
};

bool reduction_is_valid(const struct reduction *reduction)
{
    enum number_kind kind = reduction->type->kind;
    enum reduce_op op = reduction->op;
    bool integer = kind == NUMBER_SIGNED || kind == NUMBER_UNSIGNED || kind == NUMBER_ADDRESS;

    if (reduction->full_range)
        return (kind == NUMBER_UNSIGNED && op <= REDUCE_MAX) ||
               (kind == NUMBER_ADDRESS && (op == REDUCE_MIN || op == REDUCE_MAX));
    if (reduction->type->index_offset != 0 || op >= REDUCE_MINLOC)
        return reduction->type->index_offset != 0 && op >= REDUCE_MINLOC;
    if (op <= REDUCE_PROD)
        return integer || kind == NUMBER_REAL || kind == NUMBER_COMPLEX;
    if (op <= REDUCE_MAX)
        return integer || kind == NUMBER_REAL;
    if (op <= REDUCE_LXOR)
        return (integer && kind != NUMBER_ADDRESS) || kind == NUMBER_BOOL;
    return integer || kind == NUMBER_BYTE;
}
