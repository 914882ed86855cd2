/* UCX's memory domains. Built from ucx_domains.c, or ucx_without_header.c when uct.h is missing. */
#pragma once

#include "gpu/backends.h"
#include "runtime/reporter.h"

/* Asks the UCX that MPI has loaded; reports nothing when there is none. */
void ucx_report_domains(struct reporter *reporter, const struct gpu_backend *backend);
