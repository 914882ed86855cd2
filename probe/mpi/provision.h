/* Gets a check what it needs: enough ranks, a GPU, NCCL, and buffers within the budget. */
#pragma once

#include "mpi/step.h"
#include "shared/base/error.h"

/* Fails when this rank cannot run the check. */
owned_error provision_check(struct probe *probe, const struct check *check);

/* Reserves the host buffers. Returns how many bytes of each the plan will use, or 0. */
size_t provision_before_start(struct probe *probe);

/* NULL unless the check runs on a pair. */
const struct pair *provision_pair(const struct team *team, const struct check *check);
