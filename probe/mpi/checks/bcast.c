#include "mpi/side.h"

static struct message from_root(const struct step *step, int slot)
{
    (void)slot;
    return (struct message){.sender = step->variant->call == CALL_FROM_LAST ? step->size - 1 : 0,
                            .receiver = EVERY_RANK};
}

static void run_bcast(struct step *step)
{
    const int root = from_root(step, 0).sender;
    struct side side = side_of_one(
        step, step->rank == root ? &step->probe->send : &step->probe->receive, from_root);
    void *data = side_start(&side);
    MPI_Request request;

    side_fill(step, &side);
    if (step->nonblocking)
        step_wait(step, "MPI_Ibcast",
                  MPI_Ibcast(data, side.counts[0], side.type, root, step->comm, &request),
                  &request);
    else
        step_note_mpi(step, "MPI_Bcast",
                      MPI_Bcast(data, side.counts[0], side.type, root, step->comm));
    side_verify(step, &side);
}

const struct check check_bcast_contiguous = {VARIANTS(bcast_variants), .run = run_bcast};
const struct check check_bcast_derived = {VARIANTS(nested_variants), .run = run_bcast};
const struct check check_bcast_huge = {VARIANTS(bcast_huge_variants), .scope = SCOPE_PAIR,
                                       .huge = true, .run = run_bcast};
