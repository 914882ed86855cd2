/*
 * Tests a path with no helper at its far end: a host answers a datagram for a closed port with an
 * ICMP error, which shows that the datagram arrived. This is how traceroute works.
 */
#pragma once

#include "network/path_test.h"

/* From this host alone, for hosts on which no probe starts. */
struct path_test_result udp_path_test(struct arena *arena, string_list hosts, string_list absent);
