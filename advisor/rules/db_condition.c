/* Reads the conditions of a rule file. */
#include "rules/db_parts.h"

#include "base/text.h"
#include "model/selection.h"
#include "rules/match.h"
#include "shared/protocol/events.h"

static bool names_a_check(const char *pattern)
{
    LIST_EACH (check, catalogue())
        if (glob_matches(pattern, check->id))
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

static unsigned read_families(const struct fields *when)
{
    const string_list names = fields_strings(when, "families", OPTIONAL);
    unsigned families = 0;

    LIST_EACH (name, names) {
        families |= family_from_name(*name);
        if (!family_from_name(*name))
            fields_complain(
                when, "families",
                arena_format(when->arena, "may hold only %s, not \"%s\"",
                             text_join(when->arena, family_names(when->arena, ~0U), ", "), *name));
    }
    return families;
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
    fields_allow_only(&when, "families checks variants symptoms detail output facts");
    struct condition condition = {
        .families = read_families(&when),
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
