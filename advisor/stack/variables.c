#include "stack/variables.h"

#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

static const char *const prefixes[] = {
    "OMPI_MCA_",   "UCX_",   "UCC_", "HCOLL_",     "NCCL_",  "MPIR_CVAR_",
    "MPIR_PARAM_", "MPICH_", "MV2_", "MVP_",       "I_MPI_", "PSM2_",
    "PSM3_",       "PSP_",   "FI_",  "LD_PRELOAD", NULL,
};

/* Set by launchers and schedulers for each job, by module files, or for logs and compilers. */
static const char *const exceptions[] = {
    "OMPI_MCA_orte_*",
    "OMPI_MCA_ess*",
    "OMPI_MCA_plm*",
    "OMPI_MCA_ras*",
    "OMPI_MCA_pmix*",
    "OMPI_MCA_rmaps*",
    "OMPI_MCA_hwloc_*",
    "OMPI_MCA_initial_wdir",
    "I_MPI_HYDRA_*",
    "*_verbose",
    "*_warn_*",
    "*_WARN_*",
    "*_DEBUG*",
    "*_LOG_*",
    "*_HOME",
    "*_ROOT",
    "*_DIR",
    "*_VERSION",
    "*_CC",
    "*_CXX",
    "*_FC",
    NULL,
};

bool variable_is_relevant(const char *name)
{
    bool relevant = false;
    for (const char *const *prefix = prefixes; *prefix && !relevant; prefix++)
        relevant = text_starts_with(name, *prefix);
    for (const char *const *pattern = exceptions; *pattern && relevant; pattern++)
        relevant = fnmatch(*pattern, name, 0) != 0;
    return relevant;
}

bool variable_is_for_gpus(const char *name)
{
    return text_starts_with(name, "NCCL_");
}

bool variable_bears_on(const char *name, const char *mpi_family, bool gpus_tested)
{
    if (variable_is_for_gpus(name))
        return gpus_tested;
    if (!mpi_family)
        return true;
    if (text_equal(mpi_family, "Open MPI"))
        return !text_starts_with(name, "MPI") && !text_starts_with(name, "MV") &&
               !text_starts_with(name, "I_MPI_");
    return !text_starts_with(name, "OMPI_");
}

fact_list variables_relevant(struct arena *arena, char *const *environment)
{
    fact_list variables = {0};
    for (; *environment; environment++) {
        char *name = arena_copy(arena, *environment);
        char *equals = strchr(name, '=');
        if (!equals)
            continue;
        *equals = '\0';
        if (variable_is_relevant(name))
            LIST_ADD(arena, variables, (struct fact){.name = name, .value = equals + 1});
    }
    return variables;
}
