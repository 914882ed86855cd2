/* What `env --hook` tells the files in packaging/hooks/. On a miss, each prints nothing. */
#pragma once

#include "reuse/advice.h"

#define HOOK_NAMES "module, task or node"

struct hook {
    const char *name;
    enum caller caller;
    void (*print)(struct arena *arena, const struct advice *advice);
};

/* NULL for an unknown name. */
const struct hook *hook_find(const char *name);
