#include "shared/cases/level.h"

#include <strings.h>

const char *level_name(enum level level)
{
    return level == LEVEL_FULL ? "full" : "quick";
}

bool level_from_name(const char *name, enum level *level)
{
    for (enum level each = LEVEL_QUICK; each <= LEVEL_FULL; each++) {
        if (strcasecmp(name, level_name(each)) == 0) {
            *level = each;
            return true;
        }
    }
    return false;
}

size_t level_largest_bytes(enum level level)
{
    return level == LEVEL_FULL ? FULL_LARGEST_BYTES : QUICK_LARGEST_BYTES;
}
