/* The way from a survey of the stack to verified cures. */
#pragma once

#include "diagnose/diagnosis.h"
#include "launch/probe_driver.h"
#include "model/capability.h"
#include "model/selection.h"
#include "rules/match.h"

/* What the user asks of the stack. */
struct requirements {
    struct selection selection;
    const struct app *app;
    bool strict;
};

/* How a trial failed in a check of the set-up. It may be a second fault, which the first hid. */
struct hidden_failure {
    const struct check *check; /* NULL when there is none */
    struct evidence evidence;
};

struct diagnosis_state {
    struct arena *arena;
    struct probe_driver *driver;
    const struct db *db;
    const struct requirements *requirements;
    struct diagnosis *diagnosis;          /* comes with `standing` set */
    struct hidden_failure hidden_failure; /* of the latest trial */
};

void diagnose_stack(struct diagnosis_state *state);

/* launching.c: as experiment_run, but where the launcher is the trouble, it looks for one that
 * works. */
struct result launcher_fallback_run(struct diagnosis_state *state,
                                    const struct experiment *experiment);

/* doubts.c: measures again what one launch cannot settle, such as a lone stall or a slow link. */
void recheck_outcome(struct probe_driver *driver, struct outcome *outcome, settings under);

/* findings.c: sorts failures into findings. It launches nothing. */
struct situation situation_of(const struct diagnosis_state *state, const struct check *check,
                              const struct evidence *evidence);
/* Whether a failure is no more than a warning, unless it is asked for. */
bool failure_is_minor(const struct rule *rule, const struct check *check,
                      const struct evidence *evidence);
void findings_add_failures(struct diagnosis_state *state, const struct outcome *outcome,
                           settings seen_under);
/* A generated case is shrunk after it was sorted, and may then fit another rule. */
void finding_match_shrunk_case(const struct diagnosis_state *state, struct finding *finding);
/* For a fault that showed only under a cure for another, and was cured with it. */
void findings_add_cured(struct diagnosis_state *state, const struct hidden_failure *hidden_failure,
                        struct attempt attempt, settings seen_under);
void findings_add_stall(struct diagnosis_state *state, const struct outcome *outcome);
void findings_add_missing_capabilities(struct diagnosis_state *state);

/* reproduce.c */
void failure_reproduce(struct probe_driver *driver, struct check_failure *failure, settings under);

/* Runs the recipe until it fails, or long enough to be sure that it no longer does. */
bool failure_comes_back(struct probe_driver *driver, struct check_failure *failure, settings under,
                        struct speed *speed);

/* Runs `item` alone, and adds what it shows about the fault's variant to `fault`. */
bool failure_observe(struct probe_driver *driver, struct check_failure *failure,
                     struct experiment experiment, struct speed *speed);

/* For a fault of timing: launches until there is a rate to speak of. */
void failure_count(struct probe_driver *driver, struct check_failure *failure, settings under);

/* narrow.c */
void failure_bracket(struct probe_driver *driver, struct check_failure *failure, settings under);
void failure_pinpoint(struct probe_driver *driver, struct check_failure *failure, settings under);

/* verify.c: these return NULL when the settings hold up, and else why they do not. */
const char *verify_failing_cases(struct diagnosis_state *state, const struct finding *finding,
                                 settings trial, struct speed *speed);
const char *verify_whole_plan(struct diagnosis_state *state, const struct finding *finding,
                              settings trial, struct result *result);

/* attempt.c: as above. With no changes of its own, it tests whether earlier cures are enough. */
const char *attempt_verify(struct diagnosis_state *state, struct finding *finding,
                           struct attempt *attempt, struct result *result);

/* cure.c */
void cure_finding(struct diagnosis_state *state, struct finding *finding);
void cure_list_untested(struct diagnosis_state *state, struct finding *finding);

/* Returns NULL, or which of the user's values is in the way. */
const char *cure_resolve(const struct diagnosis_state *state, const struct remedy *remedy,
                         const char *purpose, settings *changes);

/* app.c */
void app_advise(struct diagnosis_state *state);
