/*
 * Finds the size at which a fault starts. Each launch climbs a list of sizes and stops at the
 * first that fails, which works alike for wrong data, errors, crashes and hangs.
 */
#include "diagnose/shrinking.h"

/* Limits how many sizes one launch tries. */
#define LAUNCH_BUDGET_BYTES GIB

enum {
    FEWEST_SIZES = 4,
    MOST_LAUNCHES = 16,
};

static bool can_narrow(const struct fault *fault)
{
    /* Each such hang takes over a minute to call. */
    if (fault->evidence.symptom == SYMPTOM_HANG && fault->threshold_bytes > FULL_LARGEST_BYTES)
        return false;
    return fault->reproduced && !fault->intermittent && fault->evidence.unit > 0 &&
           !(fault->check->flags & CHECK_CELL) && !fault_threshold_is_exact(fault);
}

static void add_size(struct plan_item *item, size_t bytes, size_t unit)
{
    bytes -= bytes % unit;
    if (item->size_count < PLAN_MOST_SIZES &&
        (item->size_count == 0 || bytes > item->sizes[item->size_count - 1]))
        item->sizes[item->size_count++] = bytes;
}

static void climb(struct lab *lab, struct fault *fault, struct plan_item item, settings under,
                  bool keep_going)
{
    item.check = fault->check;
    item.variant = fault->evidence.variant;
    struct experiment experiment = {
        .purpose = "narrowing",
        .plan = {.items = &item, .count = 1},
        .settings = under,
        .keep_going = keep_going,
    };
    fault_observe(lab, fault, experiment, NULL);
}

void fault_bracket(struct lab *lab, struct fault *fault, settings under)
{
    const size_t unit = fault->evidence.unit;
    const size_t failing = fault->threshold_bytes;
    struct plan_item item = {0};

    fault_shrink(lab, fault, under);
    if (!can_narrow(fault))
        return;
    add_size(&item, 0, unit);
    for (size_t bytes = unit; bytes < failing; bytes += bytes / 2 + 1)
        add_size(&item, bytes, unit);
    add_size(&item, failing, unit);
    /* Sizes above it show whether failure is monotonic. */
    for (size_t quarters = 5; quarters <= 8 && failing <= level_largest_bytes(lab->level) / 2;
         quarters++)
        add_size(&item, failing * quarters / 4, unit);
    climb(lab, fault, item, under, true);
}

/* Downwards, so that a crash costs none of the sizes above it. A hang would cost too much time. */
static void look_above(struct lab *lab, struct fault *fault, settings under)
{
    struct plan_item item = {0};
    size_t passing = 0;

    if (!fault->reproduced || fault->intermittent || fault->evidence.symptom == SYMPTOM_HANG ||
        fault->threshold_bytes <= fault->evidence.unit || (fault->check->flags & CHECK_CELL) ||
        fault_passes_again(fault, &passing))
        return;
    for (size_t bytes = QUICK_LARGEST_BYTES; bytes > 2 * fault->threshold_bytes; bytes /= 3)
        item.sizes[item.size_count++] = bytes;
    item.sizes[item.size_count++] = fault->threshold_bytes;
    if (item.size_count > 1)
        climb(lab, fault, item, under, true);
}

void fault_pinpoint(struct lab *lab, struct fault *fault, settings under)
{
    size_t passing = 0;

    for (int i = 0; i < MOST_LAUNCHES && can_narrow(fault) && fault_passing_bytes(fault, &passing);
         i++) {
        const size_t unit = fault->evidence.unit;
        const size_t span = fault->threshold_bytes - passing;
        size_t count = LAUNCH_BUDGET_BYTES / fault->threshold_bytes;
        struct plan_item item = {0};

        count = count < FEWEST_SIZES      ? FEWEST_SIZES
                : count > PLAN_MOST_SIZES ? PLAN_MOST_SIZES
                                          : count;
        for (size_t k = 1; k <= count; k++)
            add_size(&item, passing + span * k / count, unit);
        climb(lab, fault, item, under, false);
    }
    look_above(lab, fault, under);
}
