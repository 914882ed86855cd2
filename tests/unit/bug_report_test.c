#include "unit.h"

#include "base/text.h"
#include "bug_report/anonymize.h"
#include "bug_report/scenario.h"
#include "settings/variables.h"
#include "shared/base/units.h"

static const char *anonymized(struct arena *arena, const char *text)
{
    const struct identity identity = {.users = {(const char *[]){"ada", "root"}, 2},
                                      .hosts = {(const char *[]){"login3.hpc.uni.edu"}, 1},
                                      .home = "/u/staff/al"};
    cJSON *record = cJSON_Parse("{\"stack\": {\"hosts\": [\"node1\", \"node10.hpc.uni.edu\"],"
                                "\"launcher\": [\"srun\", \"--nodelist=gpu[08-09]\"]}}");
    cJSON_AddStringToObject(record, "detail", text);
    anonymize_record(arena, record, &identity);
    const char *result = arena_copy(arena, json_text(record, "detail"));
    cJSON_Delete(record);
    return result;
}

static void names_and_addresses_are_replaced(void **state)
{
    static const char *const pairs[][2] = {
        {"node1, NODE10 and node1.", "host-1, host-2 and host-1."},
        {"node10.hpc.uni.edu:22 node1-ib node1.other.org", "host-2:22 host-1-ib host-1"},
        {"gpu[08-09] gpu09 node[1,10] table[3]", "some-hosts host-4 some-hosts table[3]"},
        {"[c7n2:04711] on c7n2", "[host-5:04711] on host-5"},
        {"[mpiexec@head] bob@far", "[mpiexec@host-5] user-1@host-6"},
        {"login3 proxy.uni.edu", "host-5 proxy.example.org"},
        {"/home/eve/lib:/scratch/ada_x:/u/staff/al/mpi",
         "/home/user-1/lib:/scratch/user-2_x:/home/user/mpi"},
        {"10.1.2.3:1024, 10.1.0.0/16, 10.1.2.3.", "address-1:1024, address-2/16, address-1."},
        {"[fe80::1c2:3ff]:80 2001:db8::7.", "[address-1]:80 address-2."},
        {"aa:bb:cc:00:11:22 0002:c903:00a1:b2c3", "address-1 address-2"},
        {"GPU-8f6a2c1e-77aa-4c1b 0123456789abcdef0123456789abcdef", "address-1 address-2"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(anonymized(*state, pairs[i][0]), pairs[i][1]);
}

static void what_only_looks_private_is_kept(void **state)
{
    const char *text = "Open MPI 4.1.4 --allow-run-as-root adapter node100 std::bad_alloc 12:34:56 "
                       "127.0.0.1 localhost mlx5_0:1 libucp.so.0.0.0 0x7f3a /opt/u/staff/al";
    assert_string_equal(anonymized(*state, text), text);
}

static void each_of_many_hosts_keeps_its_number(void **state)
{
    cJSON *record = cJSON_CreateObject();
    cJSON *hosts = cJSON_AddArrayToObject(record, "hosts");
    const cJSON *host = NULL;
    int number = 0;

    for (int i = 0; i < 50000; i++)
        cJSON_AddItemToArray(hosts, cJSON_CreateString(arena_format(*state, "n%d", i)));
    anonymize_record(*state, record, &(struct identity){0});
    cJSON_ArrayForEach (host, hosts)
        assert_string_equal(host->valuestring, arena_format(*state, "host-%d", ++number));
    assert_int_equal(number, 50000);
    cJSON_Delete(record);
}

static void only_mpi_variables_are_relevant(void **state)
{
    char *environment[] = {"UCX_TLS=rc",
                           "AWS_SECRET_ACCESS_KEY=x",
                           "SLURM_JWT=x",
                           "HOME=/x",
                           "OMPI_MCA_pml=ucx",
                           "NCCL_API_TOKEN=x",
                           "UCX_IB_PKEY=2",
                           "OMPI_MCA_orte_precondition_transports=x",
                           NULL};
    assert_string_equal(
        settings_describe(*state, variables_in(*state, environment, variable_is_reported)),
        "OMPI_MCA_pml=ucx, UCX_IB_PKEY=2, UCX_TLS=rc");
}

/* Eight ranks, four on each of two hosts. */
static struct scenario planned(struct arena *arena, const char *id, const char *variant,
                               long long bytes)
{
    cJSON *record = cJSON_Parse("{\"stack\": {\"ranks\": 8, \"placement\": []}}");
    const struct failing_case failing = {
        .id = id, .check = catalogue_find(id), .variant = variant, .bytes = bytes};
    struct scenario scenario;

    for (int rank = 0; rank < 8; rank++) {
        cJSON *process = json_append_object(record_at(arena, record, "stack/placement"));
        cJSON_AddNumberToObject(process, "rank", rank);
        cJSON_AddStringToObject(process, "host", rank < 4 ? "a" : "b");
    }
    assert_null(scenario_plan(arena, record, &failing, &scenario));
    cJSON_Delete(record);
    return scenario;
}

static void a_program_runs_on_the_ranks_that_the_probe_used(void **state)
{
    assert_int_equal(planned(*state, "allgatherv.contiguous", "even", MIB).members.count, 0);
    assert_int_equal(planned(*state, "allgatherv.contiguous", "even", 16 * MIB).members.count, 4);
    assert_int_equal(planned(*state, "bcast.contiguous", "from-first", 16 * MIB).members.count, 0);
    assert_int_equal(planned(*state, "p2p.huge", "send", 2 * GIB + 8).members.items[1], 4);
    assert_int_equal(planned(*state, "gpu.table.get.pool.large.within", NULL, -1).members.items[1],
                     1);
}

static void every_device_pointer_cell_has_a_program(void **state)
{
    size_t cells = 0;

    LIST_EACH (check, catalogue()) {
        if (check_is_cell(check))
            assert_true(planned(*state, check->id, NULL, -1).sizes[0] >= CELL_SMALL_BYTES);
        cells += check_is_cell(check);
    }
    assert_true(cells > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(names_and_addresses_are_replaced),
        TEST(what_only_looks_private_is_kept),
        TEST(each_of_many_hosts_keeps_its_number),
        TEST(only_mpi_variables_are_relevant),
        TEST(a_program_runs_on_the_ranks_that_the_probe_used),
        TEST(every_device_pointer_cell_has_a_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
