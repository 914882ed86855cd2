#include "store/advice.h"

#include "base/text.h"
#include "stack/forwarding.h"
#include "store/candidates.h"
#include "store/likeness.h"

/* A job is turned away only on recent evidence: the fault may have been mended since. */
#define RECENT_SECONDS 3600.0

static bool is_told_already(const struct advice *advice, const struct entry *entry,
                            const struct stored_finding *finding)
{
    LIST_EACH (concern, advice->concerns) {
        if (concern->entry == entry || concern->finding->cured != finding->cured ||
            !text_equal(concern->finding->fault, finding->fault))
            continue;
        LIST_EACH (check, finding->checks)
            if (strings_contain(concern->finding->checks, *check))
                return true;
    }
    return false;
}

static bool is_asked_for(const struct demands *demands, const struct stored_finding *finding)
{
    LIST_EACH (id, finding->checks) {
        const struct check_info *check = catalogue_find(*id);
        if (check && capabilities_cover(demands->selection.capabilities, check))
            return true;
    }
    return demands->strict;
}

static const char *assignment(struct arena *arena, const char *name, const char *value)
{
    struct change change = {.name = name, .to = value};
    return settings_describe(arena, (settings){.items = &change, .count = 1});
}

/* Returns NULL, or what is in the way. */
static const char *resolve(const struct question *question, const struct concern *concern,
                           settings so_far, settings *changes)
{
    struct arena *arena = question->arena;
    const settings final = entry_cures(arena, concern->entry);

    LIST_EACH (stored, concern->finding->cure) {
        const struct change *ours = settings_find(so_far, stored->name);
        const char *value =
            ours ? ours->to : environment_value(question->environment, stored->name);
        struct change change = *stored;
        change.from = value;
        if (stored->appended)
            change.to = options_with(arena, value, stored->appended);
        else if (value && text_equal(value, settings_find(final, stored->name)->to))
            change.to = value;
        else if (!text_equal(value, stored->from) && !text_equal(value, stored->to))
            return arena_format(arena, "%s %s is in the way of its cure, %s",
                                ours ? "another cure's" : "your",
                                assignment(arena, stored->name, value),
                                assignment(arena, stored->name, stored->to));
        if (change.from || change.to)
            LIST_ADD(arena, *changes, change);
    }
    return NULL;
}

static void remark_on_faulty_values(const struct question *question, const struct concern *concern,
                                    settings changes, struct advice *advice)
{
    struct arena *arena = question->arena;
    LIST_EACH (change, changes) {
        const char *users = environment_value(question->environment, change->name);
        if (users && text_equal(users, change->from) && !text_equal(users, change->to) &&
            !change->appended && !settings_find(question->standing, change->name))
            LIST_ADD(arena, advice->remarks,
                     arena_format(arena, "your %s is known to be faulty: %s. The cure is %s",
                                  assignment(arena, change->name, users), concern->finding->summary,
                                  assignment(arena, change->name, change->to)));
    }
}

static void add_concern(const struct question *question, const struct entry *entry,
                        const struct stored_finding *finding, struct advice *advice)
{
    struct concern concern = {.finding = finding, .entry = entry};
    settings changes = {0};

    concern.remark = resolve(question, &concern, advice->changes, &changes);
    concern.open = !finding->cured || concern.remark;
    concern.stops = concern.open && !stored_finding_is_all(finding, CHECK_GPU);
    if (!concern.open) {
        remark_on_faulty_values(question, &concern, changes, advice);
        advice->changes = settings_merge(question->arena, advice->changes, changes);
    }
    LIST_ADD(question->arena, advice->concerns, concern);
}

static void conclude(struct advice *advice)
{
    advice->verdict = advice->miss             ? EXIT_UNKNOWN
                      : advice->concerns.count ? EXIT_CURABLE
                                               : EXIT_HEALTHY;
    LIST_EACH (concern, advice->concerns) {
        if (concern->open)
            advice->verdict = EXIT_BROKEN;
        advice->refuses |= concern->stops;
    }
}

/* What is in force stays in the record, or the next check would take it for the user's own. */
static settings with_standing(const struct question *question, settings changes)
{
    settings all = settings_merge(question->arena, question->standing, changes);
    LIST_EACH (change, all) {
        const struct change *standing = settings_find(question->standing, change->name);
        const struct change *ours = settings_find(changes, change->name);
        if (standing && standing->appended && ours &&
            text_equal(standing->appended, ours->appended))
            *change = *standing;
    }
    return all;
}

/* Which variables must travel depends on which cures this job gets, so it is not stored. */
static settings with_forwarding(const struct question *question, candidate_list candidates,
                                settings changes)
{
    LIST_EACH (candidate, candidates)
        if (job_spans_hosts(&candidate->entry->job))
            return forwarding_add(question->arena, question->environment, candidate->entry->facts,
                                  changes);
    return changes;
}

/* Without a word, the job would lose its cure to any setting that its user happens to have. */
static void remark_on_lost_cure(const struct question *question, entry_list entries,
                                struct advice *advice)
{
    struct arena *arena = question->arena;
    LIST_EACH (entry, entries) {
        const char *staleness = entry_staleness(question, *entry);
        LIST_EACH (finding, (*entry)->findings) {
            if (!staleness || finding->minor || finding->scope != SCOPE_STACK ||
                finding->cure.count == 0 ||
                settings_find(advice->changes, finding->cure.items[0].name))
                continue;
            LIST_ADD(
                arena, advice->remarks,
                arena_format(arena,
                             "the cure %s is NOT applied, as its check is stale (%s). The fault "
                             "was: %s. Check again, or start the job with 'mpidoctor run'",
                             settings_describe(arena, finding->cure), staleness, finding->summary));
            return;
        }
    }
}

struct advice advice_derive(const struct question *question, entry_list entries)
{
    struct arena *arena = question->arena;
    struct advice advice = {0};
    const candidate_list candidates = candidates_find(question, entries, &advice.miss);
    entry_list usable = {0};

    advice.entry = candidates_cover(question, candidates);
    if (advice.entry)
        advice.miss = NULL;
    LIST_EACH (candidate, candidates) {
        const struct entry *entry = candidate->entry;
        if (candidate->fit.same_nodes && question->asker != ASKER_MODULE)
            LIST_ADD(arena, usable, (struct entry *)entry);
        LIST_EACH (finding, entry->findings)
            if ((!finding->minor || is_asked_for(question->demands, finding)) &&
                candidate_finding_stands(question, candidates, candidate, finding) &&
                !is_told_already(&advice, entry, finding))
                add_concern(question, entry, finding, &advice);
    }
    if (candidates.count > 0)
        needs_apply(question, usable, &advice);
    advice.changes = with_forwarding(question, candidates, with_standing(question, advice.changes));
    if (advice.miss && question->asker == ASKER_ENV)
        remark_on_lost_cure(question, entries, &advice);
    conclude(&advice);
    return advice;
}

bool advice_has_settings(const struct advice *advice)
{
    return !advice->miss || advice->concerns.count > 0;
}

static bool is_firm(const struct question *question, const struct concern *concern)
{
    const struct entry *entry = concern->entry;
    return entry && question->time - entry->time < RECENT_SECONDS && concern->finding->tried &&
           !concern->finding->cured && !strings_contain(concern->finding->checks, "launch") &&
           job_spans_hosts(&entry->job) == job_spans_hosts(&question->job) &&
           !entry_fit(question, entry).blocked;
}

bool advice_is_conclusive(const struct question *question, const struct advice *advice)
{
    LIST_EACH (concern, advice->concerns)
        if (concern->stops && is_firm(question, concern))
            return true;
    LIST_EACH (concern, advice->concerns)
        if (concern->open && !concern->finding->tried)
            return false;
    return !advice->refuses && !advice->miss;
}
