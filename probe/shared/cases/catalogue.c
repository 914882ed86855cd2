#include "shared/cases/catalogue.h"

#include <string.h>
#include <strings.h>

const struct check_info catalogue[] = {
#define CHECK(id_, code_, flags_, after_, link_, summary_) \
    {.id = (id_), .flags = (flags_), .after = (after_), .link = (link_), .summary = (summary_)},
#include "shared/cases/checks.def"
#undef CHECK
};

const size_t catalogue_count = sizeof catalogue / sizeof catalogue[0];

const struct check_info *catalogue_find(const char *id)
{
    for (size_t i = 0; i < catalogue_count; i++)
        if (strcmp(catalogue[i].id, id) == 0)
            return &catalogue[i];
    return NULL;
}

const struct check_info *catalogue_launch(void)
{
    return &catalogue[0];
}

const struct check_info *catalogue_pairs(void)
{
    return catalogue_find("pairs");
}

const struct check_info *catalogue_finalize(void)
{
    return &catalogue[catalogue_count - 1];
}

bool check_in_level(const struct check_info *check, enum level level)
{
    return !(check->flags & CHECK_ON_DEMAND) &&
           (level == LEVEL_FULL || !(check->flags & CHECK_FULL));
}

bool check_is_barred_by(const struct check_info *check, const struct check_info *earlier)
{
    if (earlier >= check || (earlier->flags & CHECK_INSPECTION))
        return false;
    return (earlier->flags & CHECK_GATE) ||
           ((check->flags & CHECK_MIXTURE) && !(earlier->flags & CHECK_SETUP));
}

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
