/* The probe's test data and its oracles. */
#include "unit.h"

#include "data/layout.h"
#include "data/pattern.h"
#include "data/reduction.h"
#include "data/sums.h"
#include "shared/base/units.h"

static void expect_problem(char *problem, const char *piece)
{
    assert_contains(problem, piece);
    free(problem);
}

static void stream_is_the_same_in_any_pieces_and_never_poison(void **state)
{
    const size_t bytes = 10007;
    uint8_t *data = arena_zeroed(*state, bytes, 1);
    unsigned seed = 1;

    for (uint32_t round = 0; round < 50; round++) {
        size_t cut = rand_r(&seed) % bytes;
        uint32_t stream = pattern_seed(round, 3, 4);
        pattern_fill(data, cut, stream, 0);
        pattern_fill(data + cut, bytes - cut, stream, cut);
        assert_int_equal(pattern_first_wrong(data, bytes, stream, 0), bytes);
        assert_null(memchr(data, POISON, bytes));
        assert_true(pattern_first_wrong(data, bytes, pattern_seed(round + 1, 3, 4), 0) < 4);
        assert_true(pattern_first_wrong(data, bytes, pattern_seed(round, 4, 3), 0) < 4);
        assert_true(pattern_first_wrong(data, bytes, stream, 4096) < 4);
    }
}

static void no_shift_of_a_stream_goes_unseen(void **state)
{
    const size_t bytes = 8192;
    uint8_t *data = arena_zeroed(*state, bytes, 1);

    pattern_fill(data, bytes, pattern_seed(1, 2, 3), 0);
    for (size_t place = 0; place < 256; place += 4)
        for (size_t from = place + 1; from + 4 <= bytes; from++)
            assert_true(memcmp(data + place, data + from, 4) != 0);
}

static void no_two_terms_of_a_sum_nearby_are_equal(void **state)
{
    enum {
        COUNT = 512
    };
    for (size_t width = 4; width <= 8; width *= 2) {
        const struct sum sum = {.element_bytes = width, .count = COUNT, .round = 3, .ranks = 2};
        uint8_t *data = arena_zeroed(*state, COUNT, width);
        sum_fill(&sum, 0, data);
        for (size_t a = 0; a < COUNT; a++)
            for (size_t b = a + 1; b < COUNT; b++)
                assert_true(memcmp(data + a * width, data + b * width, width) != 0);
    }
}

static void every_flipped_bit_of_a_layout_is_found(void **state)
{
    struct block blocks[] = {
        {.first_column = 1, .columns = 9, .seed = 11, .sender = 1},
        {.first_column = 11, .columns = 0, .seed = 12, .sender = 2},
        {.first_column = 12, .columns = 530, .seed = 13, .sender = 1},
    };
    const struct layout layout = {
        .rows = 3, .columns = 544, .element_bytes = 4, .blocks = blocks, .block_count = 3};
    const size_t bytes = layout_bytes(&layout);
    uint8_t *data = arena_zeroed(*state, bytes, 1);

    layout_fill(&layout, 2, data);
    assert_int_equal(poison_first_wrong(data, bytes), bytes);
    expect_problem(layout_verify(&layout, data), "offset 4, in rank 1's data");
    memset(data, 0, bytes);
    layout_fill(&layout, 1, data);
    assert_null(layout_verify(&layout, data));
    for (size_t i = 0; i < bytes; i++) {
        data[i] ^= 1 << i % 8;
        expect_problem(layout_verify(&layout, data), arena_format(*state, "offset %zu,", i));
        data[i] ^= 1 << i % 8;
    }
}

static void closed_form_sum_equals_adding_up(void **state)
{
    enum {
        COUNT = 1500
    };
    const int worlds[] = {1, 2, 7, 64, 1000};
    int32_t *term = arena_zeroed(*state, COUNT, sizeof *term);
    double *real_term = arena_zeroed(*state, COUNT, sizeof *real_term);

    for (size_t w = 0; w < COUNT_OF(worlds); w++) {
        struct sum ints = {.element_bytes = 4, .count = COUNT, .round = 9, .ranks = worlds[w]};
        struct sum reals = {.element_bytes = 8, .count = COUNT, .round = 9, .ranks = worlds[w]};
        int32_t *total = arena_zeroed(*state, COUNT, sizeof *total);
        double *real_total = arena_zeroed(*state, COUNT, sizeof *real_total);
        for (int rank = worlds[w]; rank-- > 0;) {
            if (rank == 0)
                expect_problem(sum_verify_total(&ints, total), "offset 0:");
            sum_fill(&ints, rank, term);
            sum_fill(&reals, rank, real_term);
            for (size_t i = 0; i < COUNT; i++) {
                assert_false(__builtin_add_overflow(total[i], term[i], &total[i]));
                real_total[i] += real_term[i];
            }
        }
        assert_null(sum_verify_total(&ints, total));
        assert_null(sum_verify_total(&reals, real_total));
        real_total[COUNT - 1] += 1;
        expect_problem(sum_verify_total(&reals, real_total), "offset 11992:");
    }
}

static void reduction_oracle_tells_signed_from_unsigned(void **state)
{
    enum {
        COUNT = 64
    };
    const struct reduction_data minimum = {
        .of = {.type = &number_types[NUMBER_TYPE_UINT32_T], .op = REDUCE_MIN, .full_range = true},
        .count = COUNT,
        .ranks = 2,
    };
    uint32_t *a = arena_zeroed(*state, COUNT, 4);
    uint32_t *b = arena_zeroed(*state, COUNT, 4);
    uint32_t right[COUNT];
    uint32_t wrong[COUNT];

    reduction_fill(&minimum, 0, (uint8_t *)a);
    reduction_fill(&minimum, 1, (uint8_t *)b);
    for (size_t i = 0; i < COUNT; i++) {
        right[i] = a[i] < b[i] ? a[i] : b[i];
        wrong[i] = (int32_t)a[i] < (int32_t)b[i] ? a[i] : b[i];
    }
    assert_null(reduction_verify(&minimum, (uint8_t *)right));
    expect_problem(reduction_verify(&minimum, (uint8_t *)wrong), "expected");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(stream_is_the_same_in_any_pieces_and_never_poison),
        TEST(no_shift_of_a_stream_goes_unseen),
        TEST(no_two_terms_of_a_sum_nearby_are_equal),
        TEST(every_flipped_bit_of_a_layout_is_found),
        TEST(closed_form_sum_equals_adding_up),
        TEST(reduction_oracle_tells_signed_from_unsigned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
