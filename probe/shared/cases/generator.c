#include "shared/cases/generator.h"

#include <string.h>

int case_names_index(struct case_names names, const char *name)
{
    for (size_t i = 0; name && i < names.count; i++)
        if (strcmp(name, names.items[i]) == 0)
            return (int)i;
    return -1;
}
