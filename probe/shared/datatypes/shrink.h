/* Makes a failing case smaller, one change at a time, for as long as it still fails. */
#pragma once

#include "shared/datatypes/type_case.h"

enum type_trial {
    TRIAL_PASSED,
    TRIAL_FAILED,
    TRIAL_FATAL, /* it failed, and nothing more can be tried in this process */
};

typedef enum type_trial type_case_trier(void *context, const struct type_case *type_case);

/*
 * Returns the last case that failed; `failing` itself is not tried. Only telling cases are tried,
 * the smallest first, so that a fault that ends the process gains the most from each launch.
 */
struct type_case type_case_shrink(struct type_case failing, type_case_trier *try, void *context);
