/* One launch of the probe. */
#pragma once

#include "launch/probe_driver.h"

struct deadlines {
    double step;
    double start; /* for MPI, the GPU or NCCL to start, however busy */
    double quiet; /* for a start in which no process shows that it is busy */
};

/* `items` starts with the launch and ends with finalize.  */
struct judgement launch_probe(struct probe_driver *driver, const struct experiment *experiment,
                              plan items, struct deadlines deadlines);

/* The launch line, the probe, and the options that every launch has. Sets a new `*nonce`. */
string_list launch_command(struct probe_driver *driver, struct deadlines deadlines,
                           const char **nonce);
void launch_add_option(struct arena *arena, string_list *command, const char *name,
                       const char *value);
/* Runs a launch_command under these settings. */
struct process_end launch_run(const struct probe_driver *driver, string_list command,
                              settings changes, const struct process_watcher *watcher);

/* `changes`, with what it takes for the launcher to pass them on to the other hosts. */
settings launch_forwarded_settings(const struct probe_driver *driver, settings changes);
