/* Launches the probe without MPI, to have the hosts exchange small and large packets over TCP. */
#pragma once

#include "network/path_test.h"

/* Plain TCP between the probes, started by the same launcher. */
struct path_test_result tcp_path_test(struct probe_driver *driver,
                                      const struct inventory *inventory);
