#include "explain/stored_result.h"

#include "base/text.h"
#include "rules/match.h"

#include <unistd.h>

enum {
    SAME_FAULT_SCORE = 30,
    CHECKS_PASSED_SCORE = -20,
};

static fact_list facts_of(struct arena *arena, const cJSON *result)
{
    const cJSON *stored = cJSON_GetObjectItem(cJSON_GetObjectItem(result, "stack"), "facts");
    const cJSON *member = NULL;
    fact_list facts = {0};

    cJSON_ArrayForEach (member, stored)
        if (member->string && cJSON_IsString(member))
            LIST_ADD(arena, facts, (struct fact){member->string, member->valuestring});
    return facts;
}

static bool has_fault(const cJSON *result, const char *id)
{
    const cJSON *findings = cJSON_GetObjectItem(result, "findings");
    const cJSON *finding = NULL;
    cJSON_ArrayForEach (finding, findings)
        if (text_equal(json_text(finding, "fault"), id))
            return true;
    return false;
}

static bool all_that_ran_passed(const cJSON *result, string_list globs)
{
    const cJSON *checks = cJSON_GetObjectItem(result, "checks");
    const cJSON *check = NULL;
    bool passed = false;

    cJSON_ArrayForEach (check, checks) {
        const char *id = json_text(check, "id");
        const char *status = json_text(check, "status");
        LIST_EACH (glob, globs) {
            if (!id || !glob_matches(*glob, id) || text_equal(status, "skip"))
                continue;
            if (!text_equal(status, "pass"))
                return false;
            passed = true;
        }
    }
    return passed;
}

static void add(struct arena *arena, struct stored_evidence *evidence, int score,
                const char *reason)
{
    evidence->score += score;
    LIST_ADD(arena, evidence->reasons,
             arena_format(arena, "%sstored result: %s", score < 0 ? "against it, " : "", reason));
}

struct stored_evidence stored_result_evidence(struct arena *arena, const cJSON *result,
                                              const struct rule *rule)
{
    const fact_list facts = facts_of(arena, result);
    struct stored_evidence evidence = {0};

    if (has_fault(result, rule->id))
        add(arena, &evidence, SAME_FAULT_SCORE, "'mpidoctor check' found the same fault");
    else if (all_that_ran_passed(result, rule->confirm.checks))
        add(arena, &evidence, CHECKS_PASSED_SCORE, "the checks for it passed");
    LIST_EACH (clue, rule->log.clues)
        if (facts.count > 0 && clue->facts.count > 0 &&
            fact_tests_hold(clue->facts, facts, environ))
            add(arena, &evidence, clue->score, clue->text);
    return evidence;
}
