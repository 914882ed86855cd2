/* The oracle of the generated datatypes, the generator, and shrinking. */
#include "unit.h"

#include "base/text.h"
#include "report/text_finding.h"
#include "shared/base/units.h"
#include "shared/datatypes/generator.h"
#include "shared/datatypes/shrink.h"
#include "shared/datatypes/transfer.h"

static bool map_of(struct arena *arena, const char *text, struct type_map *map)
{
    struct type_tree tree;
    assert_true(type_tree_parse(arena_copy(arena, text), &tree));
    return type_map_make(&tree, map);
}

/* As "0 8 in 0..16", or "unsound". */
static const char *spelt(struct arena *arena, const char *text)
{
    struct type_map map;
    struct text_builder builder;
    const bool sound = map_of(arena, text, &map);

    text_builder_open(&builder);
    for (long i = 0; i < map.count; i++)
        fprintf(builder.out, "%d ", map.elements[i].offset);
    fprintf(builder.out, "in %ld..%ld", map.bounds.low, map.bounds.high);
    type_map_free(&map);
    const char *spelling = text_builder_close(arena, &builder);
    return sound ? spelling : "unsound";
}

static struct type_case case_of(const char *name)
{
    struct type_case type_case;
    assert_true(type_case_parse(name, &type_case));
    return type_case;
}

static const char *name_of(struct arena *arena, struct type_case type_case)
{
    char name[VARIANT_NAME_BYTES];
    assert_true(type_case_name(&type_case, name));
    return arena_copy(arena, name);
}

#define DOUBLE_CHAR "resized,0,16.struct,1,0,1,8.double.char"

static void maps_are_those_of_the_standards_examples(void **state)
{
    static const char *const examples[][2] = {
        {"contiguous,3." DOUBLE_CHAR, "0 8 16 24 32 40 in 0..48"},
        {"vector,2,3,4." DOUBLE_CHAR, "0 8 16 24 32 40 64 72 80 88 96 104 in 0..112"},
        {"vector,3,1,-2." DOUBLE_CHAR, "0 8 -32 -24 -64 -56 in -64..16"},
        {"indexed,3,4,1,0." DOUBLE_CHAR, "64 72 80 88 96 104 0 8 in 0..112"},
        {"resized,0,32.struct,2,0,1,16,3,26.float.resized,0,16.struct,1,0,1,8.double.char.char",
         "0 4 16 24 26 27 28 in 0..32"},
        {"contiguous,2.resized,-4,12.int", "0 12 in -4..20"},
        {"hvector,3,1,0.int", "0 0 0 in 0..4"},
        {"indexed,0,-9,1,2.int", "8 in 8..12"},
        {"subarray,0,3,2,1,4,1,2.char", "6 10 in 0..12"},
        {"subarray,1,3,2,1,4,1,2.char", "7 8 in 0..12"},
        {"contiguous,2.double_int", "0 8 16 24 in 0..32"},
        {"contiguous,2.short_int", "0 4 8 12 in 0..16"},
        {"indexed_block,2,3,-2.int", "12 16 -8 -4 in -8..20"},
        {"contiguous,2.dup.resized,-4,12.int", "0 12 in -4..20"},
        {"struct,1,-4,1,0.int.double_int", "unsound"},
        {"struct,1,0,1,8.double.char", "unsound"},
        {"struct,1,0,1,8.resized,0,8.int.int", "unsound"},
        {"hvector,2,1,6.int", "unsound"},
        {"contiguous,0.int", "unsound"},
        {"indexed,-1,0,1,0.int", "unsound"},
        {"subarray,0,3,2,2.int", "unsound"},
        {"subarray,0,4194304,1,0,4194304,1,0,4194304,1,0.resized,0,4194304.int", "unsound"},
        {"vector,4194304,4194304,4194304.resized,0,4194304.int", "unsound"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        assert_string_equal(spelt(*state, examples[i][0]), examples[i][1]);
}

#define SAME_MAP(a, b) assert_string_equal(spelt(arena, a), spelt(arena, b))
#define TREE(...) arena_format(arena, __VA_ARGS__)

/* The standard defines each constructor in terms of others. */
static void expect_identities(struct arena *arena, const char *old, int extent, unsigned *seed)
{
    const int length = 1 + rand_r(seed) % 3;
    const int stride = rand_r(seed) % 11 - 5;
    const int bytes = stride * extent;
    const char *vector = TREE("vector,3,%d,%d.%s", length, stride, old);
    const char *block = TREE("contiguous,%d.%s", length, old);

    assert_string_not_equal(spelt(arena, vector), "unsound");
    SAME_MAP(block, TREE("vector,%d,1,1.%s", length, old));
    SAME_MAP(vector, TREE("hvector,3,1,%d.%s", bytes, block));
    SAME_MAP(vector,
             TREE("indexed,%d,0,%d,%d,%d,%d.%s", length, length, stride, length, 2 * stride, old));
    SAME_MAP(TREE("hindexed,%d,%d,0,%d,2,0.%s", length, bytes, 9 * extent, old),
             TREE("struct,1,%d,2,0.%s.%s", bytes, block, old));
    SAME_MAP(vector, TREE("indexed_block,%d,0,%d,%d.%s", length, stride, 2 * stride, old));
    SAME_MAP(vector, TREE("hindexed_block,%d,0,%d,%d.%s", length, bytes, 2 * bytes, old));
    SAME_MAP(block, TREE("dup.contiguous,%d.dup.%s", length, old));

    const char *element = TREE("resized,0,%d.%s", extent, old);
    const int start = rand_r(seed) % 3;
    const char *subarray = TREE("subarray,0,4,2,1,6,%d,%d.%s", length, start, element);
    SAME_MAP(subarray, TREE("subarray,1,6,%d,%d,4,2,1.%s", length, start, element));
    SAME_MAP(subarray, TREE("resized,0,%d.indexed,%d,%d,%d,%d.%s", 24 * extent, length, 6 + start,
                            length, 12 + start, element));
}

static void equivalent_constructors_give_one_map(void **state)
{
    unsigned seed = 1;
    int tried = 0;

    for (uint32_t index = 0; tried < 60; index++) {
        const struct type_tree old = type_case_generate(1, index).types[SIDE_SEND];
        struct type_map map;
        struct text_builder text;
        assert_true(type_map_make(&old, &map));
        type_map_free(&map);
        if (old.count > 6 || map.count > 50)
            continue;
        text_builder_open(&text);
        type_tree_print(&old, text.out);
        expect_identities(*state, text_builder_close(*state, &text), (int)type_map_extent(&map),
                          &seed);
        tried++;
    }
}

static size_t count_of(const uint8_t *data, long bytes)
{
    size_t count = 0;
    while (bytes-- > 0)
        count += data[bytes] != 0;
    return count;
}

/* No byte is written twice, and the way back leads each byte to where it came from. */
static void expect_round_trip(const struct transfer *there)
{
    const struct transfer_side *send = &there->sides[SIDE_SEND];
    const struct transfer_side *receive = &there->sides[SIDE_RECEIVE];
    const struct transfer back = {.sides = {*receive, *send}, .elements = there->elements};
    uint8_t *sent = test_malloc((size_t)send->buffer_bytes + 1);
    uint8_t *received = test_calloc((size_t)receive->buffer_bytes + 1, 1);
    uint8_t *returned = test_calloc((size_t)send->buffer_bytes + 1, 1);
    size_t misplaced = 0;

    for (long i = 0; i < send->buffer_bytes; i++)
        sent[i] = (uint8_t)(1 + i % 251);
    for (int block = 0; block < receive->blocks; block++)
        transfer_perform(there, sent, block % send->blocks, received, block);
    assert_int_equal(count_of(received, receive->buffer_bytes),
                     receive->blocks * send->count * send->map.bytes);
    for (int block = 0; block < receive->blocks; block++)
        transfer_perform(&back, received, block, returned, block % send->blocks);
    for (long i = 0; i < send->buffer_bytes; i++)
        misplaced += returned[i] != 0 && returned[i] != sent[i];
    assert_int_equal(misplaced, 0);
    test_free(sent);
    test_free(received);
    test_free(returned);
}

static unsigned kinds_in(const struct type_tree *tree)
{
    unsigned kinds = 0;
    for (int i = 0; i < tree->count; i++)
        kinds |= 1U << tree->nodes[i].kind;
    return kinds;
}

static void generated_cases_are_sound_varied_and_replayable(void **state)
{
    unsigned kinds[SIDE_COUNT] = {0};
    int overlapping = 0;
    int below_origin = 0;
    int partial = 0;

    for (uint32_t index = 0; index < 150; index++) {
        const struct type_case drawn = type_case_generate(2, index);
        const char *name = name_of(*state, drawn);
        struct type_case mirrored = drawn;
        struct transfer transfer;

        assert_string_equal(name_of(*state, type_case_generate(2, index)), name);
        assert_string_not_equal(name_of(*state, type_case_generate(3, index)), name);
        assert_string_equal(name_of(*state, case_of(name)), name);
        assert_string_equal(text_shell_word(*state, name), name);
        assert_true(transfer_plan(&drawn, &transfer));
        expect_round_trip(&transfer);
        const struct transfer_side *receive = &transfer.sides[SIDE_RECEIVE];
        for (int side = 0; side < SIDE_COUNT; side++)
            kinds[side] |= kinds_in(&drawn.types[side]);
        mirrored.types[SIDE_RECEIVE] = drawn.types[SIDE_SEND];
        mirrored.count = 1;
        overlapping += !type_case_is_sound(&mirrored);
        below_origin += receive->map.true_bounds.low < 0;
        partial += transfer.elements < receive->count * receive->map.count;
        transfer_free(&transfer);
    }
    assert_int_equal(kinds[SIDE_SEND] & kinds[SIDE_RECEIVE], (1U << TYPE_KIND_COUNT) - 1);
    assert_true(overlapping >= 10 && below_origin >= 10 && partial >= 10);
}

static void fixed_cases_are_sound_and_have_the_common_constructors(void **state)
{
    unsigned kinds = 0;
    (void)state;
    for (size_t i = 0; i < FIXED_TYPE_CASES; i++) {
        const struct type_case fixed = case_of(fixed_type_cases[i]);
        assert_true(type_case_is_telling(&fixed));
        kinds |= kinds_in(&fixed.types[SIDE_SEND]) | kinds_in(&fixed.types[SIDE_RECEIVE]);
    }
    for (enum type_kind kind = 0; kind <= TYPE_RESIZED; kind++)
        assert_true(kinds >> kind & 1 || type_kind_is_pair(kind));
    for (size_t i = 0; i < KNOWN_DEFECT_TYPE_CASES; i++) {
        const struct type_case known = case_of(known_defect_type_cases[i]);
        assert_true(type_case_is_sound(&known) && !type_case_is_telling(&known));
    }
}

static void erroneous_and_malformed_cases_are_refused(void **state)
{
    static const char *const erroneous[] = {
        "send/1/int/float",
        "send/1/float_int/short_int",
        "send/2/float_int/float",
        "send/1/short/short_int",
        "send/1/float_int/struct,1,0,1,4.float.int",
        "status/1/float_int/float_int",
        "alltoallv/1/int/resized,0,0.int",
        "send/2/struct,1,0,1,4.int.float/int",
        "send/1/int/hvector,2,1,0.int",
        "send/3/int/resized,0,0.int",
        "allgather/1/int/resized,0,0.int",
        "send/1/struct,1,0,1,4.int.char/struct,1,0,1,3.int.char",
        "pack/4194304/double/double",
    };
    static const char *const malformed[] = {
        "",
        "send",
        "send/1/int",
        "send/1/int/",
        "put/1/int/int",
        "send/-1/int/int",
        "send//int/int",
        "send/1/int.int/int",
        "send/1/vector,1.int/int",
        "send/1/indexed.int/int",
        "send/1/indexed_block,1.int/int",
        "send/1/dup,1.int/int",
        "send/1/contiguous,2/int",
        "send/1/int/int/int",
        "send/99999999999/int/int",
        "send/1/indexed,1,0,1,1,1,2,1,3.int/int",
    };
    struct type_case type_case;
    (void)state;
    for (size_t i = 0; i < COUNT_OF(erroneous); i++) {
        type_case = case_of(erroneous[i]);
        assert_false(type_case_is_sound(&type_case));
    }
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        assert_false(type_case_parse(malformed[i], &type_case));
}

/* A library that cannot send a vector which runs backwards by two or more. */
static enum type_trial fail_backwards(void *context, const struct type_case *type_case)
{
    const struct type_tree *tree = &type_case->types[SIDE_SEND];
    (void)context;
    assert_true(type_case_is_telling(type_case));
    for (const struct type_node *node = tree->nodes; node < tree->nodes + tree->count; node++)
        if (type_case->count > 0 && node->kind == TYPE_VECTOR && node->numbers[0] > 1 &&
            node->numbers[1] > 0 && node->numbers[2] < -1)
            return TRIAL_FAILED;
    return TRIAL_PASSED;
}

/* One that mishandles a certain constructor or predefined type, on either side. */
static enum type_trial fail_with_kind(void *kind, const struct type_case *type_case)
{
    const unsigned kinds =
        kinds_in(&type_case->types[SIDE_SEND]) | kinds_in(&type_case->types[SIDE_RECEIVE]);
    return type_case->count > 0 && kinds >> *(enum type_kind *)kind & 1 ? TRIAL_FAILED
                                                                        : TRIAL_PASSED;
}

static void each_kind_shrinks_to_itself(void **state)
{
    (void)state;
    for (enum type_kind kind = 0; kind < TYPE_KIND_COUNT; kind++) {
        struct type_case found = {0};
        for (uint32_t index = 0; fail_with_kind(&kind, &found) == TRIAL_PASSED; index++)
            found = type_case_generate(5, index);
        found = type_case_shrink(found, fail_with_kind, &kind);
        assert_int_equal(fail_with_kind(&kind, &found), TRIAL_FAILED);
        assert_int_equal(found.call, TYPE_CALL_PACK);
        assert_int_equal(found.count, 1);
        assert_int_equal(found.types[SIDE_SEND].count + found.types[SIDE_RECEIVE].count,
                         type_kind_is_predefined(kind) ? 2 : 3);
    }
}

/* One that crashes in any send of 5,000 bytes or more. */
static enum type_trial crash_when_large(void *crashes, const struct type_case *type_case)
{
    struct transfer transfer;
    assert_true(transfer_plan(type_case, &transfer));
    const long bytes = transfer.sides[SIDE_SEND].count * transfer.sides[SIDE_SEND].map.bytes;
    transfer_free(&transfer);
    if (type_case->call != TYPE_CALL_SEND || bytes < 5000)
        return TRIAL_PASSED;
    ++*(int *)crashes;
    return TRIAL_FATAL;
}

static void failures_shrink_to_their_cause(void **state)
{
    for (uint32_t index = 0, shrunk = 0; shrunk < 5; index++) {
        const struct type_case drawn = type_case_generate(4, index);
        if (fail_backwards(NULL, &drawn) == TRIAL_PASSED)
            continue;
        assert_string_equal(name_of(*state, type_case_shrink(drawn, fail_backwards, NULL)),
                            "pack/1/vector,2,1,-2.char/char");
        shrunk++;
    }

    struct type_case failing = case_of(fixed_type_cases[2]);
    int crashes = 0;
    for (int launches = 0; launches == crashes; launches++)
        failing = type_case_shrink(failing, crash_when_large, &crashes);
    assert_string_equal(name_of(*state, failing), "send/5000/char/char");
    assert_in_range(crashes, 1, 8);
}

static const char *report_with_other_case(struct arena *arena, const char *name)
{
    struct check_failure fault = {.check = catalogue_find("datatypes.generated"),
                                  .evidence.detail = "wrong",
                                  .other_variants = {.items = &name, .count = 1}};
    const struct finding finding = {
        .rule = &(struct rule){.summary = "a cause"},
        .failures = {.items = (struct check_failure *[]){&fault}, .count = 1}};
    struct text_builder builder;

    text_builder_open(&builder);
    finding_print(&(struct page){.arena = arena, .out = builder.out}, &finding,
                  &(struct probe_driver){0});
    return text_builder_close(arena, &builder);
}

static void the_text_report_counts_cases_with_long_names(void **state)
{
    const char *text = report_with_other_case(*state, fixed_type_cases[4]);
    assert_non_null(strstr(text, "also   1 other case;"));
    assert_null(strstr(text, "resized"));
    assert_non_null(
        strstr(report_with_other_case(*state, "send/1/int/int"), "also   send/1/int/int\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(maps_are_those_of_the_standards_examples),
        TEST(equivalent_constructors_give_one_map),
        TEST(generated_cases_are_sound_varied_and_replayable),
        TEST(fixed_cases_are_sound_and_have_the_common_constructors),
        TEST(erroneous_and_malformed_cases_are_refused),
        TEST(failures_shrink_to_their_cause),
        TEST(each_kind_shrinks_to_itself),
        TEST(the_text_report_counts_cases_with_long_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
