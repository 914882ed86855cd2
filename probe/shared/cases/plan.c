#include "shared/cases/plan.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

void plan_item_print(const struct plan_item *item, FILE *out)
{
    fputs(item->check->id, out);
    if (!item->variant && item->size_count == 0 && item->repeat == 0)
        return;
    fprintf(out, ":%s:", item->variant ? item->variant : "");
    for (size_t i = 0; i < item->size_count; i++)
        fprintf(out, "%s%zu", i ? "," : "", item->sizes[i]);
    fprintf(out, ":%u", item->repeat);
}

static bool parse_number(const char *text, size_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && *end == '\0' && errno == 0;
}

bool plan_item_parse(char *text, struct plan_item *item)
{
    struct plan_item parsed = {.check = catalogue_find(strsep(&text, ":"))};
    const char *variant = strsep(&text, ":");
    char *sizes = strsep(&text, ":");
    size_t repeat = 0;

    if (!parsed.check || (text && !parse_number(text, &repeat)) || repeat > UINT_MAX)
        return false;
    while (sizes && *sizes) {
        if (parsed.size_count == PLAN_MOST_SIZES ||
            !parse_number(strsep(&sizes, ","), &parsed.sizes[parsed.size_count++]))
            return false;
    }
    parsed.variant = variant && *variant ? variant : NULL;
    parsed.repeat = (unsigned)repeat;
    *item = parsed;
    return true;
}
