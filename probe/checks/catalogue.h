/* All checks, in the order in which they run. catalogue.def lists them. */
#pragma once

#include "shared/cases/check.h"

struct check_list catalogue(void);

/* NULL for an id that this version does not know, and for NULL. */
const struct check *catalogue_find(const char *id);

/* The check that must have passed before this one runs, or NULL. */
const struct check *catalogue_prerequisite(const struct check *check);

/* The checks that the advisor adds to a plan by itself. */
const struct check *catalogue_launch(void);
const struct check *catalogue_finalize(void);
const struct check *catalogue_pairs(void);
const struct check *catalogue_speed(void);

/* Stands for all cells of the GPU capability table in lists of checks. */
extern const struct check check_gpu_table;
