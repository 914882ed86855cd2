/* The --json form. Keys are a public contract: add to them, and never rename one. */
#pragma once

#include "report/report.h"

char *report_to_json(const struct report *report);

/* Earlier releases kept the launch line whole. NULL for NULL, and for what is no JSON. */
char *report_json_without_secrets(struct arena *arena, const char *json);
