/* Reduce_scatter: every rank gives a block for each rank, and each gets the sum of its own blocks.
 */
#include "checks/doc_urls.h"
#include "shared/cases/check.h"

static const struct variant variants[] = {
    {.name = "int-even", SUM_OF_INTS, QUICK_STOPS_AT_1_MIB},
    {.name = "double-zero-counts", SUM_OF_DOUBLES, .spread = SPREAD_SPARSE, QUICK_STOPS_AT_1_MIB},
    {.name = "int-uneven-in-place",
     .form = "in_place",
     SUM_OF_INTS,
     .spread = SPREAD_UNEVEN,
     QUICK_STOPS_AT_1_MIB},
};

// clang-format off
static const char program[] =
    "//use reduction\n"
    "\n"
    "//use shares\n"
    "\n"
    "static void try_size(void)\n"
    "{\n"
    "    int *counts = calloc(size, sizeof *counts), terms = 0, first = 0;\n"
    "    for (int r = 0; r < size; r++) {\n"
    "        first = r == rank ? terms : first;\n"
    "        terms += counts[r] = share(r);\n"
    "    }\n"
    "    const struct reduction x = new_reduction(terms, first, counts[rank]);\n"
    "\n"
    "    for (turn = 0; turn < ROUNDS; turn++) {\n"
    "        alarm(SECONDS);\n"
    "        fill(&x);\n"
    "        OK(MPI_Reduce_scatter(@source@, x.receive.data, counts, @mpi_type@, @op@, comm));\n"
    "        verify(&x);\n"
    "    }\n"
    "}\n";
// clang-format on

#ifdef MPIDOCTOR_PROBE
#include "data/pattern.h"
#include "data/sums.h"
#include "mpi/reductions.h"
#include "mpi/step.h"
#include "shared/base/heap.h"

#include <stdlib.h>

/* Each block has numbers of its own, so that one that reaches the wrong rank shows. */
static struct sum block_for(const struct step *step, int rank)
{
    return (struct sum){.element_bytes = step->shape.element_bytes,
                        .count = variant_share(step->variant, step->shape.columns, (size_t)rank),
                        .round = pattern_seed(step->round, 0, rank),
                        .ranks = step->size};
}

static void fill_blocks(struct step *step, struct buffer *send, int *counts)
{
    size_t bytes = 0;

    for (int rank = 0; rank < step->size; rank++) {
        const struct sum block = block_for(step, rank);
        sum_fill(&block, step->rank, send->host + bytes);
        counts[rank] = (int)block.count;
        bytes += block.count * block.element_bytes;
    }
    buffer_begin(send, bytes);
    step_upload(step, send);
}

static void verify_blocks_unchanged(struct step *step, struct buffer *send)
{
    size_t bytes = 0;

    step_download(step, send);
    for (int rank = 0; rank < step->size; rank++) {
        const struct sum block = block_for(step, rank);
        step_note_contents(step, send, sum_verify_term(&block, step->rank, send->host + bytes));
        bytes += block.count * block.element_bytes;
    }
}

static void run_reduce_scatter(struct step *step)
{
    const struct reduction *reduction = &step->variant->reduction;
    const bool in_place = variant_has_form(step->variant, "in_place");
    const struct sum own = block_for(step, step->rank);
    struct buffer *receive = &step->probe->receive;
    struct buffer *send = in_place ? receive : &step->probe->send;
    int *counts = heap_zeroed((size_t)step->size, sizeof *counts);

    fill_blocks(step, send, counts);
    if (!in_place)
        step_poison(step, receive, own.count * own.element_bytes);
    step_note_mpi(step, "MPI_Reduce_scatter",
                  MPI_Reduce_scatter(in_place ? MPI_IN_PLACE : send->data, receive->data, counts,
                                     reduction_mpi_type(reduction), reduction_mpi_op(reduction),
                                     step->comm));
    step_download(step, receive);
    step_note_contents(step, receive, sum_verify_total(&own, receive->host));
    if (!in_place)
        verify_blocks_unchanged(step, send);
    free(counts);
}
#endif

const struct check check_reduce_scatter_contiguous = {
    .id = "reduce_scatter.contiguous",
    .summary = "Reduce_scatter with even, uneven and zero counts, and in place",
    .link = MAN_PAGE("MPI_Reduce_scatter"),
    .families = FAMILY_COLLECTIVE,
    .calls = "MPI_Reduce_scatter",
    VARIANTS(variants),
    .block_per_rank = true,
    .program = program,
    .run = IN_PROBE(run_reduce_scatter),
};
