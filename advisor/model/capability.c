#include "model/capability.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

#define TABLE_ID "gpu.table"

const struct check_info table_check = {
    .id = TABLE_ID,
    .link = "https://docs.open-mpi.org/en/v5.0.x/tuning-apps/networking/cuda.html",
    .summary =
        "each operation on each kind of GPU memory, small and large, within and between hosts",
};

struct cell cell_of(struct arena *arena, const struct check_info *check)
{
    string_list parts = text_split(arena, check->id + strlen(TABLE_ID), ".");
    return (struct cell){.operation = parts.items[0],
                         .memory = parts.items[1],
                         .size = parts.items[2],
                         .distance = parts.items[3]};
}

bool check_is_uncommon(const struct check_info *check)
{
    return (check->flags & CHECK_DEVICE_POINTERS) &&
           (check->flags & (CHECK_FULL | CHECK_OTHER_MEMORY));
}

/* Whether the word at `a`, up to a dot or a slash, is the one at `b`. */
static bool same_word(const char *a, const char *b)
{
    size_t length = strcspn(a, "./");
    return length == strcspn(b, "./") && strncasecmp(a, b, length) == 0;
}

/* The checks that try an operation on plain device memory at every size. */
static bool is_ladder_of(const char *operation, const struct check_info *check)
{
    if (same_word(operation, "allgatherv-derived"))
        return strstr(check->id, ".derived") != NULL;
    bool is_send = same_word(operation, "send") || same_word(operation, "isend");
    return strstr(check->id, ".contiguous") &&
           same_word(is_send ? "p2p" : operation, check->id + strlen("gpu."));
}

bool capability_covers(const char *name, const struct check_info *check)
{
    if (strcasecmp(name, "nccl") == 0)
        return check->flags & CHECK_NCCL;
    if (!(check->flags & CHECK_DEVICE_POINTERS) || strchr(name, '.'))
        return false;
    if (strcasecmp(name, CAPABILITY_GPU_AWARE) == 0)
        return !check_is_uncommon(check);

    const char *slash = strchr(name, '/');
    const char *memory = slash ? slash + 1 : "device";
    if (strchr(memory, '/'))
        return false;
    if (!(check->flags & CHECK_CELL))
        return !check_is_uncommon(check) && same_word(memory, "device") &&
               is_ladder_of(name, check);

    const char *cell_operation = check->id + strlen(TABLE_ID ".");
    const char *cell_memory = strchr(cell_operation, '.') + 1;
    if (!slash && same_word(name, cell_memory))
        return !(check->flags & CHECK_FULL);
    return same_word(name, cell_operation) && same_word(memory, cell_memory);
}

const char *capability_forms(struct arena *arena)
{
    string_list operations = {0};
    string_list memories = {0};

    for (size_t i = 0; i < catalogue_count; i++) {
        if (!(catalogue[i].flags & CHECK_CELL))
            continue;
        const struct cell cell = cell_of(arena, &catalogue[i]);
        strings_add_once(arena, &operations, cell.operation);
        strings_add_once(arena, &memories, cell.memory);
    }
    return arena_format(arena,
                        "gpu-aware, nccl, an operation (%s), a memory (%s) or OPERATION/MEMORY",
                        text_join(arena, operations, ", "), text_join(arena, memories, ", "));
}

bool capability_is_valid(const char *name)
{
    for (size_t i = 0; i < catalogue_count; i++)
        if ((catalogue[i].flags & (CHECK_CELL | CHECK_NCCL)) &&
            capability_covers(name, &catalogue[i]))
            return true;
    return false;
}

bool capabilities_cover(string_list names, const struct check_info *check)
{
    LIST_EACH (name, names)
        if (capability_covers(*name, check))
            return true;
    return false;
}

bool capability_is_shown(outcome_list outcomes, const char *name, const char **why_not)
{
    const char *skipped = NULL;
    bool any_passed = false;
    bool complete = true;

    LIST_EACH (outcome, outcomes) {
        if (!capability_covers(name, outcome->check))
            continue;
        if (outcome->status == STATUS_FAIL) {
            *why_not = NULL;
            return false;
        }
        any_passed |= outcome->status == STATUS_PASS;
        if (outcome->status != STATUS_SKIP)
            continue;
        skipped = skipped ? skipped : outcome->reason;
        /* A job has no cells within a host, or none between hosts, just by its shape. */
        complete = complete && (outcome->check->flags & CHECK_CELL);
    }
    *why_not = skipped ? skipped : "its checks were left out";
    return any_passed && complete;
}
