/*
 * One item of the probe's plan, and its form on the command line: ID[:VARIANT[:SIZES[:REPEAT]]].
 * The form needs no quoting, because some launchers pass arguments through a remote shell.
 */
#pragma once

#include "shared/cases/check.h"

#include <stdio.h>

#define PLAN_MOST_SIZES 64

struct plan_item {
    const struct check *check;
    const char *variant;           /* NULL: every variant of the level */
    size_t sizes[PLAN_MOST_SIZES]; /* in bytes; none: the variant's own ladder */
    size_t size_count;
    unsigned repeat; /* how often each size runs; 0 is once */
};

void plan_item_print(const struct plan_item *item, FILE *out);

/* Cuts `text` into pieces and keeps pointers into it. */
bool plan_item_parse(struct check_list checks, char *text, struct plan_item *item);

/* The sizes that `item` asks of this variant, in whole units. Returns how many there are. */
size_t plan_item_sizes(const struct plan_item *item, const struct variant *variant,
                       enum level level, size_t sizes[PLAN_MOST_SIZES]);
