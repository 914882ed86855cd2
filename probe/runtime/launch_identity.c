#include "runtime/launch_identity.h"

#include <stdint.h>
#include <stdlib.h>

/* In each list Slurm's variable is the last: under mpirun, it describes the daemon. */
static int first_number(const char *const *names)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value)
            return (int)(strtoul(value, NULL, 10) & INT32_MAX);
    }
    return -1;
}

int launch_rank(void)
{
    return first_number((const char *[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                         "PALS_RANKID", "SLURM_PROCID", NULL});
}

int launch_size(void)
{
    return first_number(
        (const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL});
}

int launch_local_rank(void)
{
    return first_number((const char *[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                                         "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID",
                                         NULL});
}
