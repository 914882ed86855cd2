/* The --json form. Keys are a public contract: add to them, and never rename one. */
#pragma once

#include "report/report.h"

char *report_to_json(const struct report *report);
