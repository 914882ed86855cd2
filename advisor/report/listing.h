/* The forms of `cache list`. The entries must have been stamped. */
#pragma once

#include "reuse/fit.h"
#include "store/result_files.h"

void listing_print(const struct query *query, const struct stored_results *results, FILE *out);
char *listing_to_json(const struct query *query, const struct stored_results *results);
