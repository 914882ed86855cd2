/* Each rank sends to the next and receives from the one before. */
#include "mpi/message_buffer.h"

#include "shared/base/heap.h"

enum {
    SMALLEST_TAG_LIMIT = 32767
};

static void exchange(struct step *step, const struct message_buffer *send,
                     const struct message_buffer *receive, MPI_Status *status)
{
    const int next = message_to_next(step, 0).receiver;
    const int previous = message_from_previous(step, 0).sender;
    const int tag = (int)(step->round % SMALLEST_TAG_LIMIT);
    const int count = send->counts[0];
    void *from = messages_start(send);
    void *into = messages_start(receive);
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};

    switch (step->nonblocking ? CALL_ISEND : step->variant->call) {
    case CALL_ISEND:
        step_note_mpi(
            step, "MPI_Irecv",
            MPI_Irecv(into, count, receive->type, previous, tag, step->comm, &requests[0]));
        step_wait(step, "MPI_Isend",
                  MPI_Isend(from, count, send->type, next, tag, step->comm, &requests[1]),
                  &requests[1]);
        step_note_mpi(step, "MPI_Wait", MPI_Wait(&requests[0], status));
        break;
    case CALL_SENDRECV:
        step_note_mpi(step, "MPI_Sendrecv",
                      MPI_Sendrecv(from, count, send->type, next, tag, into, count, receive->type,
                                   previous, tag, step->comm, status));
        break;
    default:
        /* Even ranks send first and odd ranks receive first, so no send needs buffering. */
        for (int turn = 0; turn < 2; turn++) {
            if (turn == step->rank % 2)
                step_note_mpi(step, "MPI_Send",
                              MPI_Send(from, count, send->type, next, tag, step->comm));
            else
                step_note_mpi(
                    step, "MPI_Recv",
                    MPI_Recv(into, count, receive->type, previous, tag, step->comm, status));
        }
    }
}

static void exchange_and_count(struct step *step, const struct message_buffer *send,
                               const struct message_buffer *receive)
{
    MPI_Status status = {0};
    int received = 0;

    exchange(step, send, receive, &status);
    PMPI_Get_count(&status, receive->type, &received);
    if (received != receive->counts[0])
        step_note(
            step, SYMPTOM_WRONG_DATA,
            heap_format("the status counts %d elements, not %d", received, receive->counts[0]));
}

static void run_p2p(struct step *step)
{
    messages_exchange(step, messages_for_one_rank(step, &step->probe->send, message_to_next),
                      messages_for_one_rank(step, &step->probe->receive, message_from_previous),
                      exchange_and_count);
}

const struct check check_shm = {VARIANTS(shm_variants), .scope = SCOPE_HOST, .run = run_p2p};
const struct check check_p2p_contiguous = {VARIANTS(p2p_variants), .run = run_p2p};
const struct check check_p2p_derived = {VARIANTS(nested_variants), .run = run_p2p};
const struct check check_p2p_huge = {VARIANTS(p2p_huge_variants), .scope = SCOPE_PAIR, .huge = true,
                                     .run = run_p2p};
