/* Allgatherv; with nested types, as array libraries gather along an inner axis. */
#include "checks/doc_urls.h"
#include "shared/cases/check.h"

static const struct variant variants[] = {
    {.name = "even", .shape = CONTIGUOUS(1), ALL_SIZES},
    {.name = "uneven-gaps", BYTES_WITH_GAPS(SPREAD_UNEVEN), ALL_SIZES},
    {.name = "zero-counts", BYTES_WITH_GAPS(SPREAD_SPARSE), QUICK_STOPS_AT_1_MIB},
    {.name = "in-place", .form = "in_place", BYTES_WITH_GAPS(SPREAD_UNEVEN), ALL_SIZES},
};

static const struct variant huge_variants[] = {
    {.name = "in-place", .form = "in_place", HUGE_DOUBLES},
};

// clang-format off
static const char program[] =
    "//use blocks\n"
    "static void try_size(void)\n"
    "{\n"
    "    struct buffer receive = new_buffer(size);\n"
    "//if shares\n"
    "    for (int r = size - 1; r >= 0; r--)\n"
    "        add_message(&receive, r, r, r, share(r));\n"
    "//else\n"
    "    for (int r = 0; r < size; r++)\n"
    "        add_message(&receive, r, r, r, @count@);\n"
    "//end\n"
    "    allocate_buffer(&receive@receive_place@);\n"
    "//if !in_place\n"
    "\n"
    "    struct buffer send = new_buffer(1);\n"
    "    add_message(&send, 0, rank, rank, receive.counts[rank]);\n"
    "    allocate_buffer(&send@send_place@);\n"
    "//end\n"
    "\n"
    "    for (turn = 0; turn < ROUNDS; turn++) {\n"
    "        alarm(SECONDS);\n"
    "//if in_place\n"
    "        fill_or_verify(&receive, FILL);\n"
    "        OK(@call@(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL,\n"
    "//else\n"
    "        fill_or_verify(&send, FILL);\n"
    "//if gpu\n"
    "        upload(&receive.memory);\n"
    "//end\n"
    "        OK(@call@(send.memory.data + send.displs[0] * ELEMENT, send.counts[0], send.type,\n"
    "//end\n"
    "//use collective-end\n";
// clang-format on

#ifdef MPIDOCTOR_PROBE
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

    if (variant_has_form(step->variant, "in_place")) {
        messages_fill(step, &receive);
        gather(step, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, &receive);
        messages_verify(step, &receive);
    } else {
        messages_exchange(step, messages_for_one_rank(step, &step->probe->send, message_of_self),
                          receive, gather_from_send_buffer);
    }
}
#endif

const struct check check_allgatherv_contiguous = {
    .id = "allgatherv.contiguous",
    .summary = "Allgatherv with even, uneven and zero counts, with gaps, and in place",
    .link = MAN_PAGE("MPI_Allgatherv"),
    .families = FAMILY_COLLECTIVE,
    .calls = "MPI_Allgatherv",
    VARIANTS(variants),
    .block_per_rank = true,
    .program = program,
    .run = IN_PROBE(run_allgatherv),
};

const struct check check_allgatherv_derived = {
    .id = "allgatherv.derived",
    .summary = "Allgatherv with nested vector types",
    .link = MAN_PAGE("MPI_Allgatherv"),
    .families = FAMILY_COLLECTIVE | FAMILY_DERIVED_TYPES,
    .calls = "MPI_Allgatherv",
    VARIANTS(nested_variants),
    .block_per_rank = true,
    .program = program,
    .run = IN_PROBE(run_allgatherv),
};

const struct check check_allgatherv_huge = {
    .id = "allgatherv.huge",
    .summary = "an Allgatherv with blocks and offsets past 2 GiB",
    .link = MAN_PAGE("MPI_Allgatherv"),
    .families = FAMILY_COLLECTIVE,
    .calls = "MPI_Allgatherv",
    .schedule = SCHEDULE_FULL,
    .after = "allgatherv.contiguous",
    .needs = NEEDS_TWO_RANKS,
    VARIANTS(huge_variants),
    .participants = RANKS_PAIR,
    .huge = true,
    .program = program,
    .run = IN_PROBE(run_allgatherv),
};
