#pragma once

#include <stddef.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* The argument as a string, after its macros are expanded. */
#define STRINGIFY(macro) STRINGIFY_AS_WRITTEN(macro)
#define STRINGIFY_AS_WRITTEN(word) #word

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
