#include "diagnose/examination.h"

#include "stack/forwarding.h"

static void survey(struct examination *examination)
{
    struct diagnosis *diagnosis = examination->diagnosis;
    const struct experiment experiment = {
        .purpose = "checking",
        .plan = selection_plan(examination->arena, &examination->demands->selection),
    };
    struct result result = launching_run(examination, &experiment);

    diagnosis->obstacle = result.obstacle;
    if (!result.obstacle && examination->lab->gpu_untestable)
        diagnosis->obstacle = "a GPU is present, but this mpidoctor was built without cuda.h; "
                              "rebuild it, or give --skip gpu,nccl";
    diagnosis->outcomes = result.outcomes;
    LIST_EACH (outcome, result.outcomes) {
        doubts_settle(examination->lab, outcome, (settings){0});
        LIST_ADD(examination->arena, diagnosis->under_cures, *outcome);
        findings_add_failures(examination, outcome, (settings){0});
        findings_add_stall(examination, outcome);
    }
}

static void investigate(struct examination *examination, struct finding *finding)
{
    struct lab *lab = examination->lab;
    bool any_reproduced = false;

    LIST_EACH (fault, finding->faults) {
        /* Cells fail by the dozen, and the whole plan runs them all again under any cure. */
        if (any_reproduced && ((*fault)->check->flags & CHECK_CELL))
            continue;
        fault_reproduce(lab, *fault, finding->seen_under);
        any_reproduced |= (*fault)->reproduced;
        fault_bracket(lab, *fault, finding->seen_under);
        if ((*fault)->check->flags & CHECK_MIXTURE)
            fault_count(lab, *fault, finding->seen_under);
    }
    finding_match_shrunk_case(examination, finding);
    cure_finding(examination, finding);
    /* Only now is the rule settled, and with it whether there is an exact size to find. */
    if (!finding->rule->threshold_varies)
        LIST_EACH (fault, finding->faults)
            fault_pinpoint(lab, *fault, finding->seen_under);
}

/* Each trial has had what makes its settings travel, and the user's launch needs the same. */
static void forward_settings(struct examination *examination)
{
    struct diagnosis *diagnosis = examination->diagnosis;
    settings *added = diagnosis->cures.count > 0 ? &diagnosis->cures : &diagnosis->advice.switches;
    const settings ours =
        settings_merge(examination->arena, diagnosis->cures, diagnosis->advice.switches);
    const settings all = lab_forwarded(examination->lab, ours);
    const char *caveat = forwarding_caveat(all);

    if (caveat)
        LIST_ADD(examination->arena, examination->lab->notes, caveat);
    *added = settings_merge(examination->arena, *added, forwarding_among(examination->arena, all));
}

void examine(struct examination *examination)
{
    struct diagnosis *diagnosis = examination->diagnosis;

    examination->lab->db = examination->db;
    survey(examination);
    /* By index: a cure can bring checks within reach that add findings of their own. */
    for (size_t i = 0; i < diagnosis->findings.count; i++) {
        struct finding *finding = diagnosis->findings.items[i];
        if (!finding->warning && !finding->cured)
            investigate(examination, finding);
        cure_list_untested(examination, finding);
    }
    if (!diagnosis->obstacle) {
        app_advise(examination);
        findings_add_missing_capabilities(examination);
    }
    forward_settings(examination);
    diagnosis->verdict = diagnosis_verdict(diagnosis);
}
