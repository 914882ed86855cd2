/* Finds the launch line, or the srun --mpi, with which this MPI forms one world. */
#pragma once

#include "diagnose/diagnosis_state.h"

/* As experiment_run, but where the launcher is the trouble, it looks for one that
 * works. */
struct result launcher_fallback_run(struct diagnosis_state *state,
                                    const struct experiment *experiment);
