#include "rules/match.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static unsigned long next_component(const char **version)
{
    if (!isdigit((unsigned char)**version))
        return 0;
    char *end = NULL;
    unsigned long component = strtoul(*version, &end, 10);
    *version = end + (*end == '.');
    return component;
}

/* By numbers only, so 4.1 equals 4.1.0 and 4.1.0rc2. */
static int compare_versions(const char *a, const char *b)
{
    while (isdigit((unsigned char)*a) || isdigit((unsigned char)*b)) {
        unsigned long left = next_component(&a);
        unsigned long right = next_component(&b);
        if (left != right)
            return left < right ? -1 : 1;
    }
    return 0;
}

struct bound {
    bool below;
    bool or_equal;
    const char *version;
};

/* Returns what follows the bound, or NULL when there is no bound at `text`. */
static const char *read_bound(const char *text, struct bound *bound)
{
    if (*text != '<' && *text != '>')
        return NULL;
    bound->below = *text++ == '<';
    bound->or_equal = *text == '=';
    text += bound->or_equal;
    bound->version = text += strspn(text, " ");
    if (!isdigit((unsigned char)*text))
        return NULL;
    text += strspn(text, "0123456789.");
    return text + strspn(text, " ,");
}

static bool is_bounds(const char *pattern)
{
    return *pattern == '<' || *pattern == '>';
}

bool fact_pattern_is_valid(const char *pattern)
{
    struct bound bound;
    if (!is_bounds(pattern))
        return true;
    while (pattern && *pattern)
        pattern = read_bound(pattern, &bound);
    return pattern != NULL;
}

bool fact_pattern_matches(const char *pattern, const char *value)
{
    if (!is_bounds(pattern))
        return glob_matches(pattern, value);
    if (!isdigit((unsigned char)*value))
        return false;
    for (struct bound bound; (pattern = read_bound(pattern, &bound));) {
        int order = compare_versions(value, bound.version);
        if (order == 0 ? !bound.or_equal : (order < 0) != bound.below)
            return false;
    }
    return true;
}

static bool any_matches(string_list patterns, const char *value,
                        bool (*matches)(const char *pattern, const char *value))
{
    LIST_EACH (pattern, patterns)
        if (value && matches(*pattern, value))
            return true;
    return patterns.count == 0;
}

static bool any_shows(string_list pieces, string_list lines)
{
    LIST_EACH (piece, pieces)
        LIST_EACH (line, lines)
            if (strstr(*line, *piece))
                return true;
    return pieces.count == 0;
}

bool fact_tests_hold(fact_test_list tests, fact_list facts, char *const *environment)
{
    LIST_EACH (test, tests) {
        const char *value =
            text_starts_with(test->name, FACT_ENV_PREFIX)
                ? environment_value(environment, test->name + strlen(FACT_ENV_PREFIX))
                : facts_get(facts, test->name);
        if (!any_matches(test->patterns, value, fact_pattern_matches) &&
            (value || !strings_contain(test->patterns, "none")))
            return false;
    }
    return true;
}

bool condition_holds(const struct condition *condition, const struct situation *situation)
{
    const struct evidence *evidence = situation->evidence;
    const char *detail = evidence->detail;
    return fact_tests_hold(condition->facts, situation->facts, situation->environment) &&
           (!condition->families || check_is_in(situation->check, condition->families)) &&
           any_matches(condition->checks, situation->check->id, glob_matches) &&
           any_matches(condition->variants, evidence->variant, glob_matches) &&
           any_matches(condition->symptoms, symptom_name(evidence->symptom), glob_matches) &&
           any_shows(condition->detail, (string_list){.items = &detail, .count = detail != NULL}) &&
           any_shows(condition->output, evidence->output);
}

const struct rule *rule_for(const struct db *db, const struct situation *situation,
                            const struct rule *after)
{
    /* A site can narrow the catch-all rule, and a fault must be reported all the same. */
    static const struct rule last_resort = {
        .id = "unknown", .summary = "no rule describes this fault", .generic = true};

    LIST_EACH (rule, db->rules)
        if ((!after || rule > after) && !rule->log_only && condition_holds(&rule->when, situation))
            return rule;
    return &last_resort;
}
