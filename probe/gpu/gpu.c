#include "gpu/gpu.h"

struct gpu gpu_unopened(const struct gpu_backend *backend)
{
    return (struct gpu){
        .backend = backend, .state = GPU_ABSENT, .visible_count = -1, .physical_count = -1};
}

void gpu_open(struct gpu *gpu)
{
    for (size_t i = 0; i < gpu_backends.count; i++) {
        struct gpu tried = gpu_unopened(&gpu_backends.items[i]);
        tried.backend->open(&tried);
        /* Where none has a GPU for us, one whose GPUs are hidden or taken knows best why not. */
        if (i == 0 || tried.state != GPU_ABSENT || tried.physical_count > 0)
            *gpu = tried;
        if (gpu->state != GPU_ABSENT)
            return;
    }
}
