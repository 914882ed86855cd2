/* Where to read on, for the `link` of a check. */
#pragma once

#define OPEN_MPI_DOCS "https://docs.open-mpi.org/en/v5.0.x/"
#define MAN_PAGE(call) OPEN_MPI_DOCS "man-openmpi/man3/" call ".3.html"
#define AFFINITY_DOCS OPEN_MPI_DOCS "tuning-apps/affinity.html"
#define GPU_AWARE_DOCS OPEN_MPI_DOCS "tuning-apps/networking/cuda.html"
#define LAUNCH_DOCS OPEN_MPI_DOCS "launching-apps/troubleshooting.html"
#define GPU_DRIVER_DOCS "https://docs.nvidia.com/deploy/cuda-compatibility/"
