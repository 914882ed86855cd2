#include "shared/datatypes/program_values.h"

#include "shared/base/heap.h"
#include "shared/datatypes/transfer.h"

#include <stdlib.h>

enum {
    ELEMENTS_IN_A_LINE = 8
};

/* Each constructor's arguments: n for a number, g for how many groups, o for the array order,
 * t for the old types, and i or a for a list of int or of MPI_Aint. */
static const struct {
    const char *name;
    const char *arguments;
} spellings[TYPE_KIND_COUNT] = {
    [TYPE_CHAR] = {.name = "MPI_CHAR"},
    [TYPE_SHORT] = {.name = "MPI_SHORT"},
    [TYPE_INT] = {.name = "MPI_INT"},
    [TYPE_FLOAT] = {.name = "MPI_FLOAT"},
    [TYPE_DOUBLE] = {.name = "MPI_DOUBLE"},
    [TYPE_SHORT_INT] = {.name = "MPI_SHORT_INT"},
    [TYPE_FLOAT_INT] = {.name = "MPI_FLOAT_INT"},
    [TYPE_DOUBLE_INT] = {.name = "MPI_DOUBLE_INT"},
    [TYPE_CONTIGUOUS] = {"MPI_Type_contiguous", "nt"},
    [TYPE_VECTOR] = {"MPI_Type_vector", "nnnt"},
    [TYPE_HVECTOR] = {"MPI_Type_create_hvector", "nnnt"},
    [TYPE_INDEXED] = {"MPI_Type_indexed", "giit"},
    [TYPE_HINDEXED] = {"MPI_Type_create_hindexed", "giat"},
    [TYPE_STRUCT] = {"MPI_Type_create_struct", "giat"},
    [TYPE_SUBARRAY] = {"MPI_Type_create_subarray", "giiiot"},
    [TYPE_RESIZED] = {"MPI_Type_create_resized", "tnn"},
    [TYPE_INDEXED_BLOCK] = {"MPI_Type_create_indexed_block", "gnit"},
    [TYPE_HINDEXED_BLOCK] = {"MPI_Type_create_hindexed_block", "gnat"},
    [TYPE_DUP] = {"MPI_Type_dup", "t"},
};

static void print_arguments(const struct type_node *node, const char *olds, FILE *out)
{
    int number = 0;
    int list = 0;

    for (const char *letter = spellings[node->kind].arguments; *letter; letter++) {
        if (*letter == 'n' || *letter == 'g') {
            fprintf(out, "%d, ", *letter == 'g' ? node->groups : node->numbers[number++]);
        } else if (*letter == 'o') {
            fputs(node->numbers[0] ? "MPI_ORDER_FORTRAN, " : "MPI_ORDER_C, ", out);
        } else if (*letter == 't') {
            fprintf(out, node->kind == TYPE_STRUCT ? "(MPI_Datatype[]){%s}, " : "%s, ", olds);
        } else {
            fputs(*letter == 'i' ? "(int[]){" : "(MPI_Aint[]){", out);
            for (int group = 0; group < node->groups; group++)
                fprintf(out, "%s%d", group ? ", " : "", type_node_number(node, group, list));
            fputs("}, ", out);
            list++;
        }
    }
}

/* Prints the calls that build the tree, and returns its name in the program, to free. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree */
static char *print_calls(const struct type_tree *tree, int *made, FILE *out)
{
    const struct type_node *node = tree->nodes;
    const int children = type_node_children(node);
    char *olds[TYPE_MOST_GROUPS] = {0};
    struct text_builder list;

    if (tree->count == 1)
        return heap_format("%s", spellings[node->kind].name);
    text_builder_open(&list);
    for (int i = 0; i < children; i++) {
        const struct type_tree child = type_tree_child(tree, i);
        olds[i] = print_calls(&child, made, out);
        fprintf(list.out, "%s%s", i ? ", " : "", olds[i]);
    }
    char *all_olds = text_builder_take(&list);
    char *name = heap_format("t%d", ++*made);
    fprintf(out, "    MPI_Datatype %s;\n    OK(%s(", name, spellings[node->kind].name);
    print_arguments(node, all_olds, out);
    fprintf(out, "&%s));\n", name);
    for (int i = 0; i < children; i++) {
        if (type_tree_child(tree, i).count > 1)
            fprintf(out, "    MPI_Type_free(&%s);\n", olds[i]);
        free(olds[i]);
    }
    free(all_olds);
    return name;
}

static char *function_body(const struct type_tree *tree)
{
    struct text_builder body;
    int made = 0;

    text_builder_open(&body);
    char *name = print_calls(tree, &made, body.out);
    if (made > 0)
        fprintf(body.out, "    OK(MPI_Type_commit(&%s));\n", name);
    fprintf(body.out, "    return %s;", name);
    free(name);
    return text_builder_take(&body);
}

static char *table_of(const struct type_map *map)
{
    struct text_builder table;

    text_builder_open(&table);
    for (long i = 0; i < map->count; i++) {
        if (i > 0)
            fputs(i % ELEMENTS_IN_A_LINE ? ", " : ",\n    ", table.out);
        fprintf(table.out, "{%d, %d}", map->elements[i].offset,
                type_kinds[map->elements[i].kind].bytes);
    }
    return text_builder_take(&table);
}

/* Frees `text`. */
static void set(const struct program_values *values, const char *role, const char *what, char *text)
{
    char *name = heap_format("%s_%s", role, what);
    values->set(values->context, name, text);
    free(name);
    free(text);
}

static void set_side(const struct program_values *values, const char *role,
                     const struct type_tree *tree, const struct transfer_side *side)
{
    const struct type_map *map = &side->map;

    set(values, role, "type", function_body(tree));
    set(values, role, "map", table_of(map));
    set(values, role, "facts",
        heap_format("%ld, %ld, %ld, %ld, %ld", map->bytes, map->bounds.low, type_map_extent(map),
                    map->true_bounds.low, map->true_bounds.high - map->true_bounds.low));
    set(values, role, "extent", heap_format("%ld", type_map_extent(map)));
    set(values, role, "count", heap_format("%ld", side->count));
    set(values, role, "origin", heap_format("%ld", side->origin));
    set(values, role, "bytes", heap_format("%ld", side->buffer_bytes));
    set(values, role, "blocks", heap_format("%d", side->blocks));
}

bool type_case_fill_program(const char *name, struct program_values *values)
{
    struct type_case type_case;
    struct transfer transfer = {0};
    const bool sound = type_case_parse(name, &type_case) && transfer_plan(&type_case, &transfer);

    if (sound) {
        const struct transfer_side *send = &transfer.sides[SIDE_SEND];
        values->set(values->context, type_calls[type_case.call].name, NULL);
        set_side(values, "send", &type_case.types[SIDE_SEND], send);
        set_side(values, "receive", &type_case.types[SIDE_RECEIVE], &transfer.sides[SIDE_RECEIVE]);
        values->unit_bytes = (size_t)send->map.bytes;
        values->message_bytes = (size_t)(send->count * send->map.bytes);
    }
    transfer_free(&transfer);
    return sound;
}
