/* What a host is like: its networks and its limits. */
#pragma once

#include "runtime/reporter.h"

/* `mpi` is the first line of the library's banner. */
void host_report(struct reporter *reporter, const char *mpi);
