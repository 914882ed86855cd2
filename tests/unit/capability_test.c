/* What it takes for --require to be met. */
#include "unit.h"

#include "base/text.h"
#include "model/capability.h"
#include "model/selection.h"

#define ONE_HOST ((struct job_size){.ranks = 2, .hosts = 1})
#define TWO_HOSTS ((struct job_size){.ranks = 4, .hosts = 2})

/* All checks passed, but for those that fit `pattern`. */
static outcome_list all_but(struct arena *arena, const char *pattern, enum status status)
{
    outcome_list outcomes = {0};

    LIST_EACH (check, catalogue())
        LIST_ADD(arena, outcomes,
                 (struct outcome){.check = check,
                                  .status = glob_matches(pattern, check->id) ? status : STATUS_PASS,
                                  .reason = "no room"});
    return outcomes;
}

static void one_skipped_check_leaves_a_capability_untested(void **state)
{
    static const char *const cases[][2] = {{"managed", "gpu.table.bcast.managed.large.within"},
                                           {"put", "gpu.table.put.device.small.within"},
                                           {"gpu-aware", "gpu.allreduce.contiguous"},
                                           {"nccl", "nccl.allgather"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = cases[i][0];
        const struct capability_result skipped =
            capability_judge(name, all_but(*state, cases[i][1], STATUS_SKIP), ONE_HOST);

        assert_int_equal(skipped.state, CAPABILITY_UNTESTED);
        assert_string_equal(skipped.reason, "no room");
        assert_int_equal(
            capability_judge(name, all_but(*state, cases[i][1], STATUS_FAIL), ONE_HOST).state,
            CAPABILITY_FAILS);
        assert_int_equal(capability_judge(name, all_but(*state, "", STATUS_SKIP), ONE_HOST).state,
                         CAPABILITY_WORKS);
    }
}

static void only_cells_that_the_job_has_no_ranks_for_are_forgiven(void **state)
{
    const outcome_list no_between = all_but(*state, "*.between", STATUS_SKIP);
    const outcome_list no_within = all_but(*state, "*.within", STATUS_SKIP);

    assert_int_equal(capability_judge("managed", no_between, ONE_HOST).state, CAPABILITY_WORKS);
    assert_int_equal(capability_judge("managed", no_between, TWO_HOSTS).state, CAPABILITY_UNTESTED);
    assert_int_equal(capability_judge("managed", no_within, TWO_HOSTS).state, CAPABILITY_UNTESTED);
    assert_int_equal(
        capability_judge("managed", no_within, (struct job_size){.ranks = 2, .hosts = 2}).state,
        CAPABILITY_WORKS);
}

static void what_is_required_runs_despite_only(void **state)
{
    const struct check *cell = catalogue_find("gpu.table.send.managed.small.within");
    struct selection selection = {.only = text_split(*state, "launch", ",")};

    assert_non_null(selection_excludes(&selection, cell));
    selection.required = selection.capabilities = text_split(*state, "managed", ",");
    assert_null(selection_excludes(&selection, cell));
    selection.skip = text_split(*state, "managed", ",");
    assert_non_null(selection_excludes(&selection, cell));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(one_skipped_check_leaves_a_capability_untested),
        TEST(only_cells_that_the_job_has_no_ranks_for_are_forgiven),
        TEST(what_is_required_runs_despite_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
