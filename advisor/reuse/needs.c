#include "reuse/needs.h"

#include "base/text.h"

#include <string.h>

static void add_outcomes(struct arena *arena, string_list ids, enum status status,
                         outcome_list *outcomes)
{
    LIST_EACH (id, ids) {
        struct outcome outcome = {
            .check = catalogue_find(*id), .status = status, .reason = "its checks were skipped"};
        if (outcome.check)
            LIST_ADD(arena, *outcomes, outcome);
    }
}

static bool shows(struct arena *arena, const struct entry *entry, string_list capabilities)
{
    outcome_list outcomes = {0};
    const struct job_size job = {.ranks = entry->job.ranks, .hosts = entry->job.hosts.count};

    add_outcomes(arena, entry->passed, STATUS_PASS, &outcomes);
    add_outcomes(arena, entry->failed, STATUS_FAIL, &outcomes);
    add_outcomes(arena, entry->skipped, STATUS_SKIP, &outcomes);
    LIST_EACH (name, capabilities)
        if (capability_judge(*name, outcomes, job).state != CAPABILITY_WORKS)
            return false;
    return true;
}

static bool any_covered(string_list capabilities, string_list ids)
{
    LIST_EACH (id, ids) {
        const struct check *check = catalogue_find(*id);
        if (check && capabilities_cover(capabilities, check))
            return true;
    }
    return false;
}

static bool is_broken(const struct advice *advice, string_list capabilities)
{
    LIST_EACH (concern, advice->concerns)
        if (concern->open && any_covered(capabilities, concern->finding->checks))
            return true;
    return false;
}

/* A result from a job with GPUs says nothing for one that has none. */
static const struct entry *entry_showing(const struct query *query, entry_list usable,
                                         string_list capabilities)
{
    LIST_EACH (entry, usable)
        if (((*entry)->fresh || query->job.gpus != GPUS_HIDDEN) &&
            shows(query->arena, *entry, capabilities))
            return *entry;
    return NULL;
}

static bool planned_all_of(const struct entry *entry, const char *capability)
{
    LIST_EACH (check, catalogue())
        if (capability_covers(capability, check) && !entry_planned(entry, check->id))
            return false;
    return true;
}

static void require(const struct query *query, entry_list usable, const char *name,
                    struct advice *advice)
{
    struct arena *arena = query->arena;
    const string_list wanted = {.items = &name, .count = 1};

    bool looked_for = false;

    if (is_broken(advice, wanted) || entry_showing(query, usable, wanted))
        return;
    LIST_EACH (entry, usable)
        looked_for |= (*entry)->fresh || planned_all_of(*entry, name);
    if (!looked_for) {
        advice->miss = arena_format(arena, "no stored result has tested %s", name);
        return;
    }

    struct stored_finding *missing = arena_zeroed(arena, 1, sizeof *missing);
    missing->known = true;
    missing->fault = "required-capability-missing";
    missing->summary = arena_format(arena, "%s is required, and could not be shown to work", name);
    LIST_ADD(arena, missing->links, capability_link(name));
    LIST_ADD(arena, advice->concerns,
             (struct concern){.finding = missing, .open = true, .stops = true});
}

/* By its last two words, as other options may come between the first ones. */
static bool carries_flag(const struct query *query, const char *flag)
{
    struct arena *arena = query->arena;
    const string_list given = text_split(arena, text_join(arena, query->command, " "), " \t\n;");
    string_list words = text_split(arena, flag, " ");

    if (words.count > 2)
        words = (string_list){.items = words.items + words.count - 2, .count = 2};
    return strstr(arena_format(arena, " %s ", text_join(arena, given, " ")),
                  arena_format(arena, " %s ", text_join(arena, words, " ")));
}

static error_text add_switches(const struct query *query, const struct remedy *remedy,
                               struct advice *advice)
{
    settings switches = {0};
    const char *obstacle = settings_resolve(query->arena, query->environment, advice->changes,
                                            remedy->edits, query->requirements->app->id, &switches);
    advice->changes = settings_merge(query->arena, advice->changes, switches);
    return obstacle;
}

/* Has the application stage through the host. The error says what the user must do for that. */
static error_text stage(const struct query *query, struct advice *advice)
{
    const struct remedy *staging = &query->requirements->app->staging;
    if (staging->edits.count > 0)
        return add_switches(query, staging, advice);
    if (!staging->flag)
        return staging->text;
    return carries_flag(query, staging->flag)
               ? NULL
               : arena_format(query->arena, "%s: %s", staging->flag, staging->text);
}

static void go_direct(const struct query *query, const struct entry *entry, struct advice *advice)
{
    const struct remedy *direct = &query->requirements->app->direct;
    const struct situation situation = {.check = catalogue_launch(),
                                        .evidence = &(struct evidence){0},
                                        .facts = entry->facts,
                                        .environment = query->environment};
    if (direct->text && condition_holds(&direct->when, &situation))
        add_switches(query, direct, advice);
}

static bool staging_would_help(const struct concern *concern)
{
    return concern->open && stored_finding_is_all_in(concern->finding, FAMILY_DEVICE_POINTERS);
}

static void advise_app(const struct query *query, entry_list usable, struct advice *advice)
{
    const struct requirements *requirements = query->requirements;
    const struct entry *showing = entry_showing(query, usable, requirements->app->needs);
    bool direct = showing && !is_broken(advice, requirements->app->needs);

    LIST_EACH (concern, advice->concerns)
        direct &= !(staging_would_help(concern) && concern->finding->wrong_data);
    if (direct)
        go_direct(query, showing, advice);
    LIST_EACH (concern, advice->concerns) {
        if (!staging_would_help(concern) ||
            any_covered(requirements->selection.required, concern->finding->checks))
            continue;
        if (!direct)
            concern->remark = stage(query, advice);
        concern->open = direct ? requirements->strict : concern->remark != NULL;
        concern->stops = concern->open && !direct;
    }
}

void needs_apply(const struct query *query, entry_list usable, struct advice *advice)
{
    const struct requirements *requirements = query->requirements;
    const string_list needed = requirements->selection.capabilities;

    LIST_EACH (concern, advice->concerns) {
        bool is_device_itself =
            !stored_finding_is_all_in(concern->finding, FAMILY_DEVICE_POINTERS | FAMILY_NCCL);
        concern->stops |= concern->open && needed.count > 0 &&
                          (is_device_itself || any_covered(needed, concern->finding->checks));
    }
    if (requirements->app)
        advise_app(query, usable, advice);
    LIST_EACH (name, requirements->selection.required)
        require(query, usable, *name, advice);
}
