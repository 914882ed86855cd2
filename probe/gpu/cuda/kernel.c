/* One small kernel, as PTX: the driver compiles it for whatever GPU is there. */
#include "gpu/cuda/driver.h"

#include "shared/base/heap.h"

enum {
    BLOCK_THREADS = 256
};

static const char ptx[] = ".version 6.0\n"
                          ".target sm_35\n"
                          ".address_size 64\n"
                          ".visible .entry mpidoctor_affine(.param .u64 data, .param .u32 count)\n"
                          "{\n"
                          "  .reg .pred %past_end;\n"
                          "  .reg .u32 %count, %block, %width, %thread, %i, %value;\n"
                          "  .reg .u64 %address, %offset;\n"
                          "  ld.param.u32 %count, [count];\n"
                          "  mov.u32 %block, %ctaid.x;\n"
                          "  mov.u32 %width, %ntid.x;\n"
                          "  mov.u32 %thread, %tid.x;\n"
                          "  mad.lo.u32 %i, %block, %width, %thread;\n"
                          "  setp.ge.u32 %past_end, %i, %count;\n"
                          "  @%past_end bra DONE;\n"
                          "  ld.param.u64 %address, [data];\n"
                          "  cvta.to.global.u64 %address, %address;\n"
                          "  mul.wide.u32 %offset, %i, 4;\n"
                          "  add.u64 %address, %address, %offset;\n"
                          "  ld.global.u32 %value, [%address];\n"
                          "  mad.lo.u32 %value, %value, 3, %i;\n"
                          "  st.global.u32 [%address], %value;\n"
                          "DONE:\n"
                          "  ret;\n"
                          "}\n";

static CUresult load_module(struct driver *driver)
{
    CUmodule module = driver->module;
    CUresult result = module ? CUDA_SUCCESS : driver->cuModuleLoadData(&module, ptx);
    if (result == CUDA_SUCCESS)
        driver->module = module;
    return result;
}

owned_error driver_kernel_obstacle(void *context)
{
    struct driver *driver = context;
    if (!driver->cuModuleLoadData || !driver->cuModuleGetFunction || !driver->cuLaunchKernel)
        return heap_format("this driver cannot launch kernels");
    /* Applications that carry machine code run without the compiler, so its absence is no fault. */
    CUresult result = load_module(driver);
    if (result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND ||
        result == CUDA_ERROR_JIT_COMPILATION_DISABLED)
        return driver_describe(driver, "the driver compiles no PTX here", result);
    return NULL;
}

owned_error driver_run_kernel(void *context, void *data, uint32_t count)
{
    struct driver *driver = context;
    CUdeviceptr pointer = (uintptr_t)data;
    CUfunction function = NULL;
    void *parameters[] = {&pointer, &count};

    CUresult result = load_module(driver);
    if (result == CUDA_SUCCESS)
        result = driver->cuModuleGetFunction(&function, driver->module, "mpidoctor_affine");
    if (result != CUDA_SUCCESS)
        return driver_describe(driver, "loading the kernel", result);
    result = driver->cuLaunchKernel(function, count / BLOCK_THREADS + 1, 1, 1, BLOCK_THREADS, 1, 1,
                                    0, NULL, parameters, NULL);
    if (result == CUDA_SUCCESS)
        result = driver->cuCtxSynchronize();
    return driver_describe(driver, "running the kernel", result);
}
