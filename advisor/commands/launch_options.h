/* The options that say which stack to measure, and where. */
#pragma once

#include "commands/options.h"
#include "launch/set_up.h"

struct launch_options {
    struct {
        const char *ranks;
        const char *launcher;
        const char *timeout;
        const char *hostfile;
        const char *seed;
    } words; /* as given; launch_options_read fills in the rest from them */
    struct launch_choices chosen;
};

// clang-format off
#define LAUNCH_OPTION_ROWS(options) \
    {"ranks", 'n', "N", "ranks to start (default: 2 a host); with --launcher, ranks to expect", &(options)->words.ranks, NULL}, \
    {"launcher", 0, "'CMD ARGS'", "your launch line up to the program, used as given", &(options)->words.launcher, NULL}, \
    {"hostfile", 0, "FILE", "the hosts to test (default: those of the job, or this one)", &(options)->words.hostfile, NULL}, \
    MPICC_OPTION(&(options)->chosen.mpicc), \
    PROBE_DIR_OPTION(&(options)->chosen.probe_dir), \
    {"timeout", 0, "SECONDS", "report a hang after this long without progress (default: 5, or 30 at start-up)", &(options)->words.timeout, NULL}, \
    {"seed", 0, "N", "repeat the randomised checks of an earlier run (default: a new seed)", &(options)->words.seed, NULL}
// clang-format on

error_text launch_options_read(struct arena *arena, struct launch_options *options);
