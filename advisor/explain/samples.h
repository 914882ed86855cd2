/* Holds a rule's signatures against their samples and near misses. */
#pragma once

#include "rules/db.h"

/* NULL when `log` names the fault first, and by this signature; else what it gives instead. */
error_text sample_problem(struct arena *arena, const struct db *db, const struct rule *rule,
                          size_t signature, const char *log);

/* Each names the rule's file and the field. `rule` is one of `db`. */
string_list samples_check(struct arena *arena, const struct db *db, const struct rule *rule);
