/* Which variables are compared, shown and withheld. */
#include "unit.h"

#include "base/text.h"
#include "settings/variables.h"
#include "shared/base/units.h"

static void all_that_tunes_a_transport_is_compared_and_shown(void **state)
{
    static const char *const names[] = {
        "SHARP_COLL_ENABLE_SAT", "MLX5_SCATTER_TO_CQE", "RDMAV_FORK_SAFE", "PSM_DEVICES",
        "UCX_MODULE_DIR",        "UCX_IB_PKEY",         "OMPI_MCA_btl",    "FI_PROVIDER"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_true(variable_is_compared(names[i]));
        assert_true(variable_is_reported(names[i]));
    }
}

static void what_differs_between_jobs_is_shown_and_not_compared(void **state)
{
    static const char *const names[] = {"NCCL_DEBUG", "NCCL_HOME", "OMPI_MCA_orte_hnp_uri",
                                        "SLURM_NTASKS", "LD_LIBRARY_PATH"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_false(variable_is_compared(names[i]));
        assert_true(variable_is_reported(names[i]));
    }
    assert_false(variable_is_reported("HOME"));
}

static void secrets_are_stored_without_their_value_and_not_shown(void **state)
{
    char *const environment[] = {"UCX_TLS=tcp", "UCX_API_Token=1", "FI_AUTH_KEY=2",
                                 "OMPI_MCA_orte_precondition_transports=3", NULL};

    assert_string_equal(
        settings_describe(*state, variables_in(*state, environment, variable_is_compared)),
        "FI_AUTH_KEY=withheld, UCX_API_Token=withheld, UCX_TLS=tcp");
    assert_string_equal(
        settings_describe(*state, variables_in(*state, environment, variable_is_reported)),
        "UCX_TLS=tcp");
}

static void secrets_leave_launch_lines_in_every_form(void **state)
{
    static const char *const cases[][2] = {
        {"mpirun -x HF_TOKEN=1 -x A=1", "mpirun -x HF_TOKEN=withheld -x A=1"},
        {"mpirun -x HF_TOKEN -n 2", "mpirun -x HF_TOKEN -n 2"},
        {"mpiexec -genv MY_PASSWORD 1 -genv A 1", "mpiexec -genv MY_PASSWORD withheld -genv A 1"},
        {"srun --export=ALL,A=1,API_KEY=x,y", "srun --export=ALL,A=1,API_KEY=withheld"},
        {"env SECRET=1 DB_PASS=2 mpirun", "env SECRET=withheld DB_PASS=withheld mpirun"},
        {"env DB=sql://bob:p@w@db/x mpirun", "env DB=sql://bob:withheld@db/x mpirun"},
        {"env A=http://bob@db:80/x B=tcp://db:80 mpirun",
         "env A=http://bob@db:80/x B=tcp://db:80 mpirun"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            text_join(*state, words_without_secrets(*state, text_split(*state, cases[i][0], " ")),
                      " "),
            cases[i][1]);
}

static void a_secret_within_a_value_is_withheld(void **state)
{
    const char *name = "OMPI_MCA_mca_base_env_list";

    assert_string_equal(variable_public_value(*state, name, "A=1;;DB_PASSWORD=x,y;B"),
                        "A=1;;DB_PASSWORD=withheld;B");
    assert_string_equal(variable_public_value(*state, name, ""), "");
    assert_null(variable_public_value(*state, "TOKEN", NULL));
}

static void names_match_only_whole(void **state)
{
    (void)state;
    assert_true(text_mentions("ssh: node10, then node1: refused", "node1"));
    assert_true(text_mentions("-x OMPI_MCA_btl=self", "OMPI_MCA_btl"));
    assert_false(text_mentions("ssh: node10: refused", "node1"));
    assert_false(text_mentions("ssh: gpu-node1: refused", "node1"));
    assert_false(text_mentions("OMPI_MCA_btl_tcp_if_include=lo", "OMPI_MCA_btl"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(all_that_tunes_a_transport_is_compared_and_shown),
        TEST(what_differs_between_jobs_is_shown_and_not_compared),
        TEST(secrets_are_stored_without_their_value_and_not_shown),
        TEST(secrets_leave_launch_lines_in_every_form),
        TEST(a_secret_within_a_value_is_withheld),
        TEST(names_match_only_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
