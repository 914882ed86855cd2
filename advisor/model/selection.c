#include "model/selection.h"

#include "base/text.h"
#include "model/capability.h"
#include "rules/match.h"

#include <string.h>
#include <strings.h>

static bool names_check(const char *name, const struct check_info *check)
{
    const size_t length = strlen(name);
    for (const char *part = check->id; *part; part += strcspn(part, "."), part += *part == '.')
        if (strncasecmp(part, name, length) == 0 && (part[length] == '.' || part[length] == '\0'))
            return true;
    return glob_matches(name, check->id);
}

static bool any_names_check(string_list names, const struct check_info *check)
{
    LIST_EACH (name, names)
        if (names_check(*name, check))
            return true;
    return false;
}

static bool is_in_level(const struct selection *selection, const struct check_info *check)
{
    return check_in_level(check, selection->level) ||
           capabilities_cover(selection->capabilities, check);
}

static const char *excluded_itself(const struct selection *selection,
                                   const struct check_info *check)
{
    if (check->flags & CHECK_IMPLICIT)
        return NULL;
    if (!is_in_level(selection, check))
        return "not in this level";
    if (any_names_check(selection->skip, check))
        return "left out by --skip";
    if (selection->only.count > 0 && !any_names_check(selection->only, check))
        return "left out by --only";
    return NULL;
}

/* Without what it comes after, a bad driver would be blamed on MPI, and one crash become dozens. */
static bool is_prerequisite(const struct selection *selection, const struct check_info *check)
{
    for (const struct check_info *other = check + 1; other < catalogue + catalogue_count; other++) {
        bool wanted = false;
        for (const struct check_info *each = other; each->after && !wanted;
             each = catalogue_find(each->after))
            wanted = strcmp(each->after, check->id) == 0;
        if (wanted && !excluded_itself(selection, other))
            return true;
    }
    return false;
}

const char *selection_excludes(const struct selection *selection, const struct check_info *check)
{
    const char *reason = excluded_itself(selection, check);
    bool may_be_needed =
        reason && (check->flags & (CHECK_GPU | CHECK_GATE)) && !(check->flags & CHECK_CELL);
    if (may_be_needed && !any_names_check(selection->skip, check) &&
        is_prerequisite(selection, check))
        return NULL;
    return reason;
}

plan selection_plan(struct arena *arena, const struct selection *selection)
{
    plan items = {0};
    for (size_t i = 0; i < catalogue_count; i++)
        if (!selection_excludes(selection, &catalogue[i]))
            LIST_ADD(arena, items, (struct plan_item){.check = &catalogue[i]});
    return items;
}

static bool names_any_in_level(const char *name, const struct selection *selection)
{
    for (size_t i = 0; i < catalogue_count; i++)
        if (is_in_level(selection, &catalogue[i]) && names_check(name, &catalogue[i]))
            return true;
    return false;
}

static const char *find_unknown(struct arena *arena, const char *option, string_list names)
{
    LIST_EACH (name, names)
        if (!names_any_in_level(*name, &(struct selection){.level = LEVEL_FULL}))
            return arena_format(arena, "%s: there is no check '%s'; see 'mpidoctor list checks'",
                                option, text_printable(arena, *name, 100));
    return NULL;
}

const char *selection_validate(struct arena *arena, const struct selection *selection)
{
    const char *problem = find_unknown(arena, "--only", selection->only);
    LIST_EACH (name, selection->only)
        if (!problem && !names_any_in_level(*name, selection))
            problem = arena_format(arena, "--only: '%s' needs --level full", *name);
    return problem ? problem : find_unknown(arena, "--skip", selection->skip);
}
