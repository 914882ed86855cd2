#include "model/capability.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

bool check_is_uncommon(const struct check *check)
{
    return check_is_in(check, FAMILY_DEVICE_POINTERS) &&
           (check->schedule == SCHEDULE_FULL || check->memory != MEMORY_DEVICE);
}

static bool cell_is_named(const struct check *cell, const char *name)
{
    const char *slash = strchrnul(name, '/');
    const char *memory = memory_kind_name(cell->memory);
    const size_t length = (size_t)(slash - name);

    if (strcasecmp(name, memory) == 0)
        return cell->schedule == SCHEDULE_QUICK;
    return strncasecmp(name, cell->cell.operation, length) == 0 && !cell->cell.operation[length] &&
           (*slash ? strcasecmp(slash + 1, memory) == 0 : cell->memory == MEMORY_DEVICE);
}

/* Whether `check` runs at every size what `cell` runs at one. */
static bool extends_cell(const struct check *check, const struct check *cell)
{
    if (check_is_in(cell, FAMILY_DERIVED_TYPES))
        return check_is_in(check, FAMILY_DERIVED_TYPES);
    return !check_is_in(check, FAMILY_DERIVED_TYPES) && check_makes_call_of(check, cell);
}

bool capability_covers(const char *name, const struct check *check)
{
    if (family_from_name(name) == FAMILY_NCCL)
        return check_is_in(check, FAMILY_NCCL);
    if (!check_is_in(check, FAMILY_DEVICE_POINTERS))
        return false;
    if (strcasecmp(name, CAPABILITY_GPU_AWARE) == 0)
        return !check_is_uncommon(check);
    if (check_is_cell(check))
        return cell_is_named(check, name);
    if (check_is_uncommon(check) || strcasecmp(name, memory_kind_name(MEMORY_DEVICE)) == 0)
        return false;
    LIST_EACH (cell, catalogue())
        if (check_is_cell(cell) && cell->memory == MEMORY_DEVICE && cell_is_named(cell, name))
            return extends_cell(check, cell);
    return false;
}

const char *capability_forms(struct arena *arena)
{
    string_list operations = {0};
    string_list memories = {0};

    LIST_EACH (check, catalogue()) {
        if (!check_is_cell(check))
            continue;
        strings_add_once(arena, &operations, check->cell.operation);
        strings_add_once(arena, &memories, memory_kind_name(check->memory));
    }
    return arena_format(arena,
                        "gpu-aware, nccl, an operation (%s), a memory (%s) or OPERATION/MEMORY",
                        text_join(arena, operations, ", "), text_join(arena, memories, ", "));
}

const char *capability_link(const char *name)
{
    LIST_EACH (check, catalogue())
        if (capability_covers(name, check))
            return check->link;
    return NULL;
}

bool capability_is_valid(const char *name)
{
    return capability_link(name) != NULL;
}

bool capabilities_cover(string_list names, const struct check *check)
{
    LIST_EACH (name, names)
        if (capability_covers(*name, check))
            return true;
    return false;
}

static bool job_lacks_ranks_for(struct job_size job, const struct check *check)
{
    return (check->participants == RANKS_PAIR_BETWEEN_HOSTS && job.hosts < 2) ||
           (check->participants == RANKS_PAIR_WITHIN_HOST && job.ranks <= job.hosts);
}

struct capability_result capability_judge(const char *name, outcome_list outcomes,
                                          struct job_size job)
{
    const char *first_skip = NULL;
    bool any_passed = false;
    bool any_left_out = false;

    LIST_EACH (check, catalogue()) {
        if (!capability_covers(name, check))
            continue;
        const struct outcome *outcome = outcome_of(outcomes, check);
        if (outcome && outcome->status == STATUS_FAIL)
            return (struct capability_result){.state = CAPABILITY_FAILS};
        if (outcome && outcome->status == STATUS_PASS)
            any_passed = true;
        else if (job.ranks > 1 && job_lacks_ranks_for(job, check))
            continue;
        else if (!outcome)
            any_left_out = true;
        else if (!first_skip)
            first_skip = outcome->reason;
    }
    if (first_skip || !any_passed)
        return (struct capability_result){CAPABILITY_UNTESTED,
                                          first_skip ? first_skip : "its checks were left out"};
    return any_left_out ? (struct capability_result){CAPABILITY_PARTLY_TESTED,
                                                     "some of its checks were left out"}
                        : (struct capability_result){.state = CAPABILITY_WORKS};
}
