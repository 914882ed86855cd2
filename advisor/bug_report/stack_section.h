#pragma once

#include "bug_report/document.h"

/* Versions, topology and settings. */
void stack_section_print(const struct markdown *markdown, const cJSON *record);
