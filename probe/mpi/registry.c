#include "mpi/check.h"

/* These have no steps. */
const struct check check_implicit = {0};
const struct check check_inspection = {0};

static const struct check *const checks[] = {
#define CHECK(id, code, ...) &check_##code,
#include "shared/cases/checks.def"
#undef CHECK
};

const struct check *check_of(const struct check_info *info)
{
    return checks[info - catalogue];
}
