#include "commands/launch_options.h"

#include "shared/base/clock.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_RANKS 1000000
#define SHORTEST_TIMEOUT 0.1
#define LONGEST_TIMEOUT 86400.0

#define SEEDS 1000000000UL

static error_text read_numbers(struct arena *arena, struct launch_options *options)
{
    char *end = NULL;
    if (options->words.ranks) {
        long ranks = strtol(options->words.ranks, &end, 10);
        if (*end || ranks < 1 || ranks > MOST_RANKS)
            return option_must_be(arena, "-n", "a number of ranks from 1 to 1000000",
                                  options->words.ranks);
        options->chosen.ranks = (int)ranks;
    }
    if (options->words.timeout) {
        options->chosen.timeout = strtod(options->words.timeout, &end);
        if (*end || !(options->chosen.timeout >= SHORTEST_TIMEOUT &&
                      options->chosen.timeout <= LONGEST_TIMEOUT))
            return option_must_be(arena, "--timeout", "a number of seconds from 0.1 to 86400",
                                  options->words.timeout);
    }
    options->chosen.seed = (uint32_t)((unsigned long)(clock_seconds() * 1e6) % SEEDS);
    if (options->words.seed) {
        const unsigned long seed = strtoul(options->words.seed, &end, 10);
        if (*end || !isdigit((unsigned char)*options->words.seed) || seed >= SEEDS)
            return option_must_be(arena, "--seed", "a whole number of at most 9 digits",
                                  options->words.seed);
        options->chosen.seed = (uint32_t)seed;
    }
    return NULL;
}

static error_text read_launcher(struct arena *arena, struct launch_options *options)
{
    struct launcher *launcher = &options->chosen.launcher;
    error_text problem = launcher_parse(arena, options->words.launcher, launcher);
    if (problem)
        return problem;
    if (options->chosen.ranks != 0 && launcher->ranks != 0 &&
        launcher->ranks != options->chosen.ranks)
        return arena_format(arena, "-n asks for %d ranks and --launcher for %d",
                            options->chosen.ranks, launcher->ranks);
    if (options->chosen.ranks != 0)
        launcher->ranks = options->chosen.ranks;
    if (options->words.hostfile)
        launcher->hosts = launcher_distinct_hosts(arena, options->chosen.allocation.hosts);
    if (launcher->named_hosts.count == 0)
        launcher->named_hosts = options->chosen.allocation.hosts;
    return NULL;
}

error_text launch_options_read(struct arena *arena, struct launch_options *options)
{
    error_text problem = read_numbers(arena, options);
    if (problem)
        return problem;
    options->chosen.hosts_from_file = options->words.hostfile != NULL;
    problem = allocation_read(arena, environ, options->words.hostfile, &options->chosen.allocation);
    if (!options->words.launcher || (problem && options->words.hostfile))
        return problem;
    /* The user's own line does not depend on what we can read of the job. */
    if (problem)
        options->chosen.allocation.hosts = (string_list){0};
    return read_launcher(arena, options);
}
