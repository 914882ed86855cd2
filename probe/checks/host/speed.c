/* Ping-pong between two ranks, on different hosts where there are several. */
#include "checks/doc_urls.h"
#include "shared/cases/check.h"

static const struct variant variants[] = {
    {.name = "ping-pong", NO_DATA},
};

#ifdef MPIDOCTOR_PROBE
#include "mpi/step.h"

#include "shared/base/clock.h"

#include <float.h>

enum {
    LATENCY_BYTES = 8,
    LATENCY_TRIPS = 100,
    BANDWIDTH_BYTES = 4 * 1024 * 1024,
    BANDWIDTH_TRIPS = 12,
};

static void send_or_receive(struct step *step, bool sending, bool staged, int bytes)
{
    const struct buffer *buffer = &step->probe->receive;
    const struct memory *memory = &buffer->memory;
    void *data = staged ? buffer->host : buffer->data;
    const int peer = 1 - step->rank;

    if (staged && sending)
        step_note(
            step, SYMPTOM_ERROR,
            memory->ops->download(memory->context, buffer->host, buffer->data, (size_t)bytes));
    step_note_mpi(step, "the ping-pong",
                  sending
                      ? PMPI_Send(data, bytes, MPI_BYTE, peer, 0, step->comm)
                      : PMPI_Recv(data, bytes, MPI_BYTE, peer, 0, step->comm, MPI_STATUS_IGNORE));
    if (staged && !sending)
        step_note(step, SYMPTOM_ERROR,
                  memory->ops->upload(memory->context, buffer->data, buffer->host, (size_t)bytes));
}

/* One way, in the fastest trip: noise only ever adds time. */
static double one_way_seconds(struct step *step, bool staged, int bytes, int trips)
{
    double fastest = DBL_MAX;

    for (int trip = 0; trip < trips; trip++) {
        watchdog_allow(&step->probe->watchdog, step->probe->options.timeout);
        double start = clock_seconds();
        for (int turn = 0; turn < 2; turn++)
            send_or_receive(step, turn == step->rank, staged, bytes);
        double seconds = clock_seconds() - start;
        if (seconds < fastest)
            fastest = seconds;
    }
    return fastest / 2;
}

static void measure(struct step *step, bool staged)
{
    double latency = one_way_seconds(step, staged, LATENCY_BYTES, LATENCY_TRIPS);
    double transfer = one_way_seconds(step, staged, BANDWIDTH_BYTES, BANDWIDTH_TRIPS);
    if (step->rank == 0)
        REPORT(&step->probe->reporter, EVENT_SPEED,
               NUMBER(KEY_ITEM, step->probe->watchdog.position.item), NUMBER(KEY_STAGED, staged),
               NUMBER(KEY_LATENCY_NS, latency * 1e9),
               NUMBER(KEY_BYTES_PER_SECOND, BANDWIDTH_BYTES / transfer));
}

static void run_speed(struct step *step)
{
    measure(step, false);
}

static void run_gpu_speed(struct step *step)
{
    measure(step, false);
    measure(step, true);
}
#endif

const struct check check_speed = {
    .id = "speed",
    .summary = "latency and bandwidth, to price a cure",
    .link = MAN_PAGE("MPI_Send"),
    .schedule = SCHEDULE_ON_DEMAND,
    .needs = NEEDS_TWO_RANKS,
    VARIANTS(variants),
    .participants = RANKS_PAIR,
    .run = IN_PROBE(run_speed),
};

const struct check check_gpu_speed = {
    .id = "gpu.speed",
    .summary = "sending device pointers is not slower than staging through the host",
    .link = GPU_AWARE_DOCS,
    .families = FAMILY_GPU,
    .after = "gpu.p2p.contiguous",
    .needs = NEEDS_TWO_RANKS,
    VARIANTS(variants),
    .participants = RANKS_PAIR,
    .memory = MEMORY_DEVICE,
    .inspection = INSPECT_GPU_SPEED,
    .run = IN_PROBE(run_gpu_speed),
};
