/* Bcast: one rank has the data, and every other must end up with it. */
#include "checks/doc_urls.h"
#include "shared/cases/check.h"

static const struct variant variants[] = {
    {.name = "from-first", .shape = CONTIGUOUS(1), ALL_SIZES},
    {.name = "from-last-unaligned",
     .form = "from_last",
     .shape = CONTIGUOUS(1),
     .gap_columns = 3,
     ALL_SIZES},
};

static const struct variant huge_variants[] = {
    {.name = "from-first", HUGE_DOUBLES},
};

// clang-format off
static const char program[] =
    "//use blocks\n"
    "static void try_size(void)\n"
    "{\n"
    "    struct buffer b = new_buffer(1);\n"
    "//if from_last\n"
    "    const int root = size - 1;\n"
    "//else\n"
    "    const int root = 0;\n"
    "//end\n"
    "\n"
    "    add_message(&b, 0, root, root, @count@);\n"
    "//if nested\n"
    "    b.width += rank == root ? 0 : COLUMNS;\n"
    "//end\n"
    "//if mixed\n"
    "    allocate_buffer(&b, rank != root);\n"
    "//else\n"
    "    allocate_buffer(&b);\n"
    "//end\n"
    "    void *data = b.memory.data + b.displs[0] * ELEMENT;\n"
    "\n"
    "    for (turn = 0; turn < ROUNDS; turn++) {\n"
    "        alarm(SECONDS);\n"
    "        fill_or_verify(&b, FILL);\n"
    "        OK(@call@(data, @count@, b.type, root, comm@request@));\n"
    "//use wait\n"
    "        fill_or_verify(&b, VERIFY);\n"
    "        MPI_Barrier(comm);\n"
    "    }\n"
    "//if nested\n"
    "    MPI_Type_free(&b.type);\n"
    "//end\n"
    "}\n";
// clang-format on

#ifdef MPIDOCTOR_PROBE
#include "mpi/message_buffer.h"

static struct message from_root(const struct step *step, int slot)
{
    (void)slot;
    return (struct message){.sender =
                                variant_has_form(step->variant, "from_last") ? step->size - 1 : 0,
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
#endif

const struct check check_bcast_contiguous = {
    .id = "bcast.contiguous",
    .summary = "Bcast from the first and the last rank",
    .link = MAN_PAGE("MPI_Bcast"),
    .families = FAMILY_COLLECTIVE,
    .calls = "MPI_Bcast",
    .needs = NEEDS_TWO_RANKS,
    VARIANTS(variants),
    .program = program,
    .run = IN_PROBE(run_bcast),
};

const struct check check_bcast_derived = {
    .id = "bcast.derived",
    .summary = "Bcast with nested vector types",
    .link = MAN_PAGE("MPI_Bcast"),
    .families = FAMILY_COLLECTIVE | FAMILY_DERIVED_TYPES,
    .calls = "MPI_Bcast",
    .needs = NEEDS_TWO_RANKS,
    VARIANTS(nested_variants),
    .program = program,
    .run = IN_PROBE(run_bcast),
};

const struct check check_bcast_huge = {
    .id = "bcast.huge",
    .summary = "a Bcast past 2 GiB",
    .link = MAN_PAGE("MPI_Bcast"),
    .families = FAMILY_COLLECTIVE,
    .calls = "MPI_Bcast",
    .schedule = SCHEDULE_FULL,
    .after = "bcast.contiguous",
    .needs = NEEDS_TWO_RANKS,
    VARIANTS(huge_variants),
    .participants = RANKS_PAIR,
    .huge = true,
    .program = program,
    .run = IN_PROBE(run_bcast),
};
