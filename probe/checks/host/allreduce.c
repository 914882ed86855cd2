#include "mpi/summing.h"

static void allreduce(struct step *step, const void *from, void *into, size_t count)
{
    MPI_Datatype type = step->shape.element_bytes == sizeof(double) ? MPI_DOUBLE : MPI_INT;
    const void *source = from ? from : MPI_IN_PLACE;
    MPI_Request request;

    if (step->nonblocking)
        step_wait(step, "MPI_Iallreduce",
                  MPI_Iallreduce(source, into, (int)count, type, MPI_SUM, step->comm, &request),
                  &request);
    else
        step_note_mpi(step, "MPI_Allreduce",
                      MPI_Allreduce(source, into, (int)count, type, MPI_SUM, step->comm));
}

static void run_allreduce(struct step *step)
{
    summing_run(step, step->variant->call == CALL_IN_PLACE, allreduce);
}

const struct check check_allreduce_contiguous = {VARIANTS(allreduce_variants),
                                                 .run = run_allreduce};
