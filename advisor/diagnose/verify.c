/* What settings must survive before they are called a cure. */
#include "diagnose/examination.h"

#include "base/text.h"
#include "diagnose/cost.h"
#include "diagnose/odds.h"

#define FAR_BYTES (16 * MIB)

/* A setting that only moves the threshold shows here. */
static struct plan_item far_past_threshold(const struct fault *fault)
{
    struct plan_item item = {.check = fault->check, .variant = fault->evidence.variant};
    for (size_t bytes = 3 * (fault->threshold_bytes + fault->evidence.unit); bytes < FAR_BYTES;
         bytes *= 3)
        item.sizes[item.size_count++] = bytes;
    item.sizes[item.size_count++] = FAR_BYTES + fault->evidence.unit;
    return item;
}

static const char *note_failure(struct examination *examination, const struct outcome *outcome,
                                const struct evidence *evidence)
{
    struct arena *arena = examination->arena;
    if (outcome->check->flags & CHECK_SETUP)
        examination->setback = (struct setback){.check = outcome->check, .evidence = *evidence};
    const char *size =
        evidence->unit ? arena_format(arena, " at %s", text_bytes(arena, evidence->bytes)) : "";
    return arena_format(arena, "%s fails under it (%s%s)", outcome->check->id,
                        symptom_name(evidence->symptom), size);
}

static const char *describe_skip(struct arena *arena, const struct outcome *outcome)
{
    return arena_format(arena, "%s does not run under it (%s)", outcome->check->id,
                        outcome->reason);
}

static const char *objection_to_launch(struct arena *arena, const struct result *result)
{
    if (result->obstacle)
        return text_printable(arena, result->obstacle, 200);
    return result->overridden;
}

static const char *objection_to_cases(struct examination *examination,
                                      const struct finding *finding, const struct result *result)
{
    struct arena *arena = examination->arena;
    const char *objection = objection_to_launch(arena, result);
    LIST_EACH (outcome, result->outcomes) {
        bool counts =
            finding_fault(finding, outcome->check) || (outcome->check->flags & CHECK_GATE);
        if (objection || !counts || outcome->status == STATUS_PASS)
            continue;
        objection = outcome->status == STATUS_FAIL
                        ? note_failure(examination, outcome, &outcome->failures.items[0])
                        : describe_skip(arena, outcome);
    }
    return objection;
}

const char *verify_failing_cases(struct examination *examination, const struct finding *finding,
                                 settings trial, struct speed *speed)
{
    struct arena *arena = examination->arena;
    struct experiment experiment = {
        .purpose = arena_format(arena, "trying %s", settings_describe(arena, trial)),
        .settings = trial,
        .stop_at_failure = true,
    };
    plan far = {0};
    unsigned launches = 1;

    LIST_EACH (each, finding->faults) {
        const struct fault *fault = *each;
        if (!fault->reproduced)
            continue;
        struct plan_item item = fault->recipe;
        if (fault->evidence.unit > 0)
            item.repeat = odds_clean_steps(fault->steps);
        LIST_ADD(arena, experiment.plan, item);
        if (fault->evidence.unit > 0 && fault->threshold_bytes < FAR_BYTES &&
            !(fault->check->flags & CHECK_CELL))
            LIST_ADD(arena, far, far_past_threshold(fault));
        if (odds_clean_launches(fault->launches) > launches)
            launches = odds_clean_launches(fault->launches);
        experiment.expects_hang |= fault->evidence.symptom == SYMPTOM_HANG;
    }
    LIST_ADD(arena, experiment.plan, (struct plan_item){.check = catalogue_find("speed")});

    for (unsigned i = 0; i < launches; i++) {
        /* Last, as it is the slowest; and with the usual deadline, as its steps are new to us. */
        if (i + 1 == launches) {
            LIST_EACH (item, far)
                LIST_ADD(arena, experiment.plan, *item);
            experiment.expects_hang = false;
        }
        struct result result = lab_run(examination->lab, &experiment);
        const char *objection = objection_to_cases(examination, finding, &result);
        if (objection)
            return objection;
        *speed = speed_best(*speed, result.speed);
    }
    return NULL;
}

/* With `rule`, only findings that were first matched by it count. */
static bool fails_for_another_reason(const struct examination *examination,
                                     const struct finding *finding, const struct check_info *check,
                                     const struct rule *rule)
{
    LIST_EACH (other, examination->diagnosis->findings)
        if (*other != finding && !(*other)->cured && finding_fault(*other, check) &&
            (!rule || (*other)->first_rule == rule))
            return true;
    return false;
}

/* What fails for another reason, and all that depends on it, can say nothing about this cure. */
static bool can_testify(const struct examination *examination, const struct finding *finding,
                        const struct check_info *check)
{
    /* A cure for device pointers changes the whole table, so every cell is measured again. */
    if ((check->flags & CHECK_CELL) && finding_is_all(finding, CHECK_DEVICE_POINTERS))
        check = catalogue_find(check->after);
    LIST_EACH (earlier, examination->diagnosis->under_cures)
        if (earlier->status == STATUS_FAIL && check_is_barred_by(check, earlier->check) &&
            !finding_fault(finding, earlier->check) && !finding_fault(finding, check))
            return false;
    for (; check; check = check->after ? catalogue_find(check->after) : NULL)
        if (!finding_fault(finding, check) &&
            fails_for_another_reason(examination, finding, check, NULL))
            return false;
    return true;
}

static const char *objection_to_outcome(struct examination *examination,
                                        const struct finding *finding,
                                        const struct outcome *outcome)
{
    const struct outcome *before = outcome_of(examination->diagnosis->under_cures, outcome->check);
    const bool is_finalize = outcome->check == catalogue_finalize();

    if (outcome->status == STATUS_SKIP && before->status != STATUS_SKIP && !is_finalize)
        return describe_skip(examination->arena, outcome);
    LIST_EACH (evidence, outcome->failures) {
        struct situation situation = situation_of(examination, outcome->check, evidence);
        const struct rule *rule = rule_for(examination->db, &situation, NULL);
        bool is_ours = finding_fault(finding, outcome->check) &&
                       (rule == finding->first_rule || !rule->warning);
        /* A minor defect in a check that did not pass before is not the cure's doing. */
        bool uncovered = failure_is_minor(rule, outcome->check, evidence) && !is_ours &&
                         (before->status != STATUS_PASS || is_finalize);
        /* Nor is another known defect in a mixture, which the fault had kept from running. */
        uncovered |= (outcome->check->flags & CHECK_MIXTURE) && before->status == STATUS_SKIP &&
                     !rule->generic && !rule->confirmed_by_cure && rule != finding->rule;
        /* Nor is what no launch could reach before, once MPI starts and every pair works. */
        uncovered |= finding_is_all(finding, CHECK_GATE) && !(outcome->check->flags & CHECK_GATE);
        if (!uncovered && !fails_for_another_reason(examination, finding, outcome->check, rule))
            return note_failure(examination, outcome, evidence);
    }
    return NULL;
}

const char *verify_whole_plan(struct examination *examination, const struct finding *finding,
                              settings trial, struct result *result)
{
    struct arena *arena = examination->arena;
    struct experiment experiment = {
        .purpose = arena_format(arena, "verifying %s", settings_describe(arena, trial)),
        .settings = trial,
    };
    LIST_EACH (outcome, examination->diagnosis->outcomes)
        if (can_testify(examination, finding, outcome->check))
            LIST_ADD(arena, experiment.plan, (struct plan_item){.check = outcome->check});

    *result = lab_run(examination->lab, &experiment);
    const char *objection = objection_to_launch(arena, result);
    LIST_EACH (outcome, result->outcomes)
        if (!objection)
            objection = objection_to_outcome(examination, finding, outcome);

    return objection;
}
