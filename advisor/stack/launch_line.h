/* What in a launch line matters to a stored result, and where the line ends in a job's command. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

struct launch_line {
    const char *launcher; /* the program with links resolved, and srun's --mpi; NULL for no line */
    string_list values;   /* NAME=VALUE, for the relevant variables and parameters that it sets */
    string_list hosts;
    const char *hostfile;
    bool needs_scheduler;
    size_t ranks; /* 0 when it does not say */
};

struct launch_line launch_line_read(struct arena *arena, string_list words);

/*
 * The words before the program, if `command` starts with a launcher. None when the
 * probe could not take the program's place, as when the line sends the ranks' output to files.
 */
string_list launch_line_in_command(struct arena *arena, string_list command);

/* The compiler wrapper installed beside an mpirun or mpiexec; NULL when there is none. */
const char *launch_line_mpicc(struct arena *arena, string_list words);
