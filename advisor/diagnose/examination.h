/* The way from a survey of the stack to verified cures. */
#pragma once

#include "diagnose/diagnosis.h"
#include "knowledge/match.h"
#include "measure/capability.h"
#include "measure/lab.h"
#include "measure/selection.h"

/* What the user asks of the stack. */
struct demands {
    struct selection selection;
    string_list required; /* capabilities */
    const struct app *app;
    bool strict;
};

/* How a trial failed in a check of the set-up. It may be a second fault, which the first hid. */
struct setback {
    const struct check_info *check; /* NULL when there is none */
    struct evidence evidence;
};

struct examination {
    struct arena *arena;
    struct lab *lab;
    const struct db *db;
    const struct demands *demands;
    struct diagnosis *diagnosis; /* comes with `standing` set */
    struct setback setback;      /* of the latest trial */
};

void examine(struct examination *examination);

/* launching.c: as lab_run, but where the launcher is the trouble, it looks for one that works. */
struct result launching_run(struct examination *examination, const struct experiment *experiment);

/* doubts.c: measures again what one launch cannot settle, such as a lone stall or a slow link. */
void doubts_settle(struct lab *lab, struct outcome *outcome, settings under);

/* findings.c: sorts failures into findings. It launches nothing. */
struct situation situation_of(const struct examination *examination, const struct check_info *check,
                              const struct evidence *evidence);
/* Whether a failure is no more than a warning, unless it is asked for. */
bool failure_is_minor(const struct rule *rule, const struct check_info *check,
                      const struct evidence *evidence);
void findings_add_failures(struct examination *examination, const struct outcome *outcome,
                           settings seen_under);
/* A generated case is shrunk after it was sorted, and may then fit another rule. */
void finding_match_shrunk_case(const struct examination *examination, struct finding *finding);
/* For a fault that showed only under a cure for another, and was cured with it. */
void findings_add_cured(struct examination *examination, const struct setback *setback,
                        struct attempt attempt, settings seen_under);
void findings_add_stall(struct examination *examination, const struct outcome *outcome);
void findings_add_missing_capabilities(struct examination *examination);

/* reproduce.c */
void fault_reproduce(struct lab *lab, struct fault *fault, settings under);

/* Runs the recipe until it fails, or long enough to be sure that it no longer does. */
bool fault_comes_back(struct lab *lab, struct fault *fault, settings under, struct speed *speed);

/* Runs `item` alone, and adds what it shows about the fault's variant to `fault`. */
bool fault_observe(struct lab *lab, struct fault *fault, struct experiment experiment,
                   struct speed *speed);

/* For a fault of timing: launches until there is a rate to speak of. */
void fault_count(struct lab *lab, struct fault *fault, settings under);

/* narrow.c */
void fault_bracket(struct lab *lab, struct fault *fault, settings under);
void fault_pinpoint(struct lab *lab, struct fault *fault, settings under);

/* verify.c: these return NULL when the settings hold up, and else why they do not. */
const char *verify_failing_cases(struct examination *examination, const struct finding *finding,
                                 settings trial, struct speed *speed);
const char *verify_whole_plan(struct examination *examination, const struct finding *finding,
                              settings trial, struct result *result);

/* attempt.c: as above. With no changes of its own, it tests whether earlier cures are enough. */
const char *attempt_verify(struct examination *examination, struct finding *finding,
                           struct attempt *attempt, struct result *result);

/* cure.c */
void cure_finding(struct examination *examination, struct finding *finding);
void cure_list_untested(struct examination *examination, struct finding *finding);

/* Returns NULL, or which of the user's values is in the way. */
const char *cure_resolve(const struct examination *examination, const struct remedy *remedy,
                         const char *purpose, settings *changes);

/* app.c */
void app_advise(struct examination *examination);
