#include "stack/forwarding.h"

#include "base/text.h"

#include <stdlib.h>

#define ENV_LIST "OMPI_MCA_mca_base_env_list"

/*
 * Before version 5, mpirun refuses ENV_LIST together with a -x flag, or with its second list, the
 * one behind --tune. That second list goes with -x, so it is the one for a user who has no first.
 */
static const char *list_variable(char *const *environment, fact_list facts)
{
    const char *version = facts_get(facts, FACT_MPI_VERSION);
    const bool is_old = version && strtol(version, NULL, 10) < 5;
    return is_old && !environment_value(environment, ENV_LIST) ? ENV_LIST "_internal" : ENV_LIST;
}

settings forwarding_add(struct arena *arena, char *const *environment, fact_list facts,
                        settings changes)
{
    if (!text_equal(facts_get(facts, FACT_MPI_FAMILY), "Open MPI"))
        return changes;
    const char *delimiter = environment_value(environment, ENV_LIST "_delimiter");
    struct change list = {.name = list_variable(environment, facts)};

    delimiter = delimiter ? delimiter : ";";
    list.from = environment_value(environment, list.name);
    string_list names = text_split(arena, list.from, delimiter);
    LIST_EACH (change, changes) {
        if (change->to && !text_starts_with(change->name, "OMPI_") &&
            !strings_contain(names, change->name)) {
            LIST_ADD(arena, names, change->name);
            list.purpose = change->purpose;
        }
    }
    list.to = text_join(arena, names, delimiter);
    return settings_merge(arena, changes,
                          (settings){.items = &list, .count = list.purpose != NULL});
}

bool change_only_forwards(const struct change *change)
{
    return text_starts_with(change->name, ENV_LIST);
}

settings forwarding_among(struct arena *arena, settings changes)
{
    settings found = {0};
    LIST_EACH (change, changes)
        if (change_only_forwards(change))
            LIST_ADD(arena, found, *change);
    return found;
}

const char *forwarding_caveat(settings changes)
{
    if (!settings_find(changes, ENV_LIST "_internal"))
        return NULL;
    return "These settings can be combined with mpirun's -x options, but not with --tune or "
           "mca_base_env_list. If you use one of those, unset " ENV_LIST
           "_internal and add the variables that it lists to your own list.";
}
