/* The oracle: a datatype's type map, worked out from the standard's definitions alone. */
#pragma once

#include "shared/datatypes/tree.h"

enum {
    TYPE_MOST_ELEMENTS = 1 << 15
};

struct type_element {
    int offset;
    enum type_kind kind;
    bool in_pair; /* MPICH matches a pair only with a pair, and not with its members */
};

/* Bytes from `low` up to, but not including, `high`. */
struct bounds {
    long low;
    long high;
};

struct type_map {
    struct type_element *elements; /* in the order in which they travel */
    long count;
    long bytes;
    struct bounds bounds;      /* lb and ub */
    struct bounds true_bounds; /* of the data */
    int alignment;
    bool marked;       /* its bounds come from a resized type or a subarray */
    bool known_defect; /* it is sound, and a stock MPI is known to get it wrong */
};

/*
 * False for a type that is erroneous, empty, misaligned or too large, and for one whose extent an
 * MPI may choose, unless it is resized at once. The map is for the caller to free, even then.
 */
bool type_map_make(const struct type_tree *tree, struct type_map *map);
void type_map_free(struct type_map *map);

long type_map_extent(const struct type_map *map);
