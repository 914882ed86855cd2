/* How the job that a result was measured on compares with another. */
#pragma once

#include "stack/job.h"

#include <stdbool.h>

bool job_spans_hosts(const struct job *job);
bool job_has_hosts(const struct job *job, string_list hosts);

/* It had traffic between hosts, and within one, if `job` has. */
bool job_was_as_wide(const struct job *measured, const struct job *job);
bool job_ran_on_nodes_like(const struct job *measured, const struct job *job);

/* Any launcher will do for a `job` that does not know its own. */
bool job_had_line_of(const struct job *measured, const struct job *job);

/* The same line from the same kind of host, where its hosts cannot be told or go by other names. */
bool jobs_have_same_request(const struct job *a, const struct job *b);
bool jobs_have_same_variables(const struct job *a, const struct job *b);
