#include "diagnose/attempt.h"

#include "diagnose/cost.h"
#include "diagnose/reproduce.h"
#include "diagnose/verify.h"

#include <math.h>

static settings with_cures(const struct diagnosis_state *state, settings changes)
{
    return settings_merge(state->arena, state->diagnosis->cures, changes);
}

static void drop_unneeded(struct diagnosis_state *state, const struct finding *finding,
                          settings *changes, struct speed *speed)
{
    for (size_t i = changes->count; changes->count > 1 && i-- > 0;) {
        settings fewer = {0};
        struct speed measured = {0};
        for (size_t k = 0; k < changes->count; k++)
            if (k != i)
                LIST_ADD(state->arena, fewer, changes->items[k]);
        if (!verify_failing_cases(state, finding, with_cures(state, fewer), &measured)) {
            *changes = fewer;
            *speed = measured;
        }
    }
}

/* NULL when the trials rule out luck. */
static const char *remark_on_luck(struct arena *arena, const struct finding *finding)
{
    double luck = 0;

    LIST_EACH (failure, finding->failures)
        if ((*failure)->reproduced)
            luck = fmax(luck, failure_retry_counts(*failure).luck);
    if (luck <= ACCEPTED_LUCK)
        return NULL;
    return arena_format(
        arena,
        "the fault is so rare that there is a chance of 1 in %.0f that these passes were luck",
        floor(1 / luck));
}

error_text attempt_verify(struct diagnosis_state *state, struct finding *finding,
                          struct attempt *attempt, struct result *result)
{
    const settings all_changes = attempt->changes;
    const settings control = all_changes.count ? state->diagnosis->cures : finding->seen_under;
    struct check_failure *failure = finding_reproducible_failure(finding);
    const unsigned trial_launches = failure_retry_counts(failure).launches;
    struct speed cured = {0};
    struct speed uncured = {0};

    error_text error = verify_failing_cases(state, finding, with_cures(state, all_changes), &cured);
    if (error)
        return error;
    if (!failure_comes_back(state->driver, failure, control, &uncured))
        return "not verified, because the fault also disappeared without this setting";
    /* Where the fault has just proved to be rarer than it seemed, the trial was too short. */
    if (failure_retry_counts(failure).launches > trial_launches)
        error = verify_failing_cases(state, finding, with_cures(state, all_changes), &cured);
    if (error)
        return error;
    attempt->reason = remark_on_luck(state->arena, finding);

    attempt->removes_fault = true;

    drop_unneeded(state, finding, &attempt->changes, &cured);
    error = verify_whole_plan(state, finding, with_cures(state, attempt->changes), result);
    /* What the failing cases could do without, the other checks may need. */
    if (error && attempt->changes.count < all_changes.count) {
        attempt->changes = all_changes;
        error = verify_whole_plan(state, finding, with_cures(state, all_changes), result);
    }
    /* The ping-pong goes through MPI, and says nothing about NCCL. */
    if (!error && !finding_is_all_in(finding, FAMILY_NCCL))
        attempt->cost = cost_settle(state->driver, (struct priced){control, uncured},
                                    (struct priced){with_cures(state, attempt->changes), cured});
    return error;
}
