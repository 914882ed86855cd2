/* Reads the conditions of a rule file. */
#include "rules/db_parts.h"

#include "base/text.h"
#include "rules/match.h"
#include "shared/protocol/events.h"

static bool names_a_check(const char *pattern)
{
    for (size_t i = 0; i < catalogue_count; i++)
        if (glob_matches(pattern, catalogue[i].id))
            return true;
    return false;
}

string_list read_check_globs(const struct fields *parent)
{
    string_list globs = fields_strings(parent, "checks", OPTIONAL);
    LIST_EACH (pattern, globs)
        if (!names_a_check(*pattern))
            fields_complain(
                parent, "checks",
                arena_format(parent->arena, "has \"%s\", which matches no check", *pattern));
    return globs;
}

fact_test_list read_fact_tests(const struct fields *parent)
{
    const struct fields facts = fields_object(parent, "facts", OPTIONAL);
    const cJSON *member = NULL;
    fact_test_list tests = {0};

    cJSON_ArrayForEach (member, facts.object) {
        if (*facts.problem)
            break;
        struct fact_test test = {.name = arena_copy(facts.arena, member->string),
                                 .patterns = fields_strings(&facts, member->string, REQUIRED)};
        if (!text_starts_with(test.name, FACT_ENV_PREFIX))
            test.name = fields_folded(&facts, test.name);
        if (!fact_is_known(test.name))
            fields_complain(&facts, test.name, "is not a fact that mpidoctor measures");
        LIST_EACH (pattern, test.patterns)
            if (!fact_pattern_is_valid(*pattern))
                fields_complain(&facts, test.name,
                                "has version bounds not of the form \">=1.2 <3\"");
        LIST_ADD(facts.arena, tests, test);
    }
    return tests;
}

struct condition read_condition(const struct fields *parent)
{
    struct fields when = fields_object(parent, "when", OPTIONAL);
    fields_allow_only(&when, "checks variants symptoms detail output facts");
    struct condition condition = {
        .checks = read_check_globs(&when),
        .variants = fields_strings(&when, "variants", OPTIONAL),
        .symptoms = fields_strings(&when, "symptoms", OPTIONAL),
        .detail = fields_strings(&when, "detail", OPTIONAL),
        .output = fields_strings(&when, "output", OPTIONAL),
    };
    LIST_EACH (symptom, condition.symptoms)
        if (symptom_from_name(fields_folded(&when, *symptom)) == SYMPTOM_COUNT)
            fields_complain(&when, "symptoms", "may hold only wrong-data, error, crash and hang");
    condition.facts = read_fact_tests(&when);
    return condition;
}
