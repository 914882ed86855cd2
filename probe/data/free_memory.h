#pragma once

#include <stddef.h>

/*
 * What this host, and the job's control group, can still give without swapping or killing. `root`
 * stands before /proc and /sys, and is "" outside the tests.
 */
size_t free_memory_bytes(const char *root);
