#include "mpi/message_buffer.h"

static struct message from_root(const struct step *step, int slot)
{
    (void)slot;
    return (struct message){.sender = step->variant->call == CALL_FROM_LAST ? step->size - 1 : 0,
                            .receiver = EVERY_RANK};
}

static void run_bcast(struct step *step)
{
    const int root = from_root(step, 0).sender;
    struct message_buffer messages = messages_for_one_rank(
        step, step->rank == root ? &step->probe->send : &step->probe->receive, from_root);
    void *data = messages_start(&messages);
    MPI_Request request;

    messages_fill(step, &messages);
    if (step->nonblocking)
        step_wait(step, "MPI_Ibcast",
                  MPI_Ibcast(data, messages.counts[0], messages.type, root, step->comm, &request),
                  &request);
    else
        step_note_mpi(step, "MPI_Bcast",
                      MPI_Bcast(data, messages.counts[0], messages.type, root, step->comm));
    messages_verify(step, &messages);
}

const struct check check_bcast_contiguous = {VARIANTS(bcast_variants), .run = run_bcast};
const struct check check_bcast_derived = {VARIANTS(nested_variants), .run = run_bcast};
const struct check check_bcast_huge = {VARIANTS(bcast_huge_variants), .scope = SCOPE_PAIR,
                                       .huge = true, .run = run_bcast};
