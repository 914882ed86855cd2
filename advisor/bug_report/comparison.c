#include "bug_report/comparison.h"

#include "base/json.h"
#include "base/text.h"
#include "bug_report/launch_script.h"
#include "diagnose/experiment.h"
#include "events/world.h"
#include "report/report.h"
#include "report/view.h"

#include <math.h>
#include <string.h>

#define REPEAT_BUDGET_BYTES (256.0 * MIB)
#define MOST_REPEATS 200

static long long largest_bytes_of(const struct failing_case *failing)
{
    return failing->reproduced_bytes > failing->bytes ? failing->reproduced_bytes : failing->bytes;
}

/* The ladder of sizes may step over the one that failed, and runs each only once. */
static bool is_worth_repeating(const struct failing_case *failing)
{
    return (largest_bytes_of(failing) >= 0 || failing->check->generator) &&
           !check_is_in(failing->check, FAMILY_GPU);
}

static struct result run_alone(struct probe_driver *driver, const struct failing_case *failing)
{
    const long long bytes = largest_bytes_of(failing);
    const double repeat = ceil(fmin(MOST_REPEATS, REPEAT_BUDGET_BYTES / fmax(1, (double)bytes)));
    struct plan_item step = {.check = failing->check,
                             .variant = failing->variant,
                             .sizes = {(size_t)bytes},
                             .size_count = bytes >= 0,
                             .repeat = is_worth_repeating(failing) ? (unsigned)repeat : 0};

    return experiment_run(
        driver, &(struct experiment){.purpose = "comparing", .plan = {.items = &step, .count = 1}});
}

static bool is_needed(const struct check *check, case_list cases)
{
    LIST_EACH (failing, cases)
        for (const struct check *each = failing->check; each; each = catalogue_prerequisite(each))
            if (each == check)
                return true;
    return false;
}

static plan whole_checks(struct arena *arena, case_list cases)
{
    plan items = {0};
    LIST_EACH (check, catalogue())
        if (is_needed(check, cases))
            LIST_ADD(arena, items, (struct plan_item){.check = check});
    return items;
}

/* NULL when the check passed, or failed only in other cases. */
static const struct evidence *failure_in(const struct outcome *outcome, const char *variant)
{
    LIST_EACH (evidence, outcome->failures)
        if (!variant || text_equal(evidence->variant, variant))
            return evidence;
    return NULL;
}

static void add_outcome(cJSON *entry, const struct outcome *outcome,
                        const struct evidence *evidence)
{
    cJSON_AddStringToObject(entry, "status",
                            outcome->status == STATUS_PASS   ? "pass"
                            : outcome->status == STATUS_FAIL ? "fail"
                                                             : "skip");
    json_add_text_if_any(entry, "reason", outcome->reason);
    if (outcome->status == STATUS_FAIL && evidence) {
        cJSON_AddStringToObject(entry, "symptom", symptom_name(evidence->symptom));
        json_add_text_if_any(entry, "detail", evidence->detail);
    }
}

/* `whole` is the outcome of all of its check, in which this MPI may have defects of its own. */
static error_text compare_case(struct probe_driver *driver, const struct failing_case *failing,
                               const struct outcome *whole, cJSON *entry)
{
    const struct evidence *same = failure_in(whole, failing->variant);
    const bool fails_elsewhere = whole->status == STATUS_FAIL && !same;
    const bool runs_alone =
        failing->variant && !check_is_in_every_launch(failing->check) &&
        (fails_elsewhere || (whole->status == STATUS_PASS && is_worth_repeating(failing)));

    cJSON_AddStringToObject(entry, "id", failing->id);
    json_add_text_if_any(entry, "variant", failing->variant);
    if (!runs_alone) {
        add_outcome(entry, whole, same);
        return NULL;
    }
    const struct result alone = run_alone(driver, failing);
    if (alone.obstacle)
        return alone.obstacle;
    const struct outcome *outcome = outcome_of(alone.outcomes, failing->check);
    add_outcome(entry, outcome, failure_in(outcome, NULL));
    if (fails_elsewhere && outcome->status == STATUS_PASS) {
        const char *other = whole->failures.items[0].variant;
        cJSON_AddStringToObject(entry, "detail",
                                arena_format(driver->arena,
                                             "The check fails there in another case%s%s",
                                             other ? ": " : "", other ? other : ""));
    }
    return NULL;
}

static error_text measure(struct probe_driver *driver, case_list cases, cJSON *checks)
{
    struct result whole =
        experiment_run(driver, &(struct experiment){.purpose = "comparing",
                                                    .plan = whole_checks(driver->arena, cases)});
    const struct outcome *launch = outcome_of(whole.outcomes, catalogue_launch());

    if (whole.obstacle)
        return whole.obstacle;
    if (launch->status == STATUS_FAIL && !is_needed(catalogue_launch(), cases))
        return arena_format(driver->arena, "it does not start: %s",
                            launch->failures.items[0].detail);
    LIST_EACH (outcome, whole.outcomes) {
        LIST_EACH (failing, cases) {
            const char *obstacle =
                failing->check == outcome->check
                    ? compare_case(driver, failing, outcome, json_append_object(checks))
                    : NULL;
            if (obstacle)
                return obstacle;
        }
    }
    return NULL;
}

static const char *how_unlike(struct arena *arena, const cJSON *record,
                              const struct probe_driver *driver)
{
    const char *library = facts_get(driver->facts, FACT_MPI_LIBRARY);
    const cJSON *stack = cJSON_GetObjectItem(record, "stack");
    const char *hosts = text_join(arena, world_hosts(arena, driver->ranks), ",");

    if (library &&
        text_equal(library, json_text(cJSON_GetObjectItem(stack, "facts"), FACT_MPI_LIBRARY)))
        return "it loaded the very library that failed";
    if (!text_equal(
            hosts, text_join(arena, json_strings(arena, cJSON_GetObjectItem(stack, "hosts")), ",")))
        return "it ran on other hosts than the failed check";
    if ((long long)driver->ranks.count != json_count(stack, "ranks"))
        return "it ran with another number of ranks than the failed check";
    return NULL;
}

cJSON *comparison_run(struct arena *arena, const cJSON *record,
                      const struct launch_choices *choices)
{
    const long long ranks = json_count(cJSON_GetObjectItem(record, "stack"), "ranks");
    const string_list hosts = json_strings(arena, record_at(arena, record, "stack/hosts"));
    json_list findings = record_findings(arena, record);
    struct launch_choices asked = *choices;
    enum level level = LEVEL_QUICK;
    cJSON *comparison = cJSON_CreateObject();
    case_list cases = {0};
    struct probe_driver driver;

    LIST_EACH (finding, findings) {
        case_list own = record_cases(arena, record, *finding);
        LIST_EACH (failing, own)
            LIST_ADD(arena, cases, *failing);
    }
    if (json_text(record, "level"))
        level_from_name(json_text(record, "level"), &level);
    asked.ranks = ranks > 0 && ranks < INT32_MAX ? (int)ranks : 0;
    /* As if the check's hosts came from a host file. A single one is taken to be this one. */
    if (hosts.count > 1 && choices->launcher.words.count == 0) {
        asked.allocation.hosts = hosts;
        asked.hosts_from_file = true;
    }
    const char *reason = probe_driver_set_up(arena, &asked, level, &driver);
    if (!reason) {
        driver.environment = environment_of_check(arena, record, NULL, false);
        if (json_count(record, "seed") >= 0)
            driver.seed = (uint32_t)json_count(record, "seed");
        reason = measure(&driver, cases, cJSON_AddArrayToObject(comparison, "checks"));
    }
    const char *mpi = view_mpi(&(struct report){.arena = arena, .driver = &driver});
    cJSON_AddStringToObject(comparison, "mpi", mpi ? mpi : choices->mpicc);
    json_add_strings(comparison, "launcher", driver.launcher.words);
    json_add_strings(comparison, "hosts", world_hosts(arena, driver.ranks));
    json_add_size(comparison, "ranks", driver.ranks.count);
    json_add_text_if_any(comparison, "reason", reason);
    json_add_text_if_any(comparison, "unlike", reason ? NULL : how_unlike(arena, record, &driver));
    return comparison;
}
