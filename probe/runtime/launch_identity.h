/* What the launcher tells a process about itself. Each is -1 when it does not say. */
#pragma once

int launch_rank(void);
int launch_size(void);
int launch_local_rank(void);
