/* The JSON report of a check, read back. Any key may be missing, as older reports have fewer. */
#pragma once

#include "base/json.h"
#include "checks/catalogue.h"
#include "settings/settings.h"

/* One check's part in a finding. */
struct failing_case {
    const char *id;
    const struct check *check; /* NULL for one that this version does not know */
    const cJSON *evidence;     /* NULL when the report does not keep it */
    const char *variant;
    long long bytes;            /* the smallest size seen to fail; -1 for none */
    long long reproduced_bytes; /* one that failed again in a launch of its own; -1 for none */
    bool intermittent;
};

typedef LIST(struct failing_case) case_list;
typedef LIST(const cJSON *) json_list;

/* `*record` is for the caller to delete. */
error_text record_read(struct arena *arena, const char *path, cJSON **record);

/* The member at a path such as "stack/gpu_aware/built"; NULL when there is none. */
cJSON *record_at(struct arena *arena, const cJSON *object, const char *path);

/* An object of variables, in which null is unset. Those with no valid name are left out. */
settings record_settings(struct arena *arena, const cJSON *object);

bool finding_json_is_warning(const cJSON *finding);

/* Failures first. */
json_list record_findings(struct arena *arena, const cJSON *record);

/* The best for a program first: those that come back, then the smallest. */
case_list record_cases(struct arena *arena, const cJSON *record, const cJSON *finding);

/* By rank; none when the ranks never made one world. */
string_list record_host_of_each_rank(struct arena *arena, const cJSON *record);
