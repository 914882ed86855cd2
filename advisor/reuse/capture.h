/* From a finished check to the entry that stores it. */
#pragma once

#include "diagnose/diagnosis_state.h"
#include "store/entry.h"

struct capture {
    struct arena *arena;
    const struct diagnosis *diagnosis;
    const struct requirements *requirements;
    const struct probe_driver *driver;
    const struct db *db;
    const struct job *job; /* as it was asked for */
    entry_list earlier;    /* they know the scope of the cures that were in force */
    const char *mpi;
};

/* All but its time and fingerprint. */
struct entry *capture_entry(const struct capture *capture);
