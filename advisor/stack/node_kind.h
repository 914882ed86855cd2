#pragma once

#include "base/arena.h"

/* Equal on nodes with the same processors, kernel, subnets, adapters, GPUs and GPU driver. */
const char *node_kind(struct arena *arena);
