/* Each rank sends to the next and receives from the one before. */
#include "checks/doc_urls.h"
#include "shared/cases/check.h"

static const struct variant variants[] = {
    {.name = "send", .shape = CONTIGUOUS(1), ALL_SIZES},
    {.name = "isend", .form = "isend", .shape = CONTIGUOUS(1), ALL_SIZES},
    {.name = "sendrecv-unaligned",
     .form = "sendrecv",
     .shape = CONTIGUOUS(1),
     .gap_columns = 3,
     ALL_SIZES},
};

static const struct variant huge_variants[] = {
    {.name = "send", HUGE_DOUBLES},
};

static const struct variant shm_variants[] = {
    {.name = "sendrecv",
     .form = "sendrecv",
     .shape = CONTIGUOUS(1),
     .quick_bytes = MIB,
     .full_bytes = MIB},
};

#ifdef MPIDOCTOR_PROBE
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

    if (step->nonblocking || variant_has_form(step->variant, "isend")) {
        step_note_mpi(
            step, "MPI_Irecv",
            MPI_Irecv(into, count, receive->type, previous, tag, step->comm, &requests[0]));
        step_wait(step, "MPI_Isend",
                  MPI_Isend(from, count, send->type, next, tag, step->comm, &requests[1]),
                  &requests[1]);
        step_note_mpi(step, "MPI_Wait", MPI_Wait(&requests[0], status));
    } else if (variant_has_form(step->variant, "sendrecv")) {
        step_note_mpi(step, "MPI_Sendrecv",
                      MPI_Sendrecv(from, count, send->type, next, tag, into, count, receive->type,
                                   previous, tag, step->comm, status));
    } else {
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
#endif

const struct check check_p2p_contiguous = {
    .id = "p2p.contiguous",
    .summary = "Send, Isend and Sendrecv round a ring",
    .link = MAN_PAGE("MPI_Send"),
    .families = FAMILY_POINT_TO_POINT,
    .calls = "MPI_Send MPI_Recv MPI_Isend MPI_Irecv MPI_Sendrecv",
    .needs = NEEDS_TWO_RANKS,
    VARIANTS(variants),
    .program = "//use ring",
    .run = IN_PROBE(run_p2p),
};

const struct check check_p2p_derived = {
    .id = "p2p.derived",
    .summary = "Send with nested vector types",
    .link = MAN_PAGE("MPI_Send"),
    .families = FAMILY_POINT_TO_POINT | FAMILY_DERIVED_TYPES,
    .calls = "MPI_Send MPI_Recv",
    .needs = NEEDS_TWO_RANKS,
    VARIANTS(nested_variants),
    .program = "//use ring",
    .run = IN_PROBE(run_p2p),
};

const struct check check_p2p_huge = {
    .id = "p2p.huge",
    .summary = "a message past 2 GiB",
    .link = MAN_PAGE("MPI_Send"),
    .families = FAMILY_POINT_TO_POINT,
    .calls = "MPI_Send MPI_Recv",
    .schedule = SCHEDULE_FULL,
    .after = "p2p.contiguous",
    .needs = NEEDS_TWO_RANKS,
    VARIANTS(huge_variants),
    .participants = RANKS_PAIR,
    .huge = true,
    .program = "//use ring",
    .run = IN_PROBE(run_p2p),
};

const struct check check_shm = {
    .id = "shm",
    .summary = "messages within each host, with no known complaint from the library",
    .link = OPEN_MPI_DOCS "tuning-apps/networking/shared-memory.html",
    .families = FAMILY_SHARED_MEMORY,
    .calls = "MPI_Sendrecv",
    .scope = SCOPE_NODE_KIND,
    .after = "p2p.contiguous",
    .needs = NEEDS_TWO_RANKS,
    VARIANTS(shm_variants),
    .participants = RANKS_OF_EACH_HOST,
    .watches_output = true,
    .program = "//use ring",
    .run = IN_PROBE(run_p2p),
};
