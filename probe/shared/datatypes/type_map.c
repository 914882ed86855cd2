#include "shared/datatypes/type_map.h"

#include <stdlib.h>

struct builder {
    struct type_map map;
    long room;
    bool failed;
    bool unsettled; /* the data is where the map says, but the bounds are open to dispute */
    bool padded_early;
};

long type_map_extent(const struct type_map *map)
{
    return map->bounds.high - map->bounds.low;
}

static void widen(struct bounds *bounds, struct bounds more, long shift, bool first)
{
    if (first || more.low + shift < bounds->low)
        bounds->low = more.low + shift;
    if (first || more.high + shift > bounds->high)
        bounds->high = more.high + shift;
}

static bool make_room(struct builder *builder, long count)
{
    if (count > TYPE_MOST_ELEMENTS)
        return false;
    if (count > builder->room) {
        builder->room = 2 * count;
        builder->map.elements =
            reallocarray(builder->map.elements, (size_t)builder->room, sizeof(struct type_element));
        if (!builder->map.elements)
            abort();
    }
    return true;
}

/* Every constructor comes down to this: one more copy of an old type, `shift` bytes along. */
static void add_copy(struct builder *builder, const struct type_map *old, long shift)
{
    struct type_map *map = &builder->map;
    const bool first = map->count == 0;

    builder->failed = builder->failed || labs(shift) > TYPE_LARGEST_NUMBER ||
                      shift % old->alignment != 0 || !make_room(builder, map->count + old->count);
    if (builder->failed)
        return;
    /* The standard lets only the marked members count, and not every MPI follows it. */
    builder->unsettled |= !first && map->marked != old->marked;
    /* Open MPI pads after each member, and keeps that padding when a later one lowers the bound. */
    builder->padded_early |= (!first && !map->marked && old->bounds.low + shift < map->bounds.low &&
                              type_map_extent(map) % map->alignment != 0);
    map->marked = old->marked;
    widen(&map->bounds, old->bounds, shift, first);
    widen(&map->true_bounds, old->true_bounds, shift, first);
    if (old->alignment > map->alignment)
        map->alignment = old->alignment;
    map->bytes += old->bytes;
    for (long i = 0; i < old->count; i++) {
        map->elements[map->count] = old->elements[i];
        map->elements[map->count++].offset += (int)shift;
    }
}

static void add_block(struct builder *builder, const struct type_map *old, long length, long shift)
{
    builder->failed |= length < 0;
    for (long i = 0; i < length && !builder->failed; i++)
        add_copy(builder, old, shift + i * type_map_extent(old));
}

static void set_bounds(struct builder *builder, long low, long extent)
{
    builder->failed |= extent < 0 || extent > TYPE_LARGEST_NUMBER;
    builder->map.bounds = (struct bounds){.low = low, .high = low + extent};
    builder->map.marked = true;
}

static void add_subarray(struct builder *builder, const struct type_node *node,
                         const struct type_map *old)
{
    const bool fortran = node->numbers[0];
    long strides[TYPE_MOST_GROUPS];
    long subsizes[TYPE_MOST_GROUPS];
    long extent = type_map_extent(old);
    long start = 0;
    long copies = 1;

    /* From the axis that varies fastest. */
    for (int i = 0; i < node->groups; i++) {
        const int axis = fortran ? i : node->groups - 1 - i;
        const long size = type_node_number(node, axis, 0);
        const long first = type_node_number(node, axis, 2);
        strides[i] = extent;
        subsizes[i] = type_node_number(node, axis, 1);
        start += first * extent;
        copies *= subsizes[i];
        extent *= size;
        builder->failed |= subsizes[i] < 1 || first < 0 || first + subsizes[i] > size ||
                           extent > TYPE_LARGEST_NUMBER || copies > TYPE_MOST_ELEMENTS;
        if (builder->failed)
            return;
    }
    for (long copy = 0; copy < copies; copy++) {
        long shift = start;
        for (long i = 0, rest = copy; i < node->groups; rest /= subsizes[i++])
            shift += rest % subsizes[i] * strides[i];
        add_copy(builder, old, shift);
    }
    /* The standard does not say that a subarray erases the old type's marks. */
    builder->unsettled |=
        old->marked && (builder->map.bounds.low < 0 || builder->map.bounds.high > extent);
    set_bounds(builder, 0, extent);
}

static void add_child(struct builder *builder, const struct type_node *node, int child,
                      const struct type_map *old)
{
    const int *numbers = node->numbers;
    const bool in_extents =
        node->kind == TYPE_VECTOR || node->kind == TYPE_INDEXED || node->kind == TYPE_INDEXED_BLOCK;
    const long unit = in_extents ? type_map_extent(old) : 1;

    switch (node->kind) {
    case TYPE_CONTIGUOUS:
        add_block(builder, old, numbers[0], 0);
        break;
    case TYPE_VECTOR:
    case TYPE_HVECTOR:
        /* Open MPI takes a stride of -1 byte for none given. */
        builder->map.known_defect |= numbers[2] * unit == -1;
        for (long i = 0; i < numbers[0] && numbers[1] > 0 && !builder->failed; i++)
            add_block(builder, old, numbers[1], i * numbers[2] * unit);
        break;
    case TYPE_SUBARRAY:
        add_subarray(builder, node, old);
        break;
    case TYPE_RESIZED:
        add_copy(builder, old, 0);
        set_bounds(builder, numbers[0], numbers[1]);
        break;
    case TYPE_DUP:
        add_copy(builder, old, 0);
        break;
    case TYPE_INDEXED_BLOCK:
    case TYPE_HINDEXED_BLOCK:
        for (int i = 0; i < node->groups; i++)
            add_block(builder, old, numbers[0], type_node_number(node, i, 0) * unit);
        break;
    default:
        for (int i = 0; i < node->groups; i++)
            if (node->kind != TYPE_STRUCT || i == child)
                add_block(builder, old, type_node_number(node, i, 0),
                          type_node_number(node, i, 1) * unit);
    }
}

static void add_basic(struct builder *builder, struct type_element element, long shift)
{
    const int bytes = type_kinds[element.kind].bytes;
    add_copy(builder,
             &(struct type_map){.elements = &element,
                                .count = 1,
                                .bytes = bytes,
                                .bounds.high = bytes,
                                .true_bounds.high = bytes,
                                .alignment = bytes},
             shift);
}

/* As the C struct of its two members: each takes as much room as the larger. */
static void add_pair(struct builder *builder, enum type_kind first)
{
    const int room = type_kinds[first > TYPE_INT ? first : TYPE_INT].bytes;
    add_basic(builder, (struct type_element){.kind = first, .in_pair = true}, 0);
    add_basic(builder, (struct type_element){.kind = TYPE_INT, .in_pair = true}, room);
    builder->map.bounds.high = 2L * room;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree */
static struct builder build(const struct type_tree *tree)
{
    const struct type_node *node = tree->nodes;
    struct builder builder = {.map.alignment = 1};

    if (type_kind_is_pair(node->kind))
        add_pair(&builder, type_kinds[node->kind].first);
    else if (type_kind_is_predefined(node->kind))
        add_basic(&builder, (struct type_element){.kind = node->kind}, 0);
    for (int i = 0; i < type_node_children(node) && !builder.failed; i++) {
        const struct type_tree child = type_tree_child(tree, i);
        struct builder old = build(&child);
        builder.failed = old.failed || (old.unsettled && node->kind != TYPE_RESIZED);
        builder.map.known_defect |=
            old.map.known_defect || (old.padded_early && node->kind != TYPE_RESIZED);
        if (!builder.failed)
            add_child(&builder, node, i, &old.map);
        type_map_free(&old.map);
    }
    const long extent = type_map_extent(&builder.map);
    builder.failed |= builder.map.count == 0 || extent > TYPE_LARGEST_NUMBER;
    /* How much padding follows the last member is up to the MPI and its compiler. */
    builder.unsettled |= extent % builder.map.alignment != 0;
    return builder;
}

bool type_map_make(const struct type_tree *tree, struct type_map *map)
{
    const struct builder builder = build(tree);
    *map = builder.map;
    map->known_defect |= builder.padded_early;
    return !builder.failed && !builder.unsettled;
}

void type_map_free(struct type_map *map)
{
    free(map->elements);
    map->elements = NULL;
}
