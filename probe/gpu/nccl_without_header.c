#include "gpu/nccl.h"

#include "shared/base/heap.h"

void nccl_load(struct nccl *nccl)
{
    *nccl = (struct nccl){
        .problem = heap_format("NCCL checks are off: mpidoctor was built without nccl.h"),
    };
}
