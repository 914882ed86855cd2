/* A datatype as the calls that build it, with no MPI involved. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Each constructor with its numbers. Strides and displacements are bytes where MPI has them so. */
enum type_kind {
    TYPE_CHAR,
    TYPE_SHORT,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_SHORT_INT, /* the pairs of MPI_MINLOC: with a hole in the middle, none, and at the end */
    TYPE_FLOAT_INT,
    TYPE_DOUBLE_INT,
    TYPE_CONTIGUOUS, /* count */
    TYPE_VECTOR,     /* count, length, stride */
    TYPE_HVECTOR,
    TYPE_INDEXED, /* for each block: length, displacement */
    TYPE_HINDEXED,
    TYPE_STRUCT,        /* likewise, and a child for each block */
    TYPE_SUBARRAY,      /* 1 for Fortran's order, then for each axis: size, subsize, start */
    TYPE_RESIZED,       /* lower bound, extent */
    TYPE_INDEXED_BLOCK, /* length, then for each block: displacement */
    TYPE_HINDEXED_BLOCK,
    TYPE_DUP,
    TYPE_KIND_COUNT,
};

enum {
    TYPE_MOST_GROUPS = 3, /* blocks or axes */
    TYPE_MOST_NUMBERS = 1 + 3 * TYPE_MOST_GROUPS,
    TYPE_MOST_NODES = 16,
    TYPE_LARGEST_NUMBER = 1 << 22,
};

struct type_kind_info {
    const char *name;
    int bytes;            /* 0 unless it is a basic type */
    enum type_kind first; /* what comes before the int, in a pair */
    int leading;          /* how many numbers come before the groups */
    int in_group;
    const char *labels[4]; /* of the leading numbers, then of those in a group */
};

extern const struct type_kind_info type_kinds[TYPE_KIND_COUNT];

struct type_node {
    enum type_kind kind;
    int groups;
    int numbers[TYPE_MOST_NUMBERS];
};

/* Each node is followed by its children. */
struct type_tree {
    int count;
    struct type_node nodes[TYPE_MOST_NODES];
};

bool type_kind_is_predefined(enum type_kind kind);
bool type_kind_is_pair(enum type_kind kind);

int type_node_numbers(const struct type_node *node);
int type_node_children(const struct type_node *node);

/* Number `which` of one block or axis. */
int type_node_number(const struct type_node *node, int group, int which);

struct type_tree type_tree_of(struct type_node node);
struct type_tree type_tree_at(const struct type_tree *tree, int index);
struct type_tree type_tree_child(const struct type_tree *tree, int child);

/* False, with nothing added, when there is no room. */
bool type_tree_append(struct type_tree *tree, const struct type_tree *more);

/* The short form, which needs no quoting: "vector,2,1,-3.int". Parsing cuts `text` into pieces. */
void type_tree_print(const struct type_tree *tree, FILE *out);
bool type_tree_parse(char *text, struct type_tree *tree);
bool type_number_parse(const char *text, int *number);

/* For people: "vector(count 2, length 1, stride -3, of int)". */
void type_tree_describe(const struct type_tree *tree, FILE *out);
