#include "shared/datatypes/tree.h"

#include <stdlib.h>
#include <string.h>

const struct type_kind_info type_kinds[TYPE_KIND_COUNT] = {
    [TYPE_CHAR] = {.name = "char", .bytes = sizeof(char)},
    [TYPE_SHORT] = {.name = "short", .bytes = sizeof(short)},
    [TYPE_INT] = {.name = "int", .bytes = sizeof(int)},
    [TYPE_FLOAT] = {.name = "float", .bytes = sizeof(float)},
    [TYPE_DOUBLE] = {.name = "double", .bytes = sizeof(double)},
    [TYPE_SHORT_INT] = {.name = "short_int", .first = TYPE_SHORT},
    [TYPE_FLOAT_INT] = {.name = "float_int", .first = TYPE_FLOAT},
    [TYPE_DOUBLE_INT] = {.name = "double_int", .first = TYPE_DOUBLE},
    [TYPE_CONTIGUOUS] = {.name = "contiguous", .leading = 1, .labels = {"count"}},
    [TYPE_VECTOR] = {.name = "vector", .leading = 3, .labels = {"count", "length", "stride"}},
    [TYPE_HVECTOR] = {.name = "hvector", .leading = 3, .labels = {"count", "length", "stride"}},
    [TYPE_INDEXED] = {.name = "indexed", .in_group = 2, .labels = {"length", "at"}},
    [TYPE_HINDEXED] = {.name = "hindexed", .in_group = 2, .labels = {"length", "at"}},
    [TYPE_STRUCT] = {.name = "struct", .in_group = 2, .labels = {"length", "at"}},
    [TYPE_SUBARRAY] = {.name = "subarray",
                       .leading = 1,
                       .in_group = 3,
                       .labels = {"order", "size", "subsize", "start"}},
    [TYPE_RESIZED] = {.name = "resized", .leading = 2, .labels = {"lb", "extent"}},
    [TYPE_INDEXED_BLOCK] = {.name = "indexed_block",
                            .leading = 1,
                            .in_group = 1,
                            .labels = {"length", "at"}},
    [TYPE_HINDEXED_BLOCK] = {.name = "hindexed_block",
                             .leading = 1,
                             .in_group = 1,
                             .labels = {"length", "at"}},
    [TYPE_DUP] = {.name = "dup"},
};

bool type_kind_is_predefined(enum type_kind kind)
{
    return kind < TYPE_CONTIGUOUS;
}

bool type_kind_is_pair(enum type_kind kind)
{
    return type_kind_is_predefined(kind) && type_kinds[kind].bytes == 0;
}

int type_node_numbers(const struct type_node *node)
{
    return type_kinds[node->kind].leading + node->groups * type_kinds[node->kind].in_group;
}

int type_node_children(const struct type_node *node)
{
    return node->kind == TYPE_STRUCT ? node->groups : !type_kind_is_predefined(node->kind);
}

int type_node_number(const struct type_node *node, int group, int which)
{
    const struct type_kind_info *kind = &type_kinds[node->kind];
    return node->numbers[kind->leading + group * kind->in_group + which];
}

struct type_tree type_tree_of(struct type_node node)
{
    return (struct type_tree){.count = 1, .nodes = {node}};
}

struct type_tree type_tree_at(const struct type_tree *tree, int index)
{
    struct type_tree part = {0};
    for (int open = 1; open > 0; index++) {
        part.nodes[part.count++] = tree->nodes[index];
        open += type_node_children(&tree->nodes[index]) - 1;
    }
    return part;
}

struct type_tree type_tree_child(const struct type_tree *tree, int child)
{
    int index = 1;
    while (child-- > 0)
        index += type_tree_at(tree, index).count;
    return type_tree_at(tree, index);
}

bool type_tree_append(struct type_tree *tree, const struct type_tree *more)
{
    if (tree->count + more->count > TYPE_MOST_NODES)
        return false;
    memcpy(tree->nodes + tree->count, more->nodes, (size_t)more->count * sizeof *more->nodes);
    tree->count += more->count;
    return true;
}

void type_tree_print(const struct type_tree *tree, FILE *out)
{
    for (const struct type_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        fprintf(out, "%s%s", node > tree->nodes ? "." : "", type_kinds[node->kind].name);
        for (int i = 0; i < type_node_numbers(node); i++)
            fprintf(out, ",%d", node->numbers[i]);
    }
}

bool type_number_parse(const char *text, int *number)
{
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    if (!strchr("-0123456789", *text) || end == text || *end || value > TYPE_LARGEST_NUMBER ||
        value < -TYPE_LARGEST_NUMBER)
        return false;
    *number = (int)value;
    return true;
}

static bool parse_node(char *text, struct type_node *node)
{
    const char *name = strsep(&text, ",");
    int count = 0;

    *node = (struct type_node){0};
    while (strcmp(type_kinds[node->kind].name, name) != 0)
        if (++node->kind == TYPE_KIND_COUNT)
            return false;
    while (text)
        if (count == TYPE_MOST_NUMBERS ||
            !type_number_parse(strsep(&text, ","), &node->numbers[count++]))
            return false;

    const struct type_kind_info *kind = &type_kinds[node->kind];
    node->groups = kind->in_group ? (count - kind->leading) / kind->in_group : 0;
    return count == type_node_numbers(node) && node->groups <= TYPE_MOST_GROUPS &&
           (node->groups > 0 || kind->in_group == 0);
}

bool type_tree_parse(char *text, struct type_tree *tree)
{
    tree->count = 0;
    for (int open = 1; open > 0; tree->count++) {
        if (!text || tree->count == TYPE_MOST_NODES ||
            !parse_node(strsep(&text, "."), &tree->nodes[tree->count]))
            return false;
        open += type_node_children(&tree->nodes[tree->count]) - 1;
    }
    return !text;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree */
void type_tree_describe(const struct type_tree *tree, FILE *out)
{
    const struct type_node *node = tree->nodes;
    const struct type_kind_info *kind = &type_kinds[node->kind];

    fputs(kind->name, out);
    if (type_kind_is_predefined(node->kind))
        return;
    fputc('(', out);
    if (node->kind == TYPE_SUBARRAY)
        fputs(node->numbers[0] ? "Fortran order, " : "C order, ", out);
    else
        for (int i = 0; i < kind->leading; i++)
            fprintf(out, "%s %d, ", kind->labels[i], node->numbers[i]);
    for (int which = 0; which < kind->in_group; which++) {
        fprintf(out, "%s {", kind->labels[kind->leading + which]);
        for (int group = 0; group < node->groups; group++)
            fprintf(out, "%s%d", group ? ", " : "", type_node_number(node, group, which));
        fputs("}, ", out);
    }
    for (int i = 0; i < type_node_children(node); i++) {
        const struct type_tree child = type_tree_child(tree, i);
        fputs(i ? " and " : "of ", out);
        type_tree_describe(&child, out);
    }
    fputc(')', out);
}
