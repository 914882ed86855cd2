/* The launch line that works, the pairs of hosts, and the hosts to avoid. */
#pragma once

#include "report/report.h"

void topology_print_launcher(const struct report *report, const struct page *page);

void topology_print(const struct report *report, const struct page *page);

void topology_add_json(const struct report *report, cJSON *root);
