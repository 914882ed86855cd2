/* Stored advice in words, for standard error or a job's output. */
#pragma once

#include "reuse/advice.h"

/* Lines about the user's faulty values and each open fault. `stopping_only` leaves out the rest. */
string_list notice_lines(struct arena *arena, const struct advice *advice, bool stopping_only);

/* Such as "2026-01-31 14:05". */
const char *notice_time(struct arena *arena, const struct entry *entry);
