/* From the ranks' own reports to one piece of evidence for each step that failed. */
#pragma once

#include "events/transcript.h"

/* Adds to `outcome` what the ranks reported about `item`. A hang is for stall.h to complete. */
void blame_reported_failures(const struct transcript *transcript, size_t item,
                             struct outcome *outcome);

/* For ranks that died or fell silent without a word. `detail` says how we noticed. */
struct evidence blame_unreported_end(const struct transcript *transcript, size_t item,
                                     enum symptom symptom, const char *detail);

/* By the launcher's word until MPI has given its own; -1 when neither has. */
int blame_rank_of(const struct process *process);

/* Such as "Rank 3 on node2". */
const char *blame_name_of(struct arena *arena, const struct process *process);

/* After the last blame_add, blame_tidy sorts the ranks and hosts. */
void blame_add(struct arena *arena, struct evidence *evidence, const struct process *process);
void blame_tidy(struct evidence *evidence);

/* A map says more than any one rank can, so it takes the place of what the ranks reported. */
void evidence_take_links(struct arena *arena, struct evidence *evidence,
                         const struct link_map *links);
