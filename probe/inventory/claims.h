/* What the loaded libraries say about themselves, beyond what the MPI standard lets us ask. */
#pragma once

#include "gpu/backends.h"
#include "runtime/reporter.h"

/* Call it after MPI_Init. */
void claims_report_mpi(struct reporter *reporter, const struct gpu_backend *backend);

/* Reports the UCX that MPI has loaded; false when there is none. */
bool claims_report_loaded_ucx(struct reporter *reporter, const struct gpu_backend *backend);

/* NULL unless the MPI has loaded UCX. */
const char *claims_loaded_ucx_version(void);

/* Loading UCX installs memory hooks, so call this only after MPI_Finalize. */
void claims_report_unused_ucx(struct reporter *reporter, const struct gpu_backend *backend);
