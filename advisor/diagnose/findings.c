#include "diagnose/examination.h"

#include "base/text.h"
#include "support/datatypes/type_case.h"

#include <string.h>

struct situation situation_of(const struct examination *examination, const struct check_info *check,
                              const struct evidence *evidence)
{
    return (struct situation){.check = check,
                              .evidence = evidence,
                              .facts = examination->lab->facts,
                              .environment = examination->lab->environment};
}

static struct finding *add_finding(struct examination *examination, const struct rule *rule,
                                   bool warning)
{
    struct finding *finding = arena_zeroed(examination->arena, 1, sizeof *finding);
    *finding = (struct finding){.rule = rule, .first_rule = rule, .warning = warning};
    LIST_ADD(examination->arena, examination->diagnosis->findings, finding);
    return finding;
}

static void add_fault(struct arena *arena, struct finding *finding, const struct check_info *check,
                      const struct evidence *evidence)
{
    struct fault *fault = finding_fault(finding, check);
    if (fault) {
        if (evidence->variant && !text_equal(evidence->variant, fault->evidence.variant))
            strings_add_once(arena, &fault->other_variants, evidence->variant);
        return;
    }
    fault = arena_zeroed(arena, 1, sizeof *fault);
    *fault =
        (struct fault){.check = check, .evidence = *evidence, .threshold_bytes = evidence->bytes};
    LIST_ADD(arena, finding->faults, fault);
}

/* "gpu.bcast" for "gpu.bcast.derived". */
static bool same_operation(const struct check_info *a, const struct check_info *b)
{
    const char *dot = strrchr(a->id, '.');
    if ((a->flags | b->flags) & CHECK_CELL)
        return a->flags & b->flags & CHECK_DEVICE_POINTERS;
    if (!(a->flags & (CHECK_DEVICE_POINTERS | CHECK_NCCL)) && (a->flags & CHECK_GPU))
        return a == b;
    return a == b || (dot && strncmp(a->id, b->id, (size_t)(dot - a->id) + 1) == 0 &&
                      strrchr(b->id, '.') - b->id == dot - a->id);
}

/* Silently wrong data is minor only where a rule knows the defect. */
bool failure_is_minor(const struct rule *rule, const struct check_info *check,
                      const struct evidence *evidence)
{
    return rule->warning || evidence->harmless ||
           (check_is_uncommon(check) && evidence->symptom != SYMPTOM_WRONG_DATA);
}

static struct finding *finding_for(struct examination *examination, const struct rule *rule,
                                   const struct check_info *check, const struct evidence *evidence)
{
    const struct demands *demands = examination->demands;
    bool asked_for = demands->strict || capabilities_cover(demands->selection.capabilities, check);
    bool warning = failure_is_minor(rule, check, evidence) && !asked_for;

    LIST_EACH (each, examination->diagnosis->findings) {
        struct finding *finding = *each;
        if (finding->first_rule == rule && finding->warning == warning && !finding->cured &&
            (!rule->generic || same_operation(finding->faults.items[0]->check, check)))
            return finding;
    }
    return add_finding(examination, rule, warning);
}

void findings_add_failures(struct examination *examination, const struct outcome *outcome,
                           settings seen_under)
{
    LIST_EACH (evidence, outcome->failures) {
        struct situation situation = situation_of(examination, outcome->check, evidence);
        const struct rule *rule = rule_for(examination->db, &situation, NULL);
        struct finding *finding = finding_for(examination, rule, outcome->check, evidence);
        if (finding->faults.count == 0)
            finding->seen_under = seen_under;
        add_fault(examination->arena, finding, outcome->check, evidence);
    }
}

void finding_match_shrunk_case(const struct examination *examination, struct finding *finding)
{
    if (finding->faults.count == 0 ||
        !text_equal(finding->faults.items[0]->check->id, TYPE_CASE_CHECK))
        return;
    const struct fault *fault = finding->faults.items[0];
    const struct situation situation = situation_of(examination, fault->check, &fault->evidence);
    /* `first_rule` stays, as later runs of the whole plan meet the unshrunk case again. */
    if (fault->reproduced)
        finding->rule = rule_for(examination->db, &situation, NULL);
}

void findings_add_cured(struct examination *examination, const struct setback *setback,
                        struct attempt attempt, settings seen_under)
{
    struct finding *finding = add_finding(examination, attempt.rule, false);
    add_fault(examination->arena, finding, setback->check, &setback->evidence);
    finding->seen_under = seen_under;
    finding->cured = true;
    LIST_ADD(examination->arena, finding->attempts, attempt);
}

void findings_add_stall(struct examination *examination, const struct outcome *outcome)
{
    static const struct rule stalled_once = {
        .id = "stalled-once",
        .summary = "the check stalled once, and ran at its usual speed when it was repeated",
        .generic = true,
        .warning = true,
    };
    if (!outcome->stall || outcome->status != STATUS_PASS)
        return;
    struct finding *finding =
        finding_for(examination, &stalled_once, outcome->check, outcome->stall);
    add_fault(examination->arena, finding, outcome->check, outcome->stall);
    finding_fault(finding, outcome->check)->intermittent = true;
}

static const char *link_for(const char *capability)
{
    const struct check_info *check = catalogue;
    while (!capability_covers(capability, check))
        check++;
    return check->link;
}

void findings_add_missing_capabilities(struct examination *examination)
{
    struct arena *arena = examination->arena;

    LIST_EACH (name, examination->demands->required) {
        const char *why_not = NULL;
        /* A check that failed has a finding of its own. */
        if (capability_is_shown(examination->diagnosis->under_cures, *name, &why_not) || !why_not)
            continue;
        struct rule *rule = arena_zeroed(arena, 1, sizeof *rule);
        rule->id = "required-capability-missing";
        rule->summary = arena_format(arena, "%s is required, and could not be shown to work: %s",
                                     *name, why_not);
        LIST_ADD(arena, rule->links, link_for(*name));
        add_finding(examination, rule, false);
    }
}
