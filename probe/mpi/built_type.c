#include "mpi/built_type.h"

#include "shared/base/heap.h"

static MPI_Datatype predefined_type(enum type_kind kind)
{
    const MPI_Datatype types[] = {[TYPE_CHAR] = MPI_CHAR,
                                  [TYPE_SHORT] = MPI_SHORT,
                                  [TYPE_INT] = MPI_INT,
                                  [TYPE_FLOAT] = MPI_FLOAT,
                                  [TYPE_DOUBLE] = MPI_DOUBLE,
                                  [TYPE_SHORT_INT] = MPI_SHORT_INT,
                                  [TYPE_FLOAT_INT] = MPI_FLOAT_INT,
                                  [TYPE_DOUBLE_INT] = MPI_DOUBLE_INT};
    return types[kind];
}

static int construct(const struct type_node *node, MPI_Datatype *olds, MPI_Datatype *type)
{
    const int *numbers = node->numbers;
    int lists[3][TYPE_MOST_GROUPS] = {0};
    MPI_Aint bytes[TYPE_MOST_GROUPS] = {0};

    for (int group = 0; group < node->groups; group++) {
        for (int which = 0; which < type_kinds[node->kind].in_group; which++)
            lists[which][group] = type_node_number(node, group, which);
        bytes[group] = lists[type_kinds[node->kind].in_group - 1][group];
    }
    switch (node->kind) {
    case TYPE_CONTIGUOUS:
        return MPI_Type_contiguous(numbers[0], olds[0], type);
    case TYPE_VECTOR:
        return MPI_Type_vector(numbers[0], numbers[1], numbers[2], olds[0], type);
    case TYPE_HVECTOR:
        return MPI_Type_create_hvector(numbers[0], numbers[1], numbers[2], olds[0], type);
    case TYPE_INDEXED:
        return MPI_Type_indexed(node->groups, lists[0], lists[1], olds[0], type);
    case TYPE_HINDEXED:
        return MPI_Type_create_hindexed(node->groups, lists[0], bytes, olds[0], type);
    case TYPE_STRUCT:
        return MPI_Type_create_struct(node->groups, lists[0], bytes, olds, type);
    case TYPE_SUBARRAY:
        return MPI_Type_create_subarray(node->groups, lists[0], lists[1], lists[2],
                                        numbers[0] ? MPI_ORDER_FORTRAN : MPI_ORDER_C, olds[0],
                                        type);
    case TYPE_RESIZED:
        return MPI_Type_create_resized(olds[0], numbers[0], numbers[1], type);
    case TYPE_INDEXED_BLOCK:
        return MPI_Type_create_indexed_block(node->groups, numbers[0], lists[0], olds[0], type);
    case TYPE_HINDEXED_BLOCK:
        return MPI_Type_create_hindexed_block(node->groups, numbers[0], bytes, olds[0], type);
    case TYPE_DUP:
        return MPI_Type_dup(olds[0], type);
    default:
        *type = predefined_type(node->kind);
        return MPI_SUCCESS;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree */
static MPI_Datatype build(struct step *step, const struct type_tree *tree)
{
    const int child_count = type_node_children(tree->nodes);
    struct type_tree children[TYPE_MOST_GROUPS];
    MPI_Datatype olds[TYPE_MOST_GROUPS] = {0};
    MPI_Datatype type = MPI_DATATYPE_NULL;

    for (int i = 0; i < child_count; i++) {
        children[i] = type_tree_child(tree, i);
        olds[i] = build(step, &children[i]);
    }
    step_note_mpi(step, type_kinds[tree->nodes[0].kind].name, construct(tree->nodes, olds, &type));
    for (int i = 0; i < child_count; i++)
        built_type_free(&children[i], &olds[i]);
    return type;
}

static void compare_bounds(struct step *step, const char *role, const char *call, MPI_Aint low,
                           MPI_Aint extent, struct bounds expected)
{
    if (low != expected.low || low + extent != expected.high)
        step_note(step, SYMPTOM_WRONG_DATA,
                  heap_format("%s gives the %s type lb %ld and extent %ld, not %ld and %ld", call,
                              role, (long)low, (long)extent, expected.low,
                              expected.high - expected.low));
}

MPI_Datatype built_type_make(struct step *step, const struct type_tree *tree,
                             const struct type_map *map, const char *role)
{
    MPI_Datatype type = build(step, tree);
    MPI_Aint low = 0;
    MPI_Aint extent = 0;
    int bytes = 0;

    if (type == MPI_DATATYPE_NULL)
        return type;
    if (tree->count > 1)
        step_note_mpi(step, "MPI_Type_commit", MPI_Type_commit(&type));
    step_note_mpi(step, "MPI_Type_size", MPI_Type_size(type, &bytes));
    if (bytes != map->bytes)
        step_note(step, SYMPTOM_WRONG_DATA,
                  heap_format("MPI_Type_size gives the %s type %d bytes, not %ld", role, bytes,
                              map->bytes));
    step_note_mpi(step, "MPI_Type_get_extent", MPI_Type_get_extent(type, &low, &extent));
    compare_bounds(step, role, "MPI_Type_get_extent", low, extent, map->bounds);
    step_note_mpi(step, "MPI_Type_get_true_extent", MPI_Type_get_true_extent(type, &low, &extent));
    compare_bounds(step, role, "MPI_Type_get_true_extent", low, extent, map->true_bounds);
    return type;
}

void built_type_free(const struct type_tree *tree, MPI_Datatype *type)
{
    if (tree->count > 1 && *type != MPI_DATATYPE_NULL)
        MPI_Type_free(type);
}
