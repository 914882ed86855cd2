#include "reuse/job_compare.h"

#include "base/text.h"

bool job_spans_hosts(const struct job *job)
{
    return job->hosts.count > 1;
}

bool job_has_hosts(const struct job *job, string_list hosts)
{
    LIST_EACH (host, hosts)
        if (!strings_sorted_contain(job->hosts, *host))
            return false;
    return true;
}

static bool shares_hosts(const struct job *job)
{
    return job->ranks > job->hosts.count;
}

bool job_was_as_wide(const struct job *measured, const struct job *job)
{
    return (job_spans_hosts(measured) || !job_spans_hosts(job)) &&
           (shares_hosts(measured) || !shares_hosts(job));
}

bool job_ran_on_nodes_like(const struct job *measured, const struct job *job)
{
    if (!measured->remote && !job->remote)
        return text_equal(measured->node_kind, job->node_kind);
    return job->hosts.count > 0 && job_has_hosts(measured, job->hosts);
}

bool job_had_line_of(const struct job *measured, const struct job *job)
{
    LIST_EACH (value, job->line_values)
        if (!strings_contain(measured->line_values, *value))
            return false;
    return measured->line_values.count == job->line_values.count &&
           (!job->launcher || text_equal(measured->launcher, job->launcher));
}

bool jobs_have_same_request(const struct job *a, const struct job *b)
{
    return text_equal(a->request, b->request) && text_equal(a->node_kind, b->node_kind);
}

bool jobs_have_same_variables(const struct job *a, const struct job *b)
{
    LIST_EACH (variable, a->variables)
        if (!text_equal(variable->value, facts_get(b->variables, variable->name)))
            return false;
    return a->variables.count == b->variables.count;
}
