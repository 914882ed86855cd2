/* A reduction as C text: its type, its inputs, and what the operator must do with two of them. */
#pragma once

#include "bug_report/template.h"
#include "shared/cases/reductions.h"

void arithmetic_describe(struct template_fill *fill, const struct reduction *reduction);
