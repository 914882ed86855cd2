/* The variables that can change what a check measures. */
#pragma once

#include "model/facts.h"

bool variable_is_relevant(const char *name);

/* A module for these is often loaded after the one for MPI. */
bool variable_is_for_gpus(const char *name);

/* False for another MPI's variable, and for NCCL's where no GPU was tested. The family may be NULL.
 */
bool variable_bears_on(const char *name, const char *mpi_family, bool gpus_tested);

fact_list variables_relevant(struct arena *arena, char *const *environment);
