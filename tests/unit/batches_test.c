/* The oracles compare in vectors and batches. No place at the edge of one may go unseen. */
#include "unit.h"

#include "data/pattern.h"
#include "data/sums.h"

enum {
    BYTES = 65536 + 104,
    EDGE = 16384,
    NEAR = 136
};

static size_t next_place(size_t place)
{
    return place % EDGE == NEAR ? place + EDGE - NEAR - NEAR : place + 1;
}

static void wrong_byte_of_a_stream_is_placed(void **state)
{
    uint8_t *data = malloc(BYTES);

    (void)state;
    pattern_fill(data, BYTES, 5, 8);
    assert_int_equal(pattern_first_wrong(data, BYTES, 5, 8), BYTES);
    for (size_t place = 0; place < BYTES; place = next_place(place)) {
        data[place] ^= 1U << place % 7;
        assert_int_equal(pattern_first_wrong(data, BYTES, 5, 8), place);
        data[place] ^= 1U << place % 7;
    }
    free(data);
}

static void wrong_element_of_a_sum_is_placed(void **state)
{
    uint8_t *data = malloc(BYTES);

    for (size_t width = 4; width <= 8; width *= 2) {
        const struct sum sum = {.element_bytes = width, .count = BYTES / width, .ranks = 3};
        sum_fill(&sum, 1, data);
        assert_null(sum_verify_term(&sum, 1, data));
        for (size_t place = 0; place < BYTES; place = next_place(place)) {
            data[place] ^= 1U << place % 7;
            char *problem = sum_verify_term(&sum, 1, data);
            assert_contains(problem, arena_format(*state, "offset %zu:", place - place % width));
            free(problem);
            data[place] ^= 1U << place % 7;
        }
    }
    free(data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(wrong_byte_of_a_stream_is_placed),
        TEST(wrong_element_of_a_sum_is_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
