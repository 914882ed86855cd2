/* Where a fault that a check has found is taken to hold. */
#include "unit.h"

#include "base/text.h"
#include "reuse/capture.h"
#include "shared/base/units.h"

struct sighting {
    const char *check;
    const char *hosts;
    const char *blamed;
    const char *cure; /* NULL for none, "" for a plain one, or the fact that it is computed from */
    bool known;
    const char *expected;
};

static const char *scope_of(struct arena *arena, const struct sighting *sighting)
{
    const struct rule rule = {.id = "rule", .summary = "a fault", .generic = !sighting->known};
    struct edit edit = {.name = "FIX",
                        .fact = sighting->cure && *sighting->cure ? sighting->cure : NULL};
    const struct remedy remedy = {.text = "a cure", .edits = {&edit, 1}};
    struct check_failure failure = {.check = catalogue_find(sighting->check),
                                    .evidence.hosts = text_split(arena, sighting->blamed, ",")};
    struct finding finding = {.rule = &rule, .first_rule = &rule, .cured = sighting->cure != NULL};
    struct diagnosis diagnosis = {0};

    LIST_ADD(arena, finding.failures, &failure);
    if (sighting->cure)
        LIST_ADD(arena, finding.attempts, (struct attempt){.remedy = &remedy, .chosen = true});
    LIST_ADD(arena, diagnosis.findings, &finding);

    const struct entry *entry = capture_entry(
        &(struct capture){.arena = arena,
                          .diagnosis = &diagnosis,
                          .requirements = &(struct requirements){0},
                          .driver = &(struct probe_driver){0},
                          .job = &(struct job){.hosts = text_split(arena, sighting->hosts, ",")}});
    const struct stored_finding *stored = &entry->findings.items[0];
    return stored->scope == SCOPE_HOSTS ? text_join(arena, stored->hosts, ",")
                                        : scope_name(stored->scope);
}

static void each_fault_gets_its_scope(void **state)
{
    static const struct sighting sightings[] = {
        {"allgatherv.derived", "n1,n2", "n1", "", true, "stack"},
        {"allgatherv.derived", "n1,n2", "n1", NULL, true, "stack"},
        {"bcast.contiguous", "n1", "n1", NULL, false, "stack"},
        {"bcast.contiguous", "n1,n2", "n2.example.org", NULL, false, "n2"},
        {"pairs", "n1,n2,n3", "n2,n3", NULL, true, "n2,n3"},
        {"pairs", "n1,n2,n3", "n2,n3", "network.good", true, "n2,n3"},
        {"pairs", "n1,n2", "", "network.good", true, "n1,n2"},
        {"pairs", "n1,n2,n3", "", "network.good", true, "node-kind"},
        {"launch", "n1,n2,n3", "n1,n3", "network.good", true, "n1,n3"},
        {"launch", "n1,n2", "", NULL, false, "n1,n2"},
        {"launch", "n1,n2", "", "slurm.mpi", true, "node-kind"},
        {"gpu.p2p.contiguous", "n1,n2", "n1", "", true, "node-kind"},
        {"gpu.kernel", "n1,n2", "n2", NULL, true, "n2"},
        {"gpu.visibility", "n1", "n1", NULL, true, "job"},
        {"binding", "n1", "n1", NULL, true, "job"},
    };
    for (size_t i = 0; i < COUNT_OF(sightings); i++)
        assert_string_equal(scope_of(*state, &sightings[i]), sightings[i].expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(each_fault_gets_its_scope)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
