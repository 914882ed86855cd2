/* Handles need not be constants, so these tables cannot be static. */
#include "mpi/reductions.h"

#include <stdint.h>

_Static_assert(sizeof(MPI_Aint) == sizeof(intptr_t) && sizeof(MPI_Offset) == sizeof(int64_t) &&
                   sizeof(MPI_Count) == sizeof(int64_t),
               "number_types.def has other sizes for these");

MPI_Datatype reduction_mpi_type(const struct reduction *reduction)
{
    const MPI_Datatype handles[COUNT_OF_NUMBER_TYPES] = {
#define NUMBER_TYPE(name, ...) MPI_##name,
#include "shared/cases/number_types.def"
    };
    return handles[reduction->type - number_types];
}

MPI_Op reduction_mpi_op(const struct reduction *reduction)
{
#define OP(name) [REDUCE_##name] = MPI_##name
    const MPI_Op handles[REDUCE_OP_COUNT] = {
        OP(SUM),  OP(PROD), OP(MIN), OP(MAX),  OP(LAND),   OP(LOR),
        OP(LXOR), OP(BAND), OP(BOR), OP(BXOR), OP(MINLOC), OP(MAXLOC),
    };
#undef OP
    return handles[reduction->op];
}
