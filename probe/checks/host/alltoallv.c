/* Alltoallv: every pair of ranks has data of its own. */
#include "mpi/message_buffer.h"

/* Rank 0 always sends a full block to rank 1, and the way back has another count. */
static struct message between(const struct step *step, int sender, int receiver)
{
    int share = 2 * sender + (receiver + step->size - 1) % step->size;
    return (struct message){.sender = sender, .receiver = receiver, .share = (size_t)share};
}

static struct message to_rank(const struct step *step, int rank)
{
    return between(step, step->rank, rank);
}

static struct message from_rank(const struct step *step, int rank)
{
    return between(step, rank, step->rank);
}

static void exchange(struct step *step, const struct message_buffer *send,
                     const struct message_buffer *receive)
{
    const void *from = send->buffer == receive->buffer ? MPI_IN_PLACE : send->buffer->data;
    void *into = receive->buffer->data;
    MPI_Request request;

    if (step->nonblocking)
        step_wait(step, "MPI_Ialltoallv",
                  MPI_Ialltoallv(from, send->counts, send->displacements, send->type, into,
                                 receive->counts, receive->displacements, receive->type, step->comm,
                                 &request),
                  &request);
    else
        step_note_mpi(step, "MPI_Alltoallv",
                      MPI_Alltoallv(from, send->counts, send->displacements, send->type, into,
                                    receive->counts, receive->displacements, receive->type,
                                    step->comm));
}

static void run_alltoallv(struct step *step)
{
    struct probe *probe = step->probe;
    struct message_buffer receive = messages_for_each_rank(step, &probe->receive, from_rank);

    if (step->variant->call == CALL_IN_PLACE) {
        struct message_buffer send = messages_for_each_rank(step, &probe->receive, to_rank);
        messages_fill(step, &send);
        exchange(step, &send, &receive);
        messages_verify(step, &receive);
        messages_free(&send);
    } else {
        messages_exchange(step, messages_for_each_rank(step, &probe->send, to_rank), receive,
                          exchange);
    }
}

const struct check check_alltoallv_contiguous = {
    VARIANTS(alltoallv_variants),
    .block_per_rank = true,
    .run = run_alltoallv,
};

const struct check check_alltoallv_derived = {
    VARIANTS(nested_variants),
    .block_per_rank = true,
    .run = run_alltoallv,
};
