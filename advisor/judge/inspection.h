/* Checks that are judged from what the ranks reported or the stack printed, and not by a step. */
#pragma once

#include "judge/judge.h"

/* `outcome` is as the probe left it: a pass if the ranks had what the check needs, else a skip. */
void inspection_run(const struct transcript *transcript, const struct expectation *expectation,
                    struct link_map *pairs, struct outcome *outcome);
