/* What a stored result of `check`, in the form of its --json, says about a fault. */
#pragma once

#include "base/json.h"
#include "rules/db.h"

struct stored_evidence {
    int score;
    string_list reasons;
};

/* `result` may be NULL, or lack any part. */
struct stored_evidence stored_result_evidence(struct arena *arena, const cJSON *result,
                                              const struct rule *rule);
