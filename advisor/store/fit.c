#include "store/fit.h"

#include "base/text.h"
#include "store/likeness.h"
#include "store/variables.h"

/* Nodes' clocks differ, but not by this much. */
#define MOST_SKEW_SECONDS 86400.0

/* The name of a variable whose value the entry did not measure; NULL when there is none. */
static const char *changed_variable(const struct question *question, const struct entry *entry,
                                    bool *blocked)
{
    const settings cures = entry_cures(question->arena, entry);
    const fact_list both[] = {entry->job.variables, question->job.variables};

    LIST_EACH (cure, cures) {
        const char *value = environment_value(question->environment, cure->name);
        if (cure->appended || text_equal(value, cure->from) || text_equal(value, cure->to))
            continue;
        if (cure->from)
            return cure->name;
        *blocked = true;
    }
    for (size_t i = 0; i < 2; i++) {
        LIST_EACH (variable, both[i]) {
            if (settings_find(cures, variable->name) ||
                !variable_bears_on(variable->name, facts_get(entry->facts, FACT_MPI_FAMILY),
                                   entry_had_gpu(entry)) ||
                (question->asker == ASKER_MODULE &&
                 (!*variable->value || variable_is_for_gpus(variable->name))))
                continue;
            if (!text_equal(variable->value, facts_get(both[1 - i], variable->name)))
                return variable->name;
        }
    }
    return NULL;
}

enum part asker_parts(enum asker asker)
{
    return asker == ASKER_MODULE ? FIRST_SLOW_PART : PART_COUNT;
}

static const char *staleness(const struct question *question, const struct entry *entry,
                             bool *blocked)
{
    static const char *const changed[PART_COUNT] = {
        [PART_MPI] = "the MPI has changed",
        [PART_UCX] = "UCX has changed",
        [PART_CONFIGURATION] = "a configuration file has changed",
        [PART_RULES] = "the rules have changed",
        [PART_DRIVER] = "the GPU driver has changed",
        [PART_NCCL] = "NCCL has changed",
    };
    const enum part asked = asker_parts(question->asker);
    const enum part end = entry->job.remote && asked > FIRST_GPU_PART ? FIRST_GPU_PART : asked;
    const enum part part = fingerprint_compare(&entry->fingerprint, &entry->now, end);
    const double age = question->time - entry->time;

    if (age > question->lifetime || age < -MOST_SKEW_SECONDS)
        return "it has expired";
    if (part != end)
        return changed[part];
    const char *name = changed_variable(question, entry, blocked);
    return name ? arena_format(question->arena, "%s has changed",
                               text_printable(question->arena, name, 100))
                : NULL;
}

const char *entry_staleness(const struct question *question, const struct entry *entry)
{
    bool blocked = false;
    return staleness(question, entry, &blocked);
}

struct fit entry_fit(const struct question *question, const struct entry *entry)
{
    const struct job *job = &question->job;
    const bool same_request = jobs_have_same_request(&entry->job, job);
    struct fit fit = {.same_nodes =
                          entry->fresh || same_request || job_ran_on_nodes_like(&entry->job, job)};
    const bool from_here = entry->job.remote && text_equal(entry->job.node_kind, job->node_kind);

    if (entry->fresh)
        return fit;
    fit.misfit = staleness(question, entry, &fit.blocked);
    if (fit.misfit)
        return fit;
    if (job_spans_hosts(job) && !job_spans_hosts(&entry->job) && !same_request)
        fit.misfit = "it was measured on one host, and this job has several";
    else if (question->asker == ASKER_RUN && !job_had_line_of(&entry->job, job))
        fit.misfit = "it was measured with another launch line";
    else if (!fit.same_nodes && question->asker != ASKER_MODULE && !from_here)
        fit.misfit = job->hosts.count > 0 ? "it was measured on another kind of node"
                                          : "this job's nodes are not known before it is allocated";
    return fit;
}

bool finding_applies(const struct question *question, const struct entry *entry, struct fit fit,
                     const struct stored_finding *finding)
{
    if (entry->fresh)
        return true;
    /* The line's own settings may be the fault, and we do not know that the job has them. */
    if (!finding->cured && !job_had_line_of(&entry->job, &question->job))
        return false;
    if (finding->scope == SCOPE_STACK)
        return true;
    if (question->asker == ASKER_MODULE || !fit.same_nodes || finding->scope == SCOPE_JOB)
        return false;
    if (question->job.gpus == GPUS_HIDDEN && stored_finding_is_all(finding, CHECK_GPU))
        return false;
    return finding->scope == SCOPE_NODE_KIND || job_has_hosts(&question->job, finding->hosts) ||
           jobs_have_same_request(&entry->job, &question->job);
}

bool finding_casts_doubt(const struct question *question, const struct stored_finding *finding)
{
    if (finding->scope == SCOPE_HOSTS && !finding->minor && finding->hosts.count > 2)
        LIST_EACH (host, finding->hosts)
            if (strings_sorted_contain(question->job.hosts, *host))
                return job_spans_hosts(&question->job);
    return false;
}

bool entry_ran_on_jobs_hosts(const struct question *question, const struct entry *entry)
{
    return entry->fresh || job_has_hosts(&entry->job, question->job.hosts);
}

/* A result of one rank, or of the launch alone, says nothing of a stack's health. */
static bool says_something(const struct entry *entry)
{
    LIST_EACH (id, entry->passed) {
        const struct check_info *check = catalogue_find(*id);
        if (check && entry->job.ranks > 1 && !(check->flags & (CHECK_IMPLICIT | CHECK_INSPECTION)))
            return true;
    }
    return entry->findings.count > 0;
}

bool entry_covers(const struct question *question, const struct entry *entry, struct fit fit,
                  plan checks)
{
    const struct job *job = &question->job;
    const bool is_run = question->asker == ASKER_RUN;

    if (entry->fresh || question->asker == ASKER_MODULE)
        return true;
    if ((!entry_had_gpu(entry) && job->gpus > entry->job.gpus) ||
        (!is_run && !says_something(entry)))
        return false;
    if (is_run &&
        (fit.blocked || !fit.same_nodes || entry->level < question->demands->selection.level ||
         !(job_was_as_wide(&entry->job, job) || jobs_have_same_request(&entry->job, job))))
        return false;
    LIST_EACH (item, checks)
        if (!entry_planned(entry, item->check->id))
            return false;
    /* What passed beside a fault that is not this job's, or under its cure, proves nothing. */
    LIST_EACH (finding, entry->findings) {
        bool no_matter = finding->minor ||
                         (job->gpus == GPUS_HIDDEN && stored_finding_is_all(finding, CHECK_GPU)) ||
                         (!is_run && !fit.same_nodes && finding->scope == SCOPE_NODE_KIND);
        if (!no_matter && !finding_applies(question, entry, fit, finding))
            return false;
    }
    return true;
}
