/* A GPU fault stops only a job that needs what it breaks, and that has no way round it. */
#pragma once

#include "reuse/advice.h"

/* Adds what --app and --require make of the concerns. `usable` are the entries that fit.
 */
void needs_apply(const struct query *query, entry_list usable, struct advice *advice);
