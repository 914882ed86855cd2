#include "store/entry.h"

#include "base/text.h"

const char *scope_name(enum scope scope)
{
    static const char *const names[SCOPE_COUNT] = {[SCOPE_STACK] = "stack",
                                                   [SCOPE_NODE_KIND] = "node-kind",
                                                   [SCOPE_HOSTS] = "hosts",
                                                   [SCOPE_JOB] = "job"};
    return names[scope];
}

settings entry_cures(struct arena *arena, const struct entry *entry)
{
    settings cures = {0};
    LIST_EACH (finding, entry->findings)
        cures = settings_merge(arena, cures, finding->cure);
    return cures;
}

bool entry_ran(const struct entry *entry, const char *check)
{
    return strings_contain(entry->passed, check) || strings_contain(entry->failed, check);
}

bool entry_planned(const struct entry *entry, const char *check)
{
    return entry_ran(entry, check) || strings_contain(entry->skipped, check);
}

bool entry_had_gpu(const struct entry *entry)
{
    return entry_ran(entry, "gpu.driver");
}

static size_t checks_with(const struct stored_finding *finding, unsigned flags)
{
    size_t count = 0;
    LIST_EACH (id, finding->checks) {
        const struct check_info *check = catalogue_find(*id);
        count += check && (check->flags & flags);
    }
    return count;
}

bool stored_finding_is_all(const struct stored_finding *finding, unsigned flags)
{
    return finding->checks.count > 0 && checks_with(finding, flags) == finding->checks.count;
}

bool stored_finding_has_any(const struct stored_finding *finding, unsigned flags)
{
    return checks_with(finding, flags) > 0;
}
