/*
 * The probe shrinks a case for as long as it lives. A smaller case that ends it, by an error, a
 * crash or a hang, is where the next launch starts from.
 */
#include "diagnose/shrinking.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "diagnose/odds.h"
#include "support/datatypes/generator.h"
#include "support/datatypes/transfer.h"

enum {
    MOST_LAUNCHES = 24,
    REPEATS = 20, /* of a case that may fail only now and then */
};

static const struct outcome *launch(struct lab *lab, struct plan_item item, settings under)
{
    const struct experiment experiment = {
        .purpose = "shrinking",
        .plan = {.items = &item, .count = 1},
        .settings = under,
        .trace = true,
        .expects_hang = true,
    };
    return outcome_of(lab_run(lab, &experiment).outcomes, item.check);
}

static const char *last_failing_case(const struct outcome *outcome)
{
    const char *name = NULL;
    LIST_EACH (evidence, outcome->failures)
        name = evidence->variant ? evidence->variant : name;
    return name;
}

/* Returns whether it came to an end: nothing smaller than `*name` fails. */
static bool search(struct lab *lab, const struct fault *fault, settings under, const char **name)
{
    struct plan_item item = {.check = fault->check, .repeat = fault->intermittent ? REPEATS : 1};

    for (int i = 0; i < MOST_LAUNCHES && !interrupt_is_pending(); i++) {
        item.variant = arena_format(lab->arena, TYPE_CASE_SHRINK "%s", *name);
        const struct outcome *outcome = launch(lab, item, under);
        const char *smaller = last_failing_case(outcome);
        if (!smaller)
            return outcome->status == STATUS_PASS;
        *name = smaller;
        if (outcome->failures.items[outcome->failures.count - 1].symptom == SYMPTOM_WRONG_DATA)
            return true;
    }
    return false;
}

/* Earlier failures may have spoilt the process that shrank it, so it must fail in a fresh one. */
static bool adopt(struct lab *lab, struct fault *fault, settings under, const char *name)
{
    const struct plan_item item = {.check = fault->check, .variant = name, .repeat = REPEATS};
    const struct outcome *outcome = launch(lab, item, under);

    if (!text_equal(last_failing_case(outcome), name))
        return false;
    fault->evidence = outcome->failures.items[0];
    fault->intermittent |= outcome->passed.count > 0;
    fault->steps = (struct tally){.tries = outcome->passed.count + 1, .failures = 1};
    fault->recipe = item;
    fault->recipe.repeat = odds_clean_steps(fault->steps);
    return true;
}

static void spell_out(struct arena *arena, struct evidence *evidence, const char *label)
{
    struct type_case type_case;
    struct transfer transfer = {0};
    struct draft draft;

    if (type_case_parse(evidence->variant, &type_case) && transfer_plan(&type_case, &transfer)) {
        draft_open(&draft);
        fprintf(draft.out, "%s. %s: ", evidence->detail, label);
        transfer_describe(&type_case, &transfer, draft.out);
        evidence->detail = draft_close(arena, &draft);
    }
    transfer_free(&transfer);
}

void fault_shrink(struct lab *lab, struct fault *fault, settings under)
{
    const char *name = fault->evidence.variant;
    const char *label = "Not shrunk";

    if (!name || !text_equal(fault->check->id, TYPE_CASE_CHECK))
        return;
    if (fault->reproduced) {
        const bool smallest = search(lab, fault, under, &name);
        if (adopt(lab, fault, under, name))
            label = smallest ? "Smallest case" : "Smallest case so far";
    }
    /* Shrinking keeps clear of known defects, so smaller cases of one may well fail. */
    if (known_defect_index(fault->evidence.variant) >= 0)
        label = "Case";
    spell_out(lab->arena, &fault->evidence, label);
}
