/* The handles of the predefined types and operators. */
#pragma once

#include "shared/cases/reductions.h"

#include <mpi.h>

MPI_Datatype reduction_mpi_type(const struct reduction *reduction);
MPI_Op reduction_mpi_op(const struct reduction *reduction);
