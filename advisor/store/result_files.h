/*
 * Entries on disk, as CACHE/results/MPI/ID.json with the JSON report beside each as ID.report. ID
 * is the digest of the file, which is never changed: readers need no lock, and see any damage.
 */
#pragma once

#include "store/entry.h"

struct damage {
    const char *path;
    double time;
    bool of_site;
    bool may_pass; /* it could not be read, which may be a passing trouble of the file system */
};

struct stored_results {
    entry_list entries; /* newest first */
    LIST(struct damage) damaged;
};

const char *result_files_folder(struct arena *arena, const char *cache, const char *mpicc);

/* From the user's cache and the site's, for one MPI or, with NULL, for all. */
struct stored_results result_files_read(struct arena *arena, const char *mpicc);

/* Such a site cache is not read. */
bool result_files_is_open_to_all(const char *cache);

/* Adding sets `entry->path`. */
error_text result_files_add(struct arena *arena, const char *cache, struct entry *entry,
                            const char *report);
error_text result_files_remove(struct arena *arena, const char *path);

typedef bool entry_comparison(const struct entry *later, const struct entry *earlier);

/* Removes from the cache that holds `added` what it replaces, and what is damaged or too old. */
void result_files_tidy(struct arena *arena, const struct stored_results *results,
                       const struct entry *added, double lifetime, entry_comparison *replaces);

const char *result_files_id(struct arena *arena, const char *path);

/* NULL when it is missing. */
const char *result_files_report(struct arena *arena, const struct entry *entry);
