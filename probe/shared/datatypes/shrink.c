#include "shared/datatypes/shrink.h"

#include "shared/base/units.h"
#include "shared/datatypes/transfer.h"

#include <stdlib.h>
#include <string.h>

/* What makes a case large, the weightiest first. Each change lessens it, so shrinking ends. */
enum burden {
    BURDEN_NODES,
    BURDEN_GROUPS,
    BURDEN_BASIC_TYPES,
    BURDEN_CALL,
    BURDEN_NUMBERS,
    BURDEN_COUNT,
    BURDENS,
};

enum {
    COUNT_FRACTIONS = 32
};

struct candidate {
    struct type_case type_case;
    long burdens[BURDENS];
    char name[VARIANT_NAME_BYTES];
};

struct search {
    struct candidate failing;
    long message_bytes;
    enum type_side side; /* the one that is being changed */
    struct candidate *candidates;
    size_t count;
    size_t room;
};

static bool weigh(const struct type_case *type_case, struct candidate *candidate)
{
    long *burdens = candidate->burdens;

    *candidate = (struct candidate){
        .type_case = *type_case,
        .burdens = {[BURDEN_CALL] = type_case->call, [BURDEN_COUNT] = type_case->count}};
    for (int side = 0; side < SIDE_COUNT; side++) {
        for (int i = 0; i < type_case->types[side].count; i++) {
            const struct type_node *node = &type_case->types[side].nodes[i];
            burdens[BURDEN_NODES]++;
            burdens[BURDEN_GROUPS] += node->groups;
            burdens[BURDEN_BASIC_TYPES] += type_kind_is_predefined(node->kind) ? node->kind : 0;
            for (int k = 0; k < type_node_numbers(node); k++)
                burdens[BURDEN_NUMBERS] += 2 * labs(node->numbers[k]) + (node->numbers[k] < 0);
        }
    }
    return type_case_name(type_case, candidate->name);
}

static int compare_burdens(const struct candidate *a, const struct candidate *b)
{
    for (int i = 0; i < BURDENS; i++)
        if (a->burdens[i] != b->burdens[i])
            return a->burdens[i] < b->burdens[i] ? -1 : 1;
    return 0;
}

/* A total order, as all ranks must try the same cases. */
static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    const int order = compare_burdens(a, b);
    return order ? order : strcmp(a->name, b->name);
}

static void add(struct search *search, const struct type_case *type_case)
{
    if (search->count == search->room) {
        search->room = 2 * search->room + 64;
        search->candidates = reallocarray(search->candidates, search->room, sizeof search->failing);
        if (!search->candidates)
            abort();
    }
    struct candidate *next = &search->candidates[search->count];
    search->count += weigh(type_case, next) && compare_burdens(next, &search->failing) < 0;
}

static long send_type_bytes(const struct type_case *type_case)
{
    struct type_map map;
    const bool sound = type_map_make(&type_case->types[SIDE_SEND], &map);
    type_map_free(&map);
    return sound ? map.bytes : 0;
}

/* Some faults need no count, some need this one, and some need a message of this size. */
static void offer(struct search *search, struct type_case type_case)
{
    const long bytes = send_type_bytes(&type_case);
    if (bytes == 0)
        return;
    add(search, &type_case);
    type_case.count = 1;
    add(search, &type_case);
    const long count = (search->message_bytes + bytes - 1) / bytes;
    type_case.count = count < TYPE_LARGEST_NUMBER ? (int)count : TYPE_LARGEST_NUMBER;
    add(search, &type_case);
}

static struct type_tree first_basic(const struct type_tree *tree)
{
    const struct type_node *node = tree->nodes;
    while (type_node_children(node) > 0)
        node++;
    return type_tree_of(*node);
}

static struct type_case all_of(struct type_case type_case, enum type_kind basic)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        for (int i = 0; i < type_case.types[side].count; i++)
            if (type_kind_is_predefined(type_case.types[side].nodes[i].kind))
                type_case.types[side].nodes[i].kind = basic;
    return type_case;
}

/* With `part` in the place of the subtree at `index`. */
static struct type_case with_part(const struct search *search, int index, struct type_tree part)
{
    struct type_case changed = search->failing.type_case;
    const struct type_tree *old = &search->failing.type_case.types[search->side];
    struct type_tree *tree = &changed.types[search->side];

    tree->count = index;
    type_tree_append(tree, &part);
    for (int i = index + type_tree_at(old, index).count; i < old->count; i++)
        tree->nodes[tree->count++] = old->nodes[i];
    return changed;
}

/* Signatures must agree, so one side can often change only if the other does too. */
static void offer_part(struct search *search, int index, struct type_tree part)
{
    struct type_case changed = with_part(search, index, part);
    const struct type_tree tree = changed.types[search->side];

    offer(search, changed);
    changed.types[!search->side] = tree;
    offer(search, changed);
    changed.types[!search->side] = first_basic(&tree);
    offer(search, changed);
    offer(search, all_of(changed, TYPE_CHAR));
}

static struct type_tree without_group(const struct type_tree *tree, int group)
{
    struct type_node node = tree->nodes[0];
    const struct type_kind_info *kind = &type_kinds[node.kind];

    node.groups--;
    for (int i = kind->leading + group * kind->in_group; i < type_node_numbers(&node); i++)
        node.numbers[i] = node.numbers[i + kind->in_group];
    struct type_tree smaller = type_tree_of(node);
    for (int i = 0; i < type_node_children(tree->nodes); i++) {
        const struct type_tree child = type_tree_child(tree, i);
        if (node.kind != TYPE_STRUCT || i != group)
            type_tree_append(&smaller, &child);
    }
    return smaller;
}

/* The least that a constructor can be: one element, once, at 0. */
static struct type_node plainest(struct type_node node)
{
    const struct type_node plain[TYPE_KIND_COUNT] = {
        [TYPE_CONTIGUOUS].numbers = {1},
        [TYPE_VECTOR].numbers = {1, 1},
        [TYPE_HVECTOR].numbers = {1, 1},
        [TYPE_INDEXED] = {.groups = 1, .numbers = {1}},
        [TYPE_HINDEXED] = {.groups = 1, .numbers = {1}},
        [TYPE_STRUCT] = {.groups = 1, .numbers = {1}},
        [TYPE_SUBARRAY] = {.groups = 1, .numbers = {0, 1, 1}},
        [TYPE_INDEXED_BLOCK] = {.groups = 1, .numbers = {1}},
        [TYPE_HINDEXED_BLOCK] = {.groups = 1, .numbers = {1}},
    };
    const enum type_kind kind = node.kind;
    node = plain[kind];
    node.kind = kind;
    return node;
}

static void offer_fewer_nodes(struct search *search, int index, const struct type_tree *part)
{
    const struct type_node *node = part->nodes;
    const struct type_tree leaf = first_basic(part);
    struct type_tree alone = type_tree_of(*node);
    struct type_tree least = type_tree_of(plainest(*node));

    for (int i = 0; i < type_node_children(node); i++) {
        const struct type_tree child = type_tree_child(part, i);
        const struct type_tree basic = first_basic(&child);
        type_tree_append(&alone, &basic);
        offer_part(search, index, child);
    }
    if (type_node_children(node) > 0 && type_tree_append(&least, &leaf))
        offer_part(search, 0, least);
    offer_part(search, 0, alone);
    offer_part(search, 0, *part);
    offer_part(search, index, leaf);
    for (int group = 0; node->groups > 1 && group < node->groups; group++)
        offer_part(search, index, without_group(part, group));
}

static void offer_smaller_numbers(struct search *search, int index, struct type_tree part)
{
    for (int i = 0; i < type_node_numbers(part.nodes); i++) {
        int *number = &part.nodes[0].numbers[i];
        const int old = *number;
        const int small[] = {0, 1, 2, -1, -old};
        for (size_t k = 0; k < COUNT_OF(small); k++) {
            *number = small[k];
            offer(search, with_part(search, index, part));
        }
        /* In powers of two, which keep to any alignment as long as they can. */
        for (int step = 1; step < abs(old); step *= 2) {
            *number = old < 0 ? old + step : old - step;
            offer(search, with_part(search, index, part));
        }
        *number = old;
    }
}

static void find_candidates(struct search *search)
{
    const struct type_case *failing = &search->failing.type_case;
    struct type_case changed = *failing;

    search->count = 0;
    search->message_bytes = failing->count * send_type_bytes(failing);
    for (search->side = 0; search->side < SIDE_COUNT; search->side++) {
        for (int i = 0; i < failing->types[search->side].count; i++) {
            const struct type_tree part = type_tree_at(&failing->types[search->side], i);
            offer_fewer_nodes(search, i, &part);
            offer_smaller_numbers(search, i, part);
        }
    }
    for (enum type_kind basic = TYPE_CHAR; type_kind_is_predefined(basic); basic++)
        offer(search, all_of(*failing, basic));
    for (changed.call = 0; changed.call < failing->call; changed.call++)
        offer(search, changed);
    for (int i = 1; i < COUNT_FRACTIONS; i++) {
        changed.count = (int)((long)failing->count * i / COUNT_FRACTIONS);
        add(search, &changed);
    }
    for (int step = 1; step < failing->count; step *= 2) {
        changed.count = failing->count - step;
        add(search, &changed);
    }
    qsort(search->candidates, search->count, sizeof *search->candidates, compare_candidates);
}

struct type_case type_case_shrink(struct type_case failing, type_case_trier *try, void *context)
{
    struct search search = {0};
    enum type_trial trial = TRIAL_FAILED;

    while (trial == TRIAL_FAILED && weigh(&failing, &search.failing)) {
        find_candidates(&search);
        trial = TRIAL_PASSED;
        for (size_t i = 0; i < search.count && trial == TRIAL_PASSED; i++) {
            const struct candidate *candidate = &search.candidates[i];
            if ((i > 0 && strcmp(candidate->name, candidate[-1].name) == 0) ||
                !type_case_is_telling(&candidate->type_case))
                continue;
            trial = try(context, &candidate->type_case);
            if (trial != TRIAL_PASSED)
                failing = candidate->type_case;
        }
    }
    free(search.candidates);
    return failing;
}
