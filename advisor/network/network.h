/* When MPI cannot start or a pair fails: finds out whether the network is why, and where. */
#pragma once

#include "judge/hosts.h"
#include "launch/probe_driver.h"

/* Inquires the first time that a launch calls for it, and adds what is known to its evidence. */
void network_explain(struct probe_driver *driver, settings under, struct judgement *judgement);

struct path_test_result {
    LIST(const struct link_map *) maps; /* as the inventory's shared networks; none if it failed */
    const char *unresolved;             /* which host cannot look up which name, or NULL */
    const char *remark;                 /* may be NULL */
};

/* host_discovery.c: for when the first rank to fail has taken others down before they could speak.
 */
process_list host_discovery(struct probe_driver *driver);

/* reach.c: plain TCP between the probes, started by the same launcher. */
struct path_test_result tcp_path_test(struct probe_driver *driver,
                                      const struct inventory *inventory);

/* knock.c: from this host alone, for hosts on which no probe starts. */
struct path_test_result udp_path_test(struct arena *arena, string_list hosts, string_list absent);
