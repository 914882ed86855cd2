#pragma once

#include "mpi/probe.h"

/* Tests the pairs among the ranks of --leaders, where forming the team would hang. */
_Noreturn void pairs_run_alone(struct probe *probe);
