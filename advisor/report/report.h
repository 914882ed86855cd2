/* A diagnosis, for people and for scripts. */
#pragma once

#include "diagnose/diagnosis.h"
#include "launch/probe_driver.h"
#include "model/selection.h"
#include "report/page.h"
#include "settings/env_format.h"

struct report {
    struct arena *arena;
    const struct diagnosis *diagnosis;
    const struct probe_driver *driver;
    const struct selection *selection;
    const struct env_format *format;
    const char *env_file; /* NULL when none was written */
};

void report_print_text(const struct report *report, FILE *out, bool colour);
char *report_to_json(const struct report *report);

/* view.c: what both forms say alike. */
struct check_view {
    const struct check *check;
    const char *status; /* "pass", "warn", "fail" or "skip" */
    const char *reason;
    const struct coverage *coverage;
    const struct check_failure *failure; /* the gravest */
};

typedef LIST(struct check_view) check_view_list;

struct check_view view_check(const struct report *report, const struct check *check);

/* Every check of the level, those that were left out too. The cells are one, `check_gpu_table`. */
check_view_list view_checks(const struct report *report);

/* These are NULL when it is not known. */
const char *view_mpi(const struct report *report);
const char *view_transport(const struct report *report);

/* What the device-pointer checks showed: "works", "fails", "works with the cure", "not tested". */
const char *view_gpu_aware(const struct report *report);

/* topology_report.c: the launch line that works, the pairs of hosts, and the hosts to avoid. */
void topology_print_launcher(const struct report *report, const struct page *page);
void topology_print(const struct report *report, const struct page *page);
void topology_add_json(const struct report *report, cJSON *root);

/* gpu_report.c: the capability table, the price of device pointers, and the application's advice.
 */
void gpu_report_print(const struct report *report, const struct page *page);
void gpu_report_add_json(const struct report *report, cJSON *root);
