/* The hosts of the job that we run in. Reading them starts no program. */
#pragma once

#include "base/arena.h"

enum scheduler {
    SCHEDULER_NONE,
    SCHEDULER_SLURM,
    SCHEDULER_PBS,
    SCHEDULER_LSF,
};

struct allocation {
    enum scheduler scheduler;
    string_list hosts; /* each once, in the scheduler's order; none outside a job */
};

/*
 * `hostfile`, if not NULL, names the hosts in the scheduler's stead. Slurm's Prolog and Epilog
 * are outside the job: they cannot start a step in it.
 */
error_text allocation_read(struct arena *arena, char *const *environment, const char *hostfile,
                           struct allocation *allocation);

/* One host a line, in the forms of Open MPI, Hydra, PBS and LSF. */
error_text hostfile_read(struct arena *arena, const char *path, string_list *hosts);

/* NULL for SCHEDULER_NONE. */
const char *scheduler_name(enum scheduler scheduler);

/* How to keep jobs off these hosts, in the scheduler's own syntax. */
const char *scheduler_exclusion(struct arena *arena, enum scheduler scheduler, string_list hosts);
