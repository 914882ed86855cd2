/* The capability table, the price of device pointers, and the application's advice. */
#pragma once

#include "report/report.h"

void gpu_report_print(const struct report *report, const struct page *page);

void gpu_report_add_json(const struct report *report, cJSON *root);
