/* One finding's part of the bug report. */
#pragma once

#include "bug_report/document.h"

void finding_section_print(const struct markdown *markdown, const cJSON *record,
                           const struct attachment *attachment);
