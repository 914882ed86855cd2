/* Allreduce: large sums, and each operator on each C type for which the standard defines it. */
#include "checks/doc_urls.h"
#include "shared/base/heap.h"
#include "shared/cases/check.h"

#include <stdio.h>

/* Long enough for a vectorised body and a scalar tail, whatever the width of the type. */
#define TYPES_COUNT 1031

static const struct variant sums[] = {
    {.name = "int", SUM_OF_INTS, ALL_SIZES},
    {.name = "double-in-place", .form = "in_place", SUM_OF_DOUBLES, ALL_SIZES},
};

static struct variant *make_every_reduction(size_t *count)
{
    const size_t combinations = (size_t)COUNT_OF_NUMBER_TYPES * REDUCE_OP_COUNT * 2;
    struct variant *variants = heap_zeroed(combinations, sizeof *variants);

    *count = 0;
    for (size_t i = 0; i < combinations; i++) {
        const struct reduction reduction = {.type = &number_types[i / 2 / REDUCE_OP_COUNT],
                                            .op = (enum reduce_op)(i / 2 % REDUCE_OP_COUNT),
                                            .full_range = i % 2};
        if (!reduction_is_valid(&reduction))
            continue;
        struct variant *variant = &variants[(*count)++];
        *variant = (struct variant){
            .shape = CONTIGUOUS(reduction.type->extent),
            .reduction = reduction,
            .full_bytes = TYPES_COUNT * reduction.type->extent,
            .one_size = true,
        };
        snprintf(variant->name, sizeof variant->name, "%s/%s%s", reduce_ops[reduction.op].mpi_name,
                 reduction.type->mpi_name, reduction.full_range ? "/full-range" : "");
    }
    return variants;
}

// clang-format off
static const char program[] =
    "//use reduction\n"
    "\n"
    "static void try_size(void)\n"
    "{\n"
    "    const struct reduction x = new_reduction(n, 0, n);\n"
    "\n"
    "    for (turn = 0; turn < ROUNDS; turn++) {\n"
    "        alarm(SECONDS);\n"
    "        fill(&x);\n"
    "        OK(@call@(@source@, x.receive.data, n, @mpi_type@, @op@, comm@request@));\n"
    "//use wait\n"
    "        verify(&x);\n"
    "    }\n"
    "}\n";
// clang-format on

#ifdef MPIDOCTOR_PROBE
#include "data/reduction.h"
#include "mpi/reductions.h"
#include "mpi/summing.h"

static void allreduce(struct step *step, const void *from, void *into, size_t count)
{
    MPI_Datatype type = reduction_mpi_type(&step->variant->reduction);
    MPI_Op op = reduction_mpi_op(&step->variant->reduction);
    const void *source = from ? from : MPI_IN_PLACE;
    MPI_Request request;

    if (step->nonblocking)
        step_wait(step, "MPI_Iallreduce",
                  MPI_Iallreduce(source, into, (int)count, type, op, step->comm, &request),
                  &request);
    else
        step_note_mpi(step, "MPI_Allreduce",
                      MPI_Allreduce(source, into, (int)count, type, op, step->comm));
}

static void run_sum(struct step *step)
{
    summing_run(step, variant_has_form(step->variant, "in_place"), allreduce);
}

static void run_reduction(struct step *step)
{
    struct buffer *send = &step->probe->send;
    struct buffer *receive = &step->probe->receive;
    const struct reduction_data data = {.of = step->variant->reduction,
                                        .count = step->shape.columns,
                                        .round = step->round,
                                        .ranks = step->size};

    buffer_begin(send, step->bytes);
    reduction_fill(&data, step->rank, send->host);
    step_upload(step, send);
    step_poison(step, receive, step->bytes);
    allreduce(step, send->data, receive->data, data.count);
    step_download(step, receive);
    step_note_contents(step, receive, reduction_verify(&data, receive->host));
}
#endif

const struct check check_allreduce_contiguous = {
    .id = "allreduce.contiguous",
    .summary = "Allreduce with sums of int and double, in place too",
    .link = MAN_PAGE("MPI_Allreduce"),
    .families = FAMILY_COLLECTIVE,
    .calls = "MPI_Allreduce",
    VARIANTS(sums),
    .program = program,
    .run = IN_PROBE(run_sum),
};

const struct check check_allreduce_types = {
    .id = "allreduce.types",
    .summary = "Allreduce with every predefined C type and operator",
    .link = MAN_PAGE("MPI_Reduce"),
    .families = FAMILY_COLLECTIVE,
    .calls = "MPI_Allreduce",
    .schedule = SCHEDULE_FULL,
    .needs = NEEDS_TWO_RANKS,
    .make_variants = make_every_reduction,
    .participants = RANKS_GROUPS,
    .independent_variants = true,
    .program = program,
    .run = IN_PROBE(run_reduction),
};
