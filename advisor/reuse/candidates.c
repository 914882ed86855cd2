#include "reuse/candidates.h"

#include "base/text.h"
#include "reuse/job_compare.h"
#include "reuse/supersede.h"

#include <stdlib.h>

/* Which of two cures for one fault is taken: the one verified between hosts, then the newer. */
static int by_weight(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    const bool a_spans = job_spans_hosts(&a->entry->job);
    const bool b_spans = job_spans_hosts(&b->entry->job);

    if (a->entry->fresh != b->entry->fresh)
        return b->entry->fresh - a->entry->fresh;
    if (a->fit.blocked != b->fit.blocked)
        return a->fit.blocked - b->fit.blocked;
    if (a_spans != b_spans)
        return b_spans - a_spans;
    return (a->entry->time < b->entry->time) - (a->entry->time > b->entry->time);
}

static bool is_overruled(candidate_list candidates, const struct candidate *own,
                         const struct stored_finding *finding)
{
    LIST_EACH (other, candidates) {
        bool is_later = other->fit.blocked == own->fit.blocked
                            ? !own->entry->fresh && other->entry->time > own->entry->time
                            : own->fit.blocked;
        if (is_later && entry_overrules(other->entry, own->entry, finding))
            return true;
    }
    return false;
}

/* A later run that only warned of a fault does not hide the cure that a strict one found. */
static bool is_tried_elsewhere(const struct query *query, candidate_list candidates,
                               const struct stored_finding *finding)
{
    LIST_EACH (other, candidates)
        LIST_EACH (same, other->entry->findings)
            if (!finding->tried && same->tried && text_equal(same->fault, finding->fault) &&
                finding_applies(query, other->entry, other->fit, same) &&
                !is_overruled(candidates, other, same))
                return true;
    return false;
}

bool candidate_finding_stands(const struct query *query, candidate_list candidates,
                              const struct candidate *own, const struct stored_finding *finding)
{
    return finding_applies(query, own->entry, own->fit, finding) &&
           !is_overruled(candidates, own, finding) &&
           !is_tried_elsewhere(query, candidates, finding);
}

candidate_list candidates_find(const struct query *query, entry_list entries, const char **miss)
{
    candidate_list candidates = {0};
    double newest = 0;

    *miss = "nothing is stored for this stack";
    LIST_EACH (entry, entries) {
        const struct fit fit = entry_fit(query, *entry);
        if (!fit.mismatch) {
            LIST_ADD(query->arena, candidates, (struct candidate){*entry, fit});
        } else if ((*entry)->time > newest) {
            newest = (*entry)->time;
            *miss = arena_format(query->arena, "the stored result is stale: %s", fit.mismatch);
        }
    }
    if (candidates.count > 0) {
        *miss = "no stored result covers this job's checks, hosts and GPUs";
        qsort(candidates.items, candidates.count, sizeof *candidates.items, by_weight);
    }
    return candidates;
}

const struct entry *candidates_cover(const struct query *query, candidate_list candidates)
{
    const plan checks = query->caller == CALLER_RUN
                            ? selection_plan(query->arena, &query->requirements->selection)
                            : (plan){0};
    bool hosts_implicated = false;

    LIST_EACH (candidate, candidates)
        LIST_EACH (finding, candidate->entry->findings)
            hosts_implicated |= finding_implicates_jobs_hosts(query, finding) &&
                                !is_overruled(candidates, candidate, finding);
    LIST_EACH (candidate, candidates)
        if (entry_covers(query, candidate->entry, candidate->fit, checks) &&
            (!hosts_implicated || entry_ran_on_jobs_hosts(query, candidate->entry)))
            return candidate->entry;
    return NULL;
}
