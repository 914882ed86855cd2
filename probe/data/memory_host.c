#include "data/memory.h"

#include "shared/base/heap.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Host memory is its own staging area, so there is nothing to allocate or copy. */
static char *allocate(void *context, void *staging, size_t bytes, void **memory)
{
    (void)context, (void)bytes;
    *memory = staging;
    return NULL;
}

static void release(void *context, void *memory)
{
    (void)context, (void)memory;
}

static char *copy(void *context, void *to, const void *from, size_t bytes)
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

/* The rest of the first line that holds `marker`, to free; NULL when there is none. */
static char *text_after(const char *path, const char *marker)
{
    FILE *file = fopen(path, "re");
    char *line = NULL;
    char *text = NULL;
    size_t capacity = 0;

    while (file && !text && getline(&line, &capacity, file) > 0) {
        const char *found = strstr(line, marker);
        if (found) {
            found += strlen(marker);
            text = heap_format("%.*s", (int)strcspn(found, "\n"), found);
        }
    }
    free(line);
    if (file)
        fclose(file);
    return text;
}

static size_t lower_to_number(size_t limit, const char *path, const char *marker, size_t scale)
{
    char *text = text_after(path, marker);
    char *end = text;
    size_t number = text ? strtoull(text, &end, 10) * scale : 0;
    if (end != text && number < limit)
        limit = number;
    free(text);
    return limit;
}

/* A limit on any ancestor of our control group binds us too. */
static size_t lower_to_cgroup(size_t limit, const char *marker, const char *root, const char *file)
{
    char *group = text_after("/proc/self/cgroup", marker);
    for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        char *path = heap_format("%s%s/%s", root, group, file);
        limit = lower_to_number(limit, path, "", 1);
        free(path);
    }
    free(group);
    return limit;
}

size_t host_memory_available(void)
{
    size_t available = lower_to_number(SIZE_MAX, "/proc/meminfo", "MemAvailable:", 1024);
    available = lower_to_cgroup(available, "0::", "/sys/fs/cgroup", "memory.max");
    return lower_to_cgroup(available, ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
}
