/* What an entry can say about a job. */
#pragma once

#include "diagnose/examination.h"
#include "store/entry.h"

enum asker {
    ASKER_ENV,    /* does not know the launch line */
    ASKER_MODULE, /* nor where the job will run */
    ASKER_RUN,    /* knows both, and can measure */
};

struct question {
    struct arena *arena;
    enum asker asker;
    struct job job;
    const struct demands *demands;
    char *const *environment; /* with our own advice undone */
    settings standing;        /* that advice */
    string_list command;      /* for `run` */
    double time;
    double lifetime;
};

struct fit {
    const char *misfit; /* NULL when the entry can be used; else why not */
    bool same_nodes;    /* it was measured on nodes like the job's */
    bool blocked;       /* the user has since set a variable that one of its cures sets */
};

/* The end of the parts of a fingerprint that this asker goes by. */
enum part asker_parts(enum asker asker);

/* Why it is stale for every job in this environment; NULL when it is not. */
const char *entry_staleness(const struct question *question, const struct entry *entry);

struct fit entry_fit(const struct question *question, const struct entry *entry);

bool finding_applies(const struct question *question, const struct entry *entry, struct fit fit,
                     const struct stored_finding *finding);

/* It blames several pairs and the job has some of their hosts, so other hosts' results won't do. */
bool finding_casts_doubt(const struct question *question, const struct stored_finding *finding);
bool entry_ran_on_jobs_hosts(const struct question *question, const struct entry *entry);

/* Whether it ran `checks` at least as widely as the job will use them. */
bool entry_covers(const struct question *question, const struct entry *entry, struct fit fit,
                  plan checks);
