/* Faults that come and go must not make a useless setting look like a cure. */
#include "scripted_stack.h"
#include "unit.h"

#include "base/text.h"
#include "diagnose/retry_counts.h"

#define BCAST "bcast.contiguous"

static struct {
    unsigned short seed[3];
    double of_steps;
    double of_launches;
    unsigned launch;
    bool launch_is_bad;
} chance;

static enum behaviour fails_by_chance(const struct scripted_step *step)
{
    if (step->launch != chance.launch) {
        chance.launch = step->launch;
        chance.launch_is_bad = erand48(chance.seed) < chance.of_launches;
    }
    const bool exposed =
        step_is_of(step, BCAST) && step->bytes >= 1000 && !step_is_under(step, "FIX=1");
    return exposed && chance.launch_is_bad && erand48(chance.seed) < chance.of_steps
               ? GIVES_WRONG_DATA
               : WORKS;
}

struct results {
    unsigned found;
    unsigned cured;
    unsigned fooled;
};

static struct results diagnose_often(double of_steps, double of_launches, unsigned short times)
{
    struct results results = {0};

    for (unsigned short seed = 0; seed < times; seed++) {
        struct arena arena = {0};
        struct scripted_stack stack = {
            .script = fails_by_chance,
            .only = BCAST,
            .rules = {scripted_rule(&arena, "of-bcast", BCAST, "USELESS=1 FIX=1", "")}};
        memset(&chance, 0, sizeof chance);
        chance.seed[0] = seed;
        chance.seed[2] = (unsigned short)(seed * 40503U);
        chance.of_steps = of_steps;
        chance.of_launches = of_launches;
        erand48(chance.seed);

        const struct diagnosis *diagnosis = scripted_diagnosis(&arena, &stack);
        const char *cure = settings_describe(&arena, diagnosis->cures);
        results.found += diagnosis->findings.count > 0;
        results.cured += text_equal(cure, "FIX=1");
        results.fooled += strstr(cure, "USELESS") != NULL;
        arena_free(&arena);
    }
    return results;
}

static void expect_few_fooled(double of_steps, double of_launches, unsigned short times)
{
    const struct results results = diagnose_often(of_steps, of_launches, times);

    assert_in_range(results.fooled, 0, times / 50);
    assert_in_range(results.cured, results.found / 2 + 1, times);
}

static void a_fault_in_some_steps_rarely_fools_a_trial(void **state)
{
    (void)state;
    expect_few_fooled(0.3, 1, 200);
    expect_few_fooled(0.02, 1, 200);
}

/* One that happens to show in each of its first launches is taken for steady. */
static void a_fault_in_some_launches_rarely_fools_a_trial(void **state)
{
    (void)state;
    expect_few_fooled(1, 0.7, 500);
    expect_few_fooled(1, 0.3, 200);
}

static void retries_leave_the_stated_luck(void **state)
{
    static const struct failure_count always = {.tries = 2, .failures = 2};
    static const struct failure_count half = {.tries = 6, .failures = 3};
    static const struct failure_count rare = {.tries = 100, .failures = 1};
    static const struct failure_count very_rare = {.tries = 2000, .failures = 1};
    (void)state;

    assert_int_equal(retry_counts_for(always, always).launches, 2);
    assert_int_equal(retry_counts_for(always, half).launches, 13);
    assert_int_equal(retry_counts_for(rare, always).steps, 1392);
    /* More repeats than one launch takes are spread over several. */
    assert_int_equal(retry_counts_for(very_rare, always).launches, 6);
    assert_true(retry_counts_for(very_rare, half).luck <= ACCEPTED_LUCK);
    assert_float_equal(retry_counts_for(always, rare).luck, 0.742, 0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_fault_in_some_steps_rarely_fools_a_trial),
        TEST(a_fault_in_some_launches_rarely_fools_a_trial),
        TEST(retries_leave_the_stated_luck),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
