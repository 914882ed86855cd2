/* Parts of a rule in the words and the JSON that `explain` and `list` share. */
#pragma once

#include "base/json.h"
#include "rules/db.h"

/* Such as "A=1, add cuda to UCX_TLS"; NULL for plain advice. */
const char *remedy_action(struct arena *arena, const struct remedy *remedy);

/* The versions or set-ups that it is for; NULL when it is for all. */
const char *remedy_scope(struct arena *arena, const struct remedy *remedy);

/* Such as "mpi.family is Open MPI and mpi.version is >=5". */
const char *fact_tests_in_words(struct arena *arena, fact_test_list tests);

/* NULL when no check can confirm the fault. */
const char *rule_check_command(struct arena *arena, const struct rule *rule);

/* "check", "explain" or both. */
string_list rule_found_by(struct arena *arena, const struct rule *rule);

const char *reproduced_name(enum reproduced reproduced);

/* Adds cause, layer, confirm, versions, reproduced and remedies. */
void rule_add_background(struct arena *arena, cJSON *entry, const struct rule *rule);

/* Adds how it is found: found_by, echo, follows, signatures and clues. */
void rule_add_detection(struct arena *arena, cJSON *entry, const struct rule *rule);
