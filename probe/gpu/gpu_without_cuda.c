#include "gpu/gpu.h"

#include "runtime/loader.h"
#include "shared/base/heap.h"

#include <dlfcn.h>

/* We cannot test a GPU, but must not call a node with one healthy. */
static bool gpu_is_present(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*init)(unsigned) = NULL;
    return library && loader_bind(library, "cuInit", &init) && init(0) == 0;
}

void gpu_open(struct gpu *gpu)
{
    bool present = gpu_is_present();
    *gpu = (struct gpu){
        .state = present ? GPU_UNTESTABLE : GPU_ABSENT,
        .visible_count = -1,
        .physical_count = -1,
        .problem = heap_format("%s GPU checks are off: mpidoctor was built without cuda.h",
                               present ? "a GPU is present, but" : "no GPU, and"),
    };
}
