/* This rank's GPU. Built from cuda/, or from gpu_without_cuda.c when cuda.h is missing. */
#pragma once

#include "data/memory.h"
#include "shared/cases/check.h"

#include <stdbool.h>
#include <stdint.h>

enum gpu_state {
    GPU_ABSENT,
    GPU_UNTESTABLE, /* there, but this build has no CUDA support */
    GPU_BROKEN,
    GPU_READY,
};

/* Functions that return text return NULL on success, and else a description to free. */
struct gpu_ops {
    char *(*memory)(void *driver, enum memory_kind kind, struct memory *memory);
    /* Why this driver cannot run our kernel at all; a kernel that fails is not such a reason. */
    char *(*kernel_obstacle)(void *driver);
    /* data[i] = data[i] * 3 + i */
    char *(*run_kernel)(void *driver, void *data, uint32_t count);
    char *(*is_idle)(void *driver, bool *idle); /* the default stream */
    char *(*verify_current_device)(void *driver);
};

struct gpu {
    enum gpu_state state;
    char *problem; /* why it is not ready */
    char *name;
    char *uuid;
    char *pci_address;
    int visible_count;  /* -1 when there is no driver */
    int physical_count; /* -1 when NVML cannot tell */
    char *driver_version;
    char *runtime_version; /* of the libcudart that an application would find */
    const struct gpu_ops *ops;
    void *driver;
};

/* Picks a device by the node-local rank and makes its context current, as MPI wants before Init. */
void gpu_open(struct gpu *gpu);
