#include "stack/job.h"

#include "base/digest.h"
#include "base/locations.h"
#include "base/text.h"
#include "settings/settings.h"
#include "stack/allocation.h"
#include "stack/hostlist.h"
#include "stack/launch_line.h"
#include "stack/node_kind.h"
#include "stack/variables.h"

#include <stdlib.h>
#include <sys/utsname.h>

const char *job_this_host(struct arena *arena)
{
    struct utsname system = {0};
    uname(&system);
    return arena_copy(arena, host_short_name(arena, system.nodename));
}

string_list job_host_names(struct arena *arena, string_list hosts)
{
    const char *here = job_this_host(arena);
    const char *slurm_name = getenv("SLURMD_NODENAME");
    string_list names = {0};

    LIST_EACH (host, hosts) {
        const char *name = host_short_name(arena, *host);
        bool is_here = text_equal(name, "localhost") || text_equal(name, slurm_name);
        LIST_ADD(arena, names, is_here ? here : name);
    }
    strings_sort_unique(&names);
    return names;
}

static enum gpu_offer gpus_offered(char *const *environment)
{
    enum gpu_offer offer = GPUS_UNSAID;

    LIST_EACH (backend, gpu_backends) {
        const char *visible = environment_value(environment, backend->visibility_variable);
        if (!visible)
            continue;
        if (*visible && !text_equal(visible, "-1") && !text_equal(visible, "NoDevFiles"))
            return GPUS_NAMED;
        offer = GPUS_HIDDEN;
    }
    return offer;
}

/* Hosts that cannot be read are left out: no result then passes for one from the same nodes. */
static void place(struct arena *arena, const struct job_request *request,
                  const struct launch_line *line, struct job *job)
{
    struct allocation allocation = {.hosts = line->hosts};
    const char *hostfile = line->hostfile ? line->hostfile : request->hostfile;

    if (line->hosts.count == 0 &&
        !allocation_read(arena, request->environment, hostfile, &allocation) &&
        allocation.hosts.count == 0 && !line->needs_scheduler)
        LIST_ADD(arena, allocation.hosts, "localhost");
    job->hosts = job_host_names(arena, allocation.hosts);
    job->remote = !strings_contain(job->hosts, job_this_host(arena));
}

static size_t ranks_of(const struct job_request *request, const struct launch_line *line,
                       size_t hosts)
{
    const char *tasks = environment_value(request->environment, "SLURM_NTASKS");
    if (request->ranks || line->ranks)
        return request->ranks ? request->ranks : line->ranks;
    if (!line->needs_scheduler)
        return 2 * hosts;
    return tasks ? strtoul(tasks, NULL, 10) : hosts;
}

struct job job_describe(struct arena *arena, const struct job_request *request)
{
    const char *mpicc = location_of_program(arena, request->mpicc ? request->mpicc : "mpicc");
    if (!mpicc)
        return (struct job){0};

    const struct launch_line line = launch_line_read(arena, request->line);
    struct job job = {
        .mpicc = mpicc,
        .variables = variables_relevant(arena, request->environment),
        .launcher = line.launcher,
        .line_values = line.values,
        .node_kind = request->anywhere ? "" : node_kind(arena),
        .gpus = gpus_offered(request->environment),
    };
    place(arena, request, &line, &job);
    job.ranks = ranks_of(request, &line, job.hosts.count);
    job.request =
        digest_text(arena, arena_format(arena, "%s\n%s\n%zu", text_join(arena, request->line, " "),
                                        text_join(arena, job.hosts, " "), job.ranks));
    return job;
}
