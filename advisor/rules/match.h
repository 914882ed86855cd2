/* Which rules and remedies fit what was seen. */
#pragma once

#include "model/facts.h"
#include "model/outcome.h"
#include "rules/db.h"

struct situation {
    const struct check *check;
    const struct evidence *evidence;
    fact_list facts;
    char *const *environment; /* for facts named "env.NAME" */
};

bool fact_pattern_is_valid(const char *pattern);
bool fact_pattern_matches(const char *pattern, const char *value);
bool fact_tests_hold(fact_test_list tests, fact_list facts, char *const *environment);
bool condition_holds(const struct condition *condition, const struct situation *situation);

/* The first rule that fits, from the one behind `after` (NULL: from the start). Never NULL. */
const struct rule *rule_for(const struct db *db, const struct situation *situation,
                            const struct rule *after);
