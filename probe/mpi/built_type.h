/* A tree of constructors as an MPI datatype. */
#pragma once

#include "mpi/step.h"
#include "shared/datatypes/type_map.h"

/* Committed, and compared with `map` as to size and bounds. */
MPI_Datatype built_type_make(struct step *step, const struct type_tree *tree,
                             const struct type_map *map, const char *role);

/* May be called twice, and for a predefined type. */
void built_type_free(const struct type_tree *tree, MPI_Datatype *type);
