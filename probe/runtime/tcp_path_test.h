/* Plain TCP between the job's hosts, for when MPI cannot start. */
#pragma once

#include "runtime/reporter.h"

struct tcp_path_plan {
    uint16_t port;
    const char **networks; /* each has the hosts' addresses, in one order, with commas between */
    size_t network_count;
    const char *name; /* of a host to look up; may be NULL */
};

/*
 * Reports each exchange as it comes through, and leaves it to the advisor to say when it has
 * waited long enough for the others. Of several processes on a host, one does the work.
 */
_Noreturn void tcp_path_test_run(struct reporter *reporter, const struct tcp_path_plan *plan,
                                 const char *host);
