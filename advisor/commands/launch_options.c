#include "commands/launch_options.h"

#include "shared/base/clock.h"
#include "stack/default_launchers.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_RANKS 1000000
#define SHORTEST_TIMEOUT 0.1
#define LONGEST_TIMEOUT 86400.0

#define DEFAULT_TIMEOUT 5.0
#define DEFAULT_START_TIMEOUT 30.0
#define SEEDS 1000000000UL

static const char *read_numbers(struct arena *arena, struct launch_options *options)
{
    char *end = NULL;
    if (options->words.ranks) {
        long ranks = strtol(options->words.ranks, &end, 10);
        if (*end || ranks < 1 || ranks > MOST_RANKS)
            return option_must_be(arena, "-n", "a number of ranks from 1 to 1000000",
                                  options->words.ranks);
        options->ranks = (int)ranks;
    }
    if (options->words.timeout) {
        options->timeout = strtod(options->words.timeout, &end);
        if (*end || !(options->timeout >= SHORTEST_TIMEOUT && options->timeout <= LONGEST_TIMEOUT))
            return option_must_be(arena, "--timeout", "a number of seconds from 0.1 to 86400",
                                  options->words.timeout);
    }
    options->seed = (uint32_t)((unsigned long)(clock_seconds() * 1e6) % SEEDS);
    if (options->words.seed) {
        const unsigned long seed = strtoul(options->words.seed, &end, 10);
        if (*end || !isdigit((unsigned char)*options->words.seed) || seed >= SEEDS)
            return option_must_be(arena, "--seed", "a whole number of at most 9 digits",
                                  options->words.seed);
        options->seed = (uint32_t)seed;
    }
    return NULL;
}

static const char *read_launcher(struct arena *arena, struct launch_options *options)
{
    struct launcher *launcher = &options->launcher;
    const char *problem = launcher_parse(arena, options->words.launcher, launcher);
    if (problem)
        return problem;
    if (options->ranks != 0 && launcher->ranks != 0 && launcher->ranks != options->ranks)
        return arena_format(arena, "-n asks for %d ranks and --launcher for %d", options->ranks,
                            launcher->ranks);
    if (options->ranks != 0)
        launcher->ranks = options->ranks;
    if (options->words.hostfile)
        launcher->hosts = launcher_distinct_hosts(arena, options->allocation.hosts);
    if (launcher->named_hosts.count == 0)
        launcher->named_hosts = options->allocation.hosts;
    return NULL;
}

const char *launch_options_read(struct arena *arena, struct launch_options *options)
{
    const char *problem = read_numbers(arena, options);
    if (problem)
        return problem;
    problem = allocation_read(arena, environ, options->words.hostfile, &options->allocation);
    if (!options->words.launcher || (problem && options->words.hostfile))
        return problem;
    /* The user's own line does not depend on what we can read of the job. */
    if (problem)
        options->allocation.hosts = (string_list){0};
    return read_launcher(arena, options);
}

static const char *choose_launcher(struct arena *arena, const struct launch_options *options,
                                   struct probe_driver *driver)
{
    const struct launch_request request = {.mpicc = &driver->mpicc,
                                           .beside_mpicc = options->mpicc != NULL,
                                           .allocation = options->allocation,
                                           .hosts_from_file = options->words.hostfile != NULL,
                                           .ranks = options->ranks};
    launcher_list launchers = {0};
    const char *problem = default_launchers(arena, &request, &launchers);
    if (problem)
        return problem;
    driver->launcher = launchers.items[0];
    driver->fallbacks = (launcher_list){.items = launchers.items + 1, .count = launchers.count - 1};
    return NULL;
}

const char *probe_driver_set_up(struct arena *arena, const struct launch_options *options,
                                enum level level, struct probe_driver *driver)
{
    *driver = (struct probe_driver){
        .arena = arena,
        .environment = environ,
        .launcher = options->launcher,
        .scheduler = options->launcher.is_srun ? SCHEDULER_SLURM : options->allocation.scheduler,
        .level = level,
        .seed = options->seed,
        .timeout = options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT,
        .start_timeout = options->timeout > 0 ? options->timeout : DEFAULT_START_TIMEOUT,
    };
    driver->quiet_timeout = driver->timeout;
    const char *problem = mpicc_find(arena, options->mpicc, &driver->mpicc);
    if (!problem && driver->launcher.words.count == 0)
        problem = choose_launcher(arena, options, driver);
    if (problem)
        return problem;
    driver->own_launcher = mpicc_own_launcher(arena, &driver->mpicc);
    return probe_prepare(arena, &driver->mpicc, options->probe_dir, &driver->probe);
}
