#include "data/free_memory.h"

#include "shared/base/heap.h"
#include "shared/base/units.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The names are those of the kernel's cgroup-v2.rst and cgroup-v1/memory.rst. */
static const struct cgroup_version {
    const char *controller; /* as /proc/self/cgroup has it, before the group's path */
    const char *mount;
    const char *limit;
    const char *usage;
    const char *page_cache[2]; /* in memory.stat; the kernel takes it back before it kills */
} versions[] = {
    {"0::",
     "/sys/fs/cgroup",
     "memory.max",
     "memory.current",
     {"\nactive_file ", "\ninactive_file "}},
    {":memory:",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"\ntotal_active_file ", "\ntotal_inactive_file "}},
};

/* The rest of the line behind the first `marker` in a file, to free; NULL when there is none. */
static char *text_after(const char *folder, const char *name, const char *marker)
{
    char *path = heap_format("%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    char *all = NULL;
    size_t capacity = 0;
    const char *found =
        file && getdelim(&all, &capacity, '\0', file) > 0 ? strstr(all, marker) : NULL;
    const char *rest = found ? found + strlen(marker) : NULL;
    char *text = rest ? heap_format("%.*s", (int)strcspn(rest, "\n"), rest) : NULL;

    if (file)
        fclose(file);
    free(all);
    free(path);
    return text;
}

static size_t number_after(const char *folder, const char *name, const char *marker,
                           size_t otherwise)
{
    char *text = text_after(folder, name, marker);
    char *end = text;
    const size_t number = text ? strtoull(text, &end, 10) : 0;
    const size_t result = end != text ? number : otherwise;

    free(text);
    return result;
}

static size_t left_after(size_t bytes, size_t taken)
{
    return bytes > taken ? bytes - taken : 0;
}

static size_t free_in_group(const struct cgroup_version *version, const char *folder)
{
    size_t used = number_after(folder, version->usage, "", 0);
    for (size_t i = 0; i < COUNT_OF(version->page_cache); i++)
        used = left_after(used, number_after(folder, "memory.stat", version->page_cache[i], 0));
    return left_after(number_after(folder, version->limit, "", SIZE_MAX), used);
}

size_t free_memory_bytes(const char *root)
{
    size_t least = KIB * number_after(root, "proc/meminfo", "MemAvailable:", SIZE_MAX / KIB);

    for (const struct cgroup_version *version = versions; version < versions + COUNT_OF(versions);
         version++) {
        char *group = text_after(root, "proc/self/cgroup", version->controller);
        /* A limit on any ancestor of our control group binds us too. */
        for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
            *end = '\0';
            char *folder = heap_format("%s%s%s", root, version->mount, group);
            const size_t bytes = free_in_group(version, folder);
            least = bytes < least ? bytes : least;
            free(folder);
        }
        free(group);
    }
    return least;
}
