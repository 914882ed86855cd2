/* The job as a whole. These have no steps: main.c starts and ends MPI, and the advisor judges the
 * rest. */
#include "checks/doc_urls.h"
#include "shared/cases/check.h"

/* A launch that fails for no known reason may well have failed in its first messages. */
const struct check check_launch = {
    .id = "launch",
    .summary = "MPI starts as one world, with the ranks and hosts asked for",
    .link = LAUNCH_DOCS,
    .families = FAMILY_STARTUP,
    .calls = "MPI_Init",
    .schedule = SCHEDULE_EVERY_LAUNCH,
    .program = "//use ping-pong",
};

/* Every program starts and ends MPI, so this one needs nothing more. */
const struct check check_finalize = {
    .id = "finalize",
    .summary = "MPI_Finalize returns on every rank",
    .link = MAN_PAGE("MPI_Finalize"),
    .calls = "MPI_Finalize",
    .schedule = SCHEDULE_EVERY_LAUNCH,
    .program = "",
};

const struct check check_hosts = {
    .id = "hosts",
    .summary = "the hosts have the same libraries, networks and limits",
    .link = LAUNCH_DOCS,
    .families = FAMILY_NETWORK,
    .needs = NEEDS_TWO_HOSTS,
    .inspection = INSPECT_HOST_DIFFERENCES,
};

const struct check check_binding = {
    .id = "binding",
    .summary =
        "ranks do not share a core while others are idle, and have a core for each OpenMP thread",
    .link = AFFINITY_DOCS,
    .scope = SCOPE_JOB,
    .inspection = INSPECT_BINDING,
};
