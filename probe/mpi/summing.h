/* A verified sum over the step's ranks, whichever library adds it up. */
#pragma once

#include "mpi/step.h"

/* `from` is NULL for a sum in place. */
typedef void add_up(struct step *step, const void *from, void *into, size_t count);

void summing_run(struct step *step, bool in_place, add_up *add);
