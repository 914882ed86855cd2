/* The entries that fit a job, and which of their findings still stand. */
#pragma once

#include "reuse/fit.h"

struct candidate {
    const struct entry *entry;
    struct fit fit;
};

typedef LIST(struct candidate) candidate_list;

/* The weightiest first. `miss` is what to say if none of them covers the job. */
candidate_list candidates_find(const struct query *query, entry_list entries, const char **miss);

/* The entry that covers the job, or NULL. */
const struct entry *candidates_cover(const struct query *query, candidate_list candidates);

/* Whether this finding of `own` applies to the job, and no other candidate knows better. */
bool candidate_finding_stands(const struct query *query, candidate_list candidates,
                              const struct candidate *own, const struct stored_finding *finding);
