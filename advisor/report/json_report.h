/* The --json form. Keys are a public contract: add to them, and never rename one. */
#pragma once

#include "base/json.h"
#include "report/report.h"

char *report_to_json(const struct report *report);

/*
 * For a report that others will read. Its cures are whole, as scripts apply them, and earlier
 * releases kept the launch line whole too.
 */
void report_withhold_secrets(struct arena *arena, cJSON *parent);

/* The same on its text. NULL for NULL, and for what is no JSON. */
char *report_json_without_secrets(struct arena *arena, const char *json);
