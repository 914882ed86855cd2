#include "diagnose/app.h"

#include "base/text.h"
#include "diagnose/cure.h"
#include "diagnose/findings.h"
#include "diagnose/verify.h"

#include <string.h>

static bool staging_would_help(const struct finding *finding)
{
    return finding_is_open_failure(finding) && finding_is_all_in(finding, FAMILY_DEVICE_POINTERS);
}

static bool staging_path_works(const struct diagnosis *diagnosis)
{
    LIST_EACH (finding, diagnosis->findings)
        if (finding_is_open_failure(*finding) && !staging_would_help(*finding) &&
            !finding_is_all_in(*finding, FAMILY_NCCL))
            return false;
    LIST_EACH (outcome, diagnosis->under_cures)
        if (!check_is_in(outcome->check, FAMILY_GPU) && !check_is_in_every_launch(outcome->check) &&
            outcome->status == STATUS_PASS)
            return true;
    return false;
}

/* The probe cannot run the application, but it can run what staging leaves to MPI. */
static struct attempt try_staging(struct diagnosis_state *state)
{
    const struct app *app = state->requirements->app;
    struct diagnosis *diagnosis = state->diagnosis;
    struct attempt attempt = {.remedy = &app->staging, .state = ATTEMPT_UNTESTED};
    struct result result;

    if (!staging_path_works(diagnosis)) {
        attempt.reason = "it can help only after the other faults are repaired";
        return attempt;
    }
    if (app->staging.edits.count == 0) {
        attempt.reason = "the checks on host memory pass";
        return attempt;
    }
    attempt.reason = cure_resolve(state, &app->staging, app->id, &attempt.changes);
    if (!attempt.reason && attempt.changes.count > 0)
        attempt.reason = verify_whole_plan(
            state, &(struct finding){0},
            settings_merge(state->arena, diagnosis->cures, attempt.changes), &result);
    attempt.state = attempt.reason ? ATTEMPT_REJECTED : ATTEMPT_VERIFIED;
    if (!attempt.reason)
        attempt.reason = attempt.changes.count
                             ? "the checks on host memory pass under it"
                             : "it is set already, and the checks on host memory pass";

    return attempt;
}

static void offer(struct arena *arena, struct finding *finding, const struct app *app,
                  struct attempt attempt)
{
    __typeof__(finding->attempts) others = finding->attempts;
    finding->attempts = (__typeof__(others)){0};
    LIST_ADD(arena, finding->attempts, attempt);
    LIST_EACH (other, others)
        LIST_ADD(arena, finding->attempts, *other);

    finding->app_links = app->links;
    finding->cured = attempt.chosen;
    /* The switch is set already, so the job is safe as things stand. */
    finding->warning = attempt.chosen && attempt.changes.count == 0;
}

static bool is_required(const struct diagnosis_state *state, const struct finding *finding)
{
    LIST_EACH (failure, finding->failures)
        if (capabilities_cover(state->requirements->selection.required, (*failure)->check))
            return true;
    return false;
}

static bool needs_are_met(const struct diagnosis_state *state, const struct app *app)
{
    LIST_EACH (need, app->needs)
        if (diagnosis_capability(state->diagnosis, *need).state != CAPABILITY_WORKS)
            return false;
    return true;
}

static bool corrupts_data(const struct finding *finding)
{
    LIST_EACH (failure, finding->failures)
        if ((*failure)->evidence.symptom == SYMPTOM_WRONG_DATA)
            return true;
    return false;
}

static void advise_direct(struct diagnosis_state *state, finding_list elsewhere)
{
    struct app_advice *advice = &state->diagnosis->advice;
    const struct remedy *direct = &advice->app->direct;
    struct situation situation = situation_of(state, catalogue_launch(), &(struct evidence){0});

    if (state->diagnosis->facts_under_cures.count > 0)
        situation.facts = state->diagnosis->facts_under_cures;

    /* They are in calls that this application does not make with device pointers. */
    LIST_EACH (finding, elsewhere)
        (*finding)->warning = !state->requirements->strict && !is_required(state, *finding);
    advice->mode = APP_DIRECT;
    if (!direct->text || !condition_holds(&direct->when, &situation))
        return;
    settings switches = {0};
    if (!cure_resolve(state, direct, advice->app->id, &switches)) {
        advice->switch_on = direct;
        advice->switches = switches;
    }
}

/* Only a run without a cure retires it, so it stays; but the user should know. */
static void note_needless_staging(struct diagnosis_state *state)
{
    const struct app *app = state->diagnosis->advice.app;
    const settings advised = diagnosis_settings(state->arena, state->diagnosis);

    LIST_EACH (edit, app->staging.edits) {
        const struct change *change = settings_find(advised, edit->name);
        if (change && change->to && edit->value && text_mentions(change->to, edit->value))
            LIST_ADD(state->arena, state->driver->notes,
                     arena_format(
                         state->arena,
                         "%s no longer needs %s. To drop it, run check again without the env file.",
                         app->name, edit->name));
    }
}

static void advise_staging(struct diagnosis_state *state, finding_list helped)
{
    struct diagnosis *diagnosis = state->diagnosis;
    const struct attempt attempt = try_staging(state);

    diagnosis->advice.mode = APP_STAGING;
    LIST_EACH (finding, helped) {
        struct attempt offered = attempt;
        offered.chosen = attempt.state == ATTEMPT_VERIFIED && !is_required(state, *finding);
        if (attempt.state == ATTEMPT_VERIFIED && !offered.chosen) {
            offered.state = ATTEMPT_REJECTED;
            offered.reason =
                "it stops passing GPU memory to MPI, but --require asks for that to work";
        }
        offer(state->arena, *finding, diagnosis->advice.app, offered);
        if (offered.chosen)
            diagnosis->advice.switches = attempt.changes;
    }
}

void app_advise(struct diagnosis_state *state)
{
    static const struct remedy any_app = {.text = "make the application copy GPU data through host "
                                                  "memory; --app NAME shows the setting for that"};
    const struct app *app = state->requirements->app;
    struct diagnosis *diagnosis = state->diagnosis;
    finding_list helped = {0};
    bool any_corruption = false;

    LIST_EACH (finding, diagnosis->findings) {
        if (staging_would_help(*finding)) {
            LIST_ADD(state->arena, helped, *finding);
            any_corruption |= corrupts_data(*finding);
        }
    }
    diagnosis->advice.app = app;
    if (!app) {
        LIST_EACH (finding, helped)
            LIST_ADD(state->arena, (*finding)->attempts, (struct attempt){.remedy = &any_app});
    } else if (!any_corruption && needs_are_met(state, app)) {
        advise_direct(state, helped);
        note_needless_staging(state);
    } else if (helped.count > 0) {
        advise_staging(state, helped);
    }
}
