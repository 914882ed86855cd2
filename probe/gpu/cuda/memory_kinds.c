/* The kinds of memory that the driver gives out. */
#include "gpu/cuda/driver.h"

#include "shared/base/heap.h"

#include <string.h>

static owned_error finish_allocation(const struct driver *driver, const char *call, CUresult result,
                                     CUdeviceptr pointer, void **memory)
{
    if (result == CUDA_SUCCESS)
        *memory = (void *)(uintptr_t)pointer;
    return driver_describe(driver, call, result);
}

static owned_error allocate_device(void *context, void *staging, size_t bytes, void **memory)
{
    const struct driver *driver = context;
    CUdeviceptr pointer = 0;
    CUresult result = driver->cuMemAlloc(&pointer, bytes);
    (void)staging;
    return finish_allocation(driver, "cuMemAlloc", result, pointer, memory);
}

static owned_error allocate_managed(void *context, void *staging, size_t bytes, void **memory)
{
    const struct driver *driver = context;
    CUdeviceptr pointer = 0;
    CUresult result = driver->cuMemAllocManaged(&pointer, bytes, CU_MEM_ATTACH_GLOBAL);
    (void)staging;
    return finish_allocation(driver, "cuMemAllocManaged", result, pointer, memory);
}

static owned_error allocate_pool(void *context, void *staging, size_t bytes, void **memory)
{
    const struct driver *driver = context;
    CUdeviceptr pointer = 0;
    CUresult result = driver->cuMemAllocAsync(&pointer, bytes, NULL);
    (void)staging;
    if (result == CUDA_SUCCESS)
        result = driver->cuCtxSynchronize();
    return finish_allocation(driver, "cuMemAllocAsync", result, pointer, memory);
}

static owned_error allocate_pinned(void *context, void *staging, size_t bytes, void **memory)
{
    const struct driver *driver = context;
    (void)staging;
    return driver_describe(driver, "cuMemAllocHost", driver->cuMemAllocHost(memory, bytes));
}

static void release_device(void *context, void *memory)
{
    ((const struct driver *)context)->cuMemFree((uintptr_t)memory);
}

static void release_pool(void *context, void *memory)
{
    ((const struct driver *)context)->cuMemFreeAsync((uintptr_t)memory, NULL);
}

static void release_pinned(void *context, void *memory)
{
    ((const struct driver *)context)->cuMemFreeHost(memory);
}

static owned_error upload(void *context, void *memory, const void *staging, size_t bytes)
{
    const struct driver *driver = context;
    CUresult result = driver->cuMemcpyHtoD((uintptr_t)memory, staging, bytes);
    /* A copy from pageable memory may return before the data has reached the device. */
    if (result == CUDA_SUCCESS)
        result = driver->cuCtxSynchronize();
    return driver_describe(driver, "copying to the device", result);
}

static owned_error verify_owner(const struct driver *driver, const void *memory)
{
    int owner = 0;
    CUresult result = driver->cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                                    (uintptr_t)memory);
    if (result == CUDA_SUCCESS && owner != driver->device)
        return heap_format("the buffer is on device %d, not on this rank's device %d", owner,
                           driver->device);
    return driver_describe(driver, "asking for the buffer's device", result);
}

/*
 * This follows every call under test, so the device guard is here. The copy waits for the default
 * stream only: what MPI calls complete must be complete.
 */
static owned_error download(void *context, void *staging, const void *memory, size_t bytes)
{
    const struct driver *driver = context;
    owned_error problem = driver_verify_current_device(context);
    if (!problem)
        problem = verify_owner(driver, memory);
    if (problem)
        return problem;
    return driver_describe(driver, "copying from the device",
                           driver->cuMemcpyDtoH(staging, (uintptr_t)memory, bytes));
}

static owned_error copy_pinned(void *context, void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
    return driver_verify_current_device(context);
}

static bool device_has(const struct driver *driver, CUdevice_attribute attribute)
{
    int value = 0;
    return driver->cuDeviceGetAttribute(&value, attribute, driver->device) == CUDA_SUCCESS && value;
}

owned_error driver_memory(void *context, enum memory_kind kind, struct memory *memory)
{
    static const struct memory_ops kinds[] = {
        [MEMORY_DEVICE] = {.allocate = allocate_device,
                           .release = release_device,
                           .upload = upload,
                           .download = download},
        [MEMORY_MANAGED] = {.allocate = allocate_managed,
                            .release = release_device,
                            .upload = upload,
                            .download = download},
        [MEMORY_POOL] = {.allocate = allocate_pool,
                         .release = release_pool,
                         .upload = upload,
                         .download = download},
        [MEMORY_PINNED] = {.allocate = allocate_pinned,
                           .release = release_pinned,
                           .upload = copy_pinned,
                           .download = copy_pinned},
    };
    const struct driver *driver = context;

    if (kind == MEMORY_MANAGED &&
        !(driver->cuMemAllocManaged && device_has(driver, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY)))
        return heap_format("this driver or GPU has no managed memory");
    if (kind == MEMORY_POOL && !(driver->cuMemAllocAsync && driver->cuMemFreeAsync &&
                                 device_has(driver, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)))
        return heap_format("this driver or GPU has no memory pools");
    if (kind == MEMORY_PINNED && !(driver->cuMemAllocHost && driver->cuMemFreeHost))
        return heap_format("this driver has no pinned memory");
    *memory = (struct memory){.ops = &kinds[kind], .context = context};
    return NULL;
}
