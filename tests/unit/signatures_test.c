/* Holds each signature of the shipped database against its sample and its near miss. */
#include "explaining.h"

#include "base/locations.h"
#include "explain/samples.h"
#include "rules/match.h"
#include "shared/base/units.h"

/* A test program lies one folder below the build tree's top, as the advisor does. */
static struct db shipped_rules(struct arena *arena)
{
    struct db db = {0};
    assert_null(db_load_directory(arena, &db, location_shipped_rules(arena)));
    assert_true(db.rules.count > 100);
    return db;
}

static const char *with_prefix(struct arena *arena, string_list lines, const char *before,
                               const char *after)
{
    return arena_format(arena, "%s%s%s", before,
                        text_join(arena, lines, arena_format(arena, "%s%s", after, before)), after);
}

static string_list rule_problems(struct arena *arena, const struct db *db, const struct rule *rule)
{
    static const char *const dressings[][2] = {
        {"[1,7]<stderr>:", "\r\n"}, {"2025-01-06T12:00:00.123Z  12: \033[31m", "\033[0m\n"}};
    string_list problems = samples_check(arena, db, rule);

    for (size_t i = 0; i < rule->log.signatures.count; i++) {
        for (size_t d = 0; d < COUNT_OF(dressings); d++) {
            const char *log = with_prefix(arena, rule->log.signatures.items[i].sample,
                                          dressings[d][0], dressings[d][1]);
            const char *problem = sample_problem(arena, db, rule, i, log);
            if (problem)
                LIST_ADD(arena, problems,
                         arena_format(arena, "%s: this %s: %s", rule->id, problem,
                                      text_printable(arena, log, 300)));
        }
    }
    return problems;
}

static void samples_name_their_fault_and_near_misses_do_not(void **state)
{
    const struct db db = shipped_rules(*state);
    string_list problems = {0};
    size_t signatures = 0;

    LIST_EACH (rule, db.rules) {
        strings_add_all(*state, &problems, rule_problems(*state, &db, rule));
        signatures += rule->log.signatures.count;
    }
    assert_string_equal(text_join(*state, problems, "\n"), "");
    assert_in_range(signatures, 50, SIZE_MAX);
}

static void no_sample_gives_two_causes(void **state)
{
    const struct db db = shipped_rules(*state);
    LIST_EACH (rule, db.rules) {
        LIST_EACH (signature, rule->log.signatures) {
            struct arena scratch = {0};
            const struct explanation result =
                explained(&scratch, &db, text_join(&scratch, signature->sample, "\n"));
            size_t causes = 0;
            LIST_EACH (each, result.findings)
                causes += text_equal(suspect_role(*each), "cause") &&
                          (!(*each)->tied_with || (*each)->tied_with == *each);
            if (causes > 1)
                fail_msg("a sample of %s gives %s", rule->id, outline(&scratch, result));
            arena_free(&scratch);
        }
    }
}

static void echoes_follow_faults_that_logs_can_show(void **state)
{
    const struct db db = shipped_rules(*state);
    LIST_EACH (rule, db.rules) {
        LIST_EACH (glob, rule->log.follows) {
            bool found = false;
            LIST_EACH (other, db.rules)
                found |= other->log.signatures.count > 0 && glob_matches(*glob, other->id);
            if (!found)
                fail_msg("%s follows %s, which no signature shows", rule->id, *glob);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(samples_name_their_fault_and_near_misses_do_not),
        TEST(no_sample_gives_two_causes),
        TEST(echoes_follow_faults_that_logs_can_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
