/* Alltoallv: every pair of ranks has data of its own. */
#include "checks/doc_urls.h"
#include "shared/cases/check.h"

static const struct variant variants[] = {
    {.name = "even", .shape = CONTIGUOUS(1), ALL_SIZES},
    {.name = "uneven-gaps", BYTES_WITH_GAPS(SPREAD_UNEVEN), ALL_SIZES},
    {.name = "zero-counts", BYTES_WITH_GAPS(SPREAD_SPARSE), QUICK_STOPS_AT_1_MIB},
    /* In place, the count must be the same both ways. */
    {.name = "in-place", .form = "in_place", BYTES_WITH_GAPS(SPREAD_EVEN), QUICK_STOPS_AT_1_MIB},
};

// clang-format off
static const char program[] =
    "//use blocks\n"
    "static void try_size(void)\n"
    "{\n"
    "    struct buffer send = new_buffer(size), receive = new_buffer(size);\n"
    "//if shares\n"
    "    for (int r = size - 1; r >= 0; r--) {\n"
    "        add_message(&send, r, rank, r, share(2 * rank + (r + size - 1) % size));\n"
    "        add_message(&receive, r, r, rank, share(2 * r + (rank + size - 1) % size));\n"
    "//else\n"
    "    for (int r = 0; r < size; r++) {\n"
    "        add_message(&send, r, rank, r, @count@);\n"
    "        add_message(&receive, r, r, rank, @count@);\n"
    "//end\n"
    "    }\n"
    "    allocate_buffer(&receive@receive_place@);\n"
    "//if in_place\n"
    "    send.memory = receive.memory;\n"
    "//else\n"
    "    allocate_buffer(&send@send_place@);\n"
    "//end\n"
    "\n"
    "    for (turn = 0; turn < ROUNDS; turn++) {\n"
    "        alarm(SECONDS);\n"
    "        fill_or_verify(&send, FILL);\n"
    "//if in_place\n"
    "        OK(@call@(MPI_IN_PLACE, send.counts, send.displs, send.type,\n"
    "//else\n"
    "//if gpu\n"
    "        upload(&receive.memory);\n"
    "//end\n"
    "        OK(@call@(send.memory.data, send.counts, send.displs, send.type,\n"
    "//end\n"
    "//use collective-end\n";
// clang-format on

#ifdef MPIDOCTOR_PROBE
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

    if (variant_has_form(step->variant, "in_place")) {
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
#endif

const struct check check_alltoallv_contiguous = {
    .id = "alltoallv.contiguous",
    .summary = "Alltoallv with even, uneven and zero counts, with gaps, and in place",
    .link = MAN_PAGE("MPI_Alltoallv"),
    .families = FAMILY_COLLECTIVE,
    .calls = "MPI_Alltoallv",
    VARIANTS(variants),
    .block_per_rank = true,
    .program = program,
    .run = IN_PROBE(run_alltoallv),
};

const struct check check_alltoallv_derived = {
    .id = "alltoallv.derived",
    .summary = "Alltoallv with nested vector types",
    .link = MAN_PAGE("MPI_Alltoallv"),
    .families = FAMILY_COLLECTIVE | FAMILY_DERIVED_TYPES,
    .calls = "MPI_Alltoallv",
    VARIANTS(nested_variants),
    .block_per_rank = true,
    .program = program,
    .run = IN_PROBE(run_alltoallv),
};
