/* Allgatherv; with nested types, as array libraries gather along an inner axis. */
#include "mpi/message_buffer.h"

static void gather(struct step *step, const void *from, int count, MPI_Datatype type,
                   const struct message_buffer *receive)
{
    void *into = receive->buffer->data;
    MPI_Request request;

    if (step->nonblocking)
        step_wait(step, "MPI_Iallgatherv",
                  MPI_Iallgatherv(from, count, type, into, receive->counts, receive->displacements,
                                  receive->type, step->comm, &request),
                  &request);
    else
        step_note_mpi(step, "MPI_Allgatherv",
                      MPI_Allgatherv(from, count, type, into, receive->counts,
                                     receive->displacements, receive->type, step->comm));
}

static void gather_from_send_buffer(struct step *step, const struct message_buffer *send,
                                    const struct message_buffer *receive)
{
    gather(step, messages_start(send), send->counts[0], send->type, receive);
}

static void run_allgatherv(struct step *step)
{
    struct message_buffer receive =
        messages_for_each_rank(step, &step->probe->receive, message_of_rank);

    if (step->variant->call == CALL_IN_PLACE) {
        messages_fill(step, &receive);
        gather(step, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, &receive);
        messages_verify(step, &receive);
    } else {
        messages_exchange(step, messages_for_one_rank(step, &step->probe->send, message_of_self),
                          receive, gather_from_send_buffer);
    }
}

const struct check check_allgatherv_contiguous = {
    VARIANTS(allgatherv_variants),
    .block_per_rank = true,
    .run = run_allgatherv,
};

const struct check check_allgatherv_derived = {
    VARIANTS(nested_variants),
    .block_per_rank = true,
    .run = run_allgatherv,
};

const struct check check_allgatherv_huge = {
    VARIANTS(allgatherv_huge_variants),
    .scope = SCOPE_PAIR,
    .huge = true,
    .run = run_allgatherv,
};
