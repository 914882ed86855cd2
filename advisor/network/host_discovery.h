/* Launches the probe without MPI, only to hear every host describe itself. */
#pragma once

#include "network/path_test.h"

/* For when the first rank to fail has taken others down before they could speak.
 */
process_list host_discovery(struct probe_driver *driver);
