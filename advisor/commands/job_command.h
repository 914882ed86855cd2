/* Where the launch line ends in the command that `run` is given. */
#pragma once

#include "base/arena.h"

/*
 * The words before the program, if `command` starts with a launcher. None when the probe could
 * not take the program's place, as when the line sends the ranks' output to files.
 */
string_list job_command_launch_line(struct arena *arena, string_list command);
