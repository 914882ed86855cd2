/* The advisor judges these from what the ranks report of their GPUs. */
#include "checks/doc_urls.h"
#include "shared/cases/check.h"

#define VISIBILITY_DOCS "https://slurm.schedmd.com/gres.html"

const struct check check_gpu_version = {
    .id = "gpu.version",
    .summary = "the driver is new enough for the GPU runtime on the library path",
    .link = GPU_DRIVER_DOCS,
    .families = FAMILY_GPU,
    .after = "gpu.driver",
    .inspection = INSPECT_GPU_VERSIONS,
};

const struct check check_gpu_visibility = {
    .id = "gpu.visibility",
    .summary = "every rank has a GPU, and the list of visible devices names only those that exist",
    .link = VISIBILITY_DOCS,
    .families = FAMILY_GPU,
    .scope = SCOPE_JOB,
    .after = "gpu.driver",
    .inspection = INSPECT_GPU_VISIBILITY,
};

const struct check check_gpu_map = {
    .id = "gpu.map",
    .summary = "ranks do not share a GPU while another idles",
    .link = VISIBILITY_DOCS,
    .families = FAMILY_GPU,
    .scope = SCOPE_JOB,
    .after = "gpu.driver",
    .inspection = INSPECT_GPU_MAP,
};

const struct check check_gpu_affinity = {
    .id = "gpu.affinity",
    .summary = "each GPU is near its rank's cores, and near a network adapter",
    .link = AFFINITY_DOCS,
    .families = FAMILY_GPU,
    .scope = SCOPE_JOB,
    .after = "gpu.driver",
    .inspection = INSPECT_GPU_AFFINITY,
};
