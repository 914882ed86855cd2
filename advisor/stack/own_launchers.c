#include "stack/own_launchers.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VERSION_SECONDS 30.0

enum {
    RANKS_PER_HOST = 2, /* so that there is traffic within hosts too */
    MOST_GPUS_PER_HOST = 64,
};

struct shape {
    string_list hosts; /* none: this one */
    int ranks;
    int per_host;
};

static bool is_open_mpi(struct arena *arena, const char *program)
{
    string_list command = {.items = (const char *[]){program, "--version"}, .count = 2};
    string_list output = {0};
    process_capture(arena, command, environ, VERSION_SECONDS, &output);
    return strstr(text_join(arena, output, " "), "open-mpi.org") ||
           (output.count > 0 && strstr(output.items[0], "(Open"));
}

static const char *find_mpirun(struct arena *arena, const struct launch_request *request)
{
    const char *program = request->beside_mpicc ? mpicc_own_launcher(arena, request->mpicc) : NULL;
    if (!program)
        program = program_find(arena, "mpirun");
    return program ? program : program_find(arena, "mpiexec");
}

static struct shape shape_for(const struct launch_request *request)
{
    const char *gpu_text =
        request->allocation.scheduler == SCHEDULER_SLURM ? getenv("SLURM_GPUS_ON_NODE") : NULL;
    const long gpus = gpu_text ? strtol(gpu_text, NULL, 10) : 0;
    struct shape shape = {.hosts = request->allocation.hosts, .ranks = request->ranks};

    if (shape.ranks > 0 && (size_t)shape.ranks < shape.hosts.count)
        shape.hosts.count = (size_t)shape.ranks;
    const int hosts = shape.hosts.count > 0 ? (int)shape.hosts.count : 1;
    if (shape.ranks == 0)
        shape.ranks =
            hosts *
            (gpus > RANKS_PER_HOST && gpus <= MOST_GPUS_PER_HOST ? (int)gpus : RANKS_PER_HOST);
    shape.per_host = (shape.ranks + hosts - 1) / hosts;
    return shape;
}

static struct launcher begin_line(struct arena *arena, const char *program, struct shape shape)
{
    struct launcher launcher = {
        .is_default = true, .ranks = shape.ranks, .named_hosts = shape.hosts};
    LIST_ADD(arena, launcher.words, program);
    return launcher;
}

static void add_words(struct arena *arena, struct launcher *launcher, const char *words)
{
    strings_add_all(arena, &launcher->words, text_split(arena, words, " "));
}

static struct launcher mpirun_line(struct arena *arena, const char *program, bool open_mpi,
                                   struct shape shape)
{
    struct launcher launcher = begin_line(arena, program, shape);

    /* Neither refusal is a fault of the stack: containers run as root, and on few cores. */
    if (open_mpi)
        add_words(arena, &launcher,
                  geteuid() == 0 ? "--oversubscribe --allow-run-as-root" : "--oversubscribe");
    /* Both launchers then deal the ranks out to the hosts in turn. */
    if (shape.hosts.count > 0)
        add_words(arena, &launcher,
                  arena_format(arena, open_mpi ? "--map-by node -H %s" : "-ppn 1 -hosts %s",
                               text_join(arena, shape.hosts, ",")));
    add_words(arena, &launcher, arena_format(arena, "-n %d", shape.ranks));
    launcher.hosts = launcher_distinct_hosts(arena, shape.hosts);
    return launcher;
}

static struct launcher srun_line(struct arena *arena, const char *program,
                                 const struct launch_request *request, struct shape shape)
{
    struct launcher launcher = begin_line(arena, program, shape);
    launcher.is_srun = true;
    add_words(arena, &launcher, "--kill-on-bad-exit");
    /* From within a step, as under srun --pty, that step holds the CPUs. */
    if (getenv("SLURM_STEP_ID"))
        add_words(arena, &launcher, "--overlap");
    if (request->hosts_from_file)
        add_words(arena, &launcher,
                  arena_format(arena, "--nodelist=%s", text_join(arena, shape.hosts, ",")));

    /* Where GPUs go with tasks, only the job's own number of tasks is sure to get them. */
    if (request->ranks == 0 && !request->hosts_from_file &&
        (getenv("SLURM_GPUS_PER_TASK") || getenv("SLURM_NTASKS_PER_GPU")))
        launcher.ranks = 0;
    else
        add_words(arena, &launcher,
                  arena_format(arena, "--overcommit --nodes=%zu --ntasks=%d --ntasks-per-node=%d",
                               shape.hosts.count, shape.ranks, shape.per_host));
    return launcher;
}

const char *own_launchers(struct arena *arena, const struct launch_request *request,
                          launcher_list *launchers)
{
    const char *mpirun = find_mpirun(arena, request);
    const char *srun =
        request->allocation.scheduler == SCHEDULER_SLURM ? program_find(arena, "srun") : NULL;
    const bool open_mpi = mpirun && is_open_mpi(arena, mpirun);
    struct shape shape = shape_for(request);

    *launchers = (launcher_list){0};
    if (srun) {
        const struct launcher plain = srun_line(arena, srun, request, shape);
        const string_list types = text_split(arena, open_mpi ? "pmix pmi2" : SRUN_MPI_TYPES, " ");
        /* The user has chosen a type, and that choice is under test. */
        if (getenv("SLURM_MPI_TYPE")) {
            LIST_ADD(arena, *launchers, plain);
            return NULL;
        }
        LIST_EACH (type, types)
            LIST_ADD(arena, *launchers, launcher_with_mpi_type(arena, &plain, *type));
    }
    /* The one host of a job is this one, and mpirun need not recognise the scheduler's name for it.
     */
    if (request->allocation.hosts.count == 1 && !request->hosts_from_file)
        shape.hosts.count = 0;
    if (mpirun)
        LIST_ADD(arena, *launchers, mpirun_line(arena, mpirun, open_mpi, shape));
    return launchers->count
               ? NULL
               : "no mpirun or mpiexec on PATH: load an MPI module, or give --launcher";
}
