#include "bug_report/datatypes.h"

#include "base/text.h"
#include "shared/datatypes/transfer.h"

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

/* Prints the calls that build the tree, and returns its name in the program. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree */
static const char *print_calls(struct arena *arena, const struct type_tree *tree, int *made,
                               FILE *out)
{
    const struct type_node *node = tree->nodes;
    string_list olds = {0};

    if (tree->count == 1)
        return spellings[node->kind].name;
    for (int i = 0; i < type_node_children(node); i++) {
        const struct type_tree child = type_tree_child(tree, i);
        const char *old = print_calls(arena, &child, made, out);
        LIST_ADD(arena, olds, old);
    }
    const char *name = arena_format(arena, "t%d", ++*made);
    fprintf(out, "    MPI_Datatype %s;\n    OK(%s(", name, spellings[node->kind].name);
    print_arguments(node, text_join(arena, olds, ", "), out);
    fprintf(out, "&%s));\n", name);
    LIST_EACH (old, olds)
        if (!text_starts_with(*old, "MPI_"))
            fprintf(out, "    MPI_Type_free(&%s);\n", *old);
    return name;
}

static const char *function_body(struct arena *arena, const struct type_tree *tree)
{
    struct text_builder builder;
    int made = 0;

    text_builder_open(&builder);
    const char *name = print_calls(arena, tree, &made, builder.out);
    if (made > 0)
        fprintf(builder.out, "    OK(MPI_Type_commit(&%s));\n", name);
    fprintf(builder.out, "    return %s;", name);
    return text_builder_close(arena, &builder);
}

static const char *table_of(struct arena *arena, const struct type_map *map)
{
    struct text_builder builder;
    text_builder_open(&builder);
    for (long i = 0; i < map->count; i++) {
        if (i > 0)
            fputs(i % ELEMENTS_IN_A_LINE ? ", " : ",\n    ", builder.out);
        fprintf(builder.out, "{%d, %d}", map->elements[i].offset,
                type_kinds[map->elements[i].kind].bytes);
    }
    return text_builder_close(arena, &builder);
}

static void describe_side(struct template_fill *fill, const char *role,
                          const struct type_tree *tree, const struct transfer_side *side)
{
    struct arena *arena = fill->arena;
    const struct type_map *map = &side->map;

    template_set(fill, arena_format(arena, "%s_type", role), function_body(arena, tree));
    template_set(fill, arena_format(arena, "%s_map", role), table_of(arena, map));
    template_set(fill, arena_format(arena, "%s_facts", role),
                 arena_format(arena, "%ld, %ld, %ld, %ld, %ld", map->bytes, map->bounds.low,
                              type_map_extent(map), map->true_bounds.low,
                              map->true_bounds.high - map->true_bounds.low));
    template_set_number(fill, arena_format(arena, "%s_extent", role), (size_t)type_map_extent(map));
    template_set_number(fill, arena_format(arena, "%s_count", role), (size_t)side->count);
    template_set_number(fill, arena_format(arena, "%s_origin", role), (size_t)side->origin);
    template_set_number(fill, arena_format(arena, "%s_bytes", role), (size_t)side->buffer_bytes);
}

bool datatypes_describe(struct template_fill *fill, const char *variant, size_t *type_bytes,
                        size_t *message_bytes)
{
    struct type_case type_case;
    struct transfer transfer = {0};
    const bool sound = type_case_parse(variant, &type_case) && transfer_plan(&type_case, &transfer);

    if (sound) {
        const struct transfer_side *send = &transfer.sides[SIDE_SEND];
        template_assume(fill, type_calls[type_case.call].name, true);
        template_set_number(fill, "blocks", (size_t)transfer.sides[SIDE_RECEIVE].blocks);
        describe_side(fill, "send", &type_case.types[SIDE_SEND], send);
        describe_side(fill, "receive", &type_case.types[SIDE_RECEIVE],
                      &transfer.sides[SIDE_RECEIVE]);
        *type_bytes = (size_t)send->map.bytes;
        *message_bytes = (size_t)(send->count * send->map.bytes);
    }
    transfer_free(&transfer);
    return sound;
}
