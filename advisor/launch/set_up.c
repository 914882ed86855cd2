#include "launch/set_up.h"

#include "stack/default_launchers.h"

#include <unistd.h>

#define DEFAULT_TIMEOUT 5.0
#define DEFAULT_START_TIMEOUT 30.0

static error_text choose_launcher(struct arena *arena, const struct launch_choices *choices,
                                  struct probe_driver *driver)
{
    const struct launch_request request = {.mpicc = &driver->mpicc,
                                           .beside_mpicc = choices->mpicc != NULL,
                                           .allocation = choices->allocation,
                                           .hosts_from_file = choices->hosts_from_file,
                                           .ranks = choices->ranks};
    launcher_list launchers = {0};
    error_text problem = default_launchers(arena, &request, &launchers);
    if (problem)
        return problem;
    driver->launcher = launchers.items[0];
    driver->fallbacks = (launcher_list){.items = launchers.items + 1, .count = launchers.count - 1};
    return NULL;
}

static struct process_end run_process(void *context, struct arena *arena, string_list command,
                                      char *const *environment,
                                      const struct process_watcher *watcher)
{
    (void)context;
    return process_run(arena, command, environment, watcher);
}

error_text probe_driver_set_up(struct arena *arena, const struct launch_choices *choices,
                               enum level level, struct probe_driver *driver)
{
    *driver = (struct probe_driver){
        .arena = arena,
        .runner.run = run_process,
        .environment = environ,
        .launcher = choices->launcher,
        .scheduler = choices->launcher.is_srun ? SCHEDULER_SLURM : choices->allocation.scheduler,
        .level = level,
        .seed = choices->seed,
        .timeout = choices->timeout > 0 ? choices->timeout : DEFAULT_TIMEOUT,
        .start_timeout = choices->timeout > 0 ? choices->timeout : DEFAULT_START_TIMEOUT,
    };
    driver->quiet_timeout = driver->timeout;
    error_text problem = mpicc_find(arena, choices->mpicc, &driver->mpicc);
    if (!problem && driver->launcher.words.count == 0)
        problem = choose_launcher(arena, choices, driver);
    if (problem)
        return problem;
    driver->own_launcher = mpicc_own_launcher(arena, &driver->mpicc);
    return probe_prepare(arena, &driver->mpicc, choices->probe_dir, &driver->probe);
}
