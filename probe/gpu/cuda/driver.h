/* The CUDA driver's entry points, and what the files of this folder share. */
#pragma once

#include "gpu/cuda/api.h"
#include "gpu/gpu.h"
#include "runtime/loader.h"
#include "shared/base/error.h"

struct driver {
    ENTRY_POINT(cuInit);
    ENTRY_POINT(cuGetErrorString);
    ENTRY_POINT(cuDriverGetVersion);
    ENTRY_POINT(cuDeviceGetCount);
    ENTRY_POINT(cuDeviceGet);
    ENTRY_POINT(cuDeviceGetName);
    ENTRY_POINT(cuDeviceGetAttribute);
    ENTRY_POINT(cuDevicePrimaryCtxRetain);
    ENTRY_POINT(cuCtxSetCurrent);
    ENTRY_POINT(cuCtxGetDevice);
    ENTRY_POINT(cuCtxSynchronize);
    ENTRY_POINT(cuStreamQuery);
    ENTRY_POINT(cuPointerGetAttribute);
    ENTRY_POINT(cuMemAlloc);
    ENTRY_POINT(cuMemFree);
    ENTRY_POINT(cuMemcpyHtoD);
    ENTRY_POINT(cuMemcpyDtoH);
    ENTRY_POINT(cuDeviceGetUuid);

    /* NULL where the driver lacks them, which costs only the checks that need them. */
    ENTRY_POINT(cuDeviceGetPCIBusId);
    ENTRY_POINT(cuMemAllocManaged);
    ENTRY_POINT(cuMemAllocHost);
    ENTRY_POINT(cuMemFreeHost);
    ENTRY_POINT(cuMemAllocAsync);
    ENTRY_POINT(cuMemFreeAsync);
    ENTRY_POINT(cuModuleLoadData);
    ENTRY_POINT(cuModuleGetFunction);
    ENTRY_POINT(cuLaunchKernel);

    CUdevice device;
    CUmodule module; /* of our kernel, once it is loaded */
};

bool driver_bind(void *library, struct driver *driver);

/* NULL for CUDA_SUCCESS. */
owned_error driver_describe(const struct driver *driver, const char *action, CUresult result);

/* The members of `struct gpu_ops`. */
owned_error driver_verify_current_device(void *context);
owned_error driver_is_idle(void *context, bool *idle);
owned_error driver_memory(void *context, enum memory_kind kind, struct memory *memory);
owned_error driver_kernel_obstacle(void *context);
owned_error driver_run_kernel(void *context, void *data, uint32_t count);

/* What the host has beside the driver. Both give -1 or NULL when they cannot tell. */
int cuda_physical_gpus(void);
char *cuda_runtime_version(void);
