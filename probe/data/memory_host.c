#include "data/memory.h"

/* Host memory is its own staging area, so there is nothing to allocate or copy. */
static owned_error allocate(void *context, void *staging, size_t bytes, void **memory)
{
    (void)context, (void)bytes;
    *memory = staging;
    return NULL;
}

static void release(void *context, void *memory)
{
    (void)context, (void)memory;
}

static owned_error copy(void *context, void *to, const void *from, size_t bytes)
{
    (void)context, (void)to, (void)from, (void)bytes;
    return NULL;
}

const struct memory_ops host_memory_ops = {
    .allocate = allocate,
    .release = release,
    .upload = copy,
    .download = copy,
};
