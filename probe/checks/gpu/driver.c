/* The GPU without MPI, so that a bad driver is not blamed on the library above it. */
#include "mpi/check.h"

#include "data/layout.h"
#include "data/pattern.h"
#include "shared/base/heap.h"

static void run_gpu_driver(struct step *step)
{
    struct probe *probe = step->probe;
    struct buffer *buffer = &probe->receive;
    struct block block = {
        .columns = step->bytes,
        .seed = pattern_seed(step->round, step->rank, step->rank),
        .sender = step->rank,
    };
    const struct layout layout = {
        .rows = 1, .columns = step->bytes, .element_bytes = 1, .blocks = &block, .block_count = 1};

    if (probe->gpu.state != GPU_READY) {
        step_note(step, SYMPTOM_ERROR, heap_format("%s", probe->gpu.problem));
        return;
    }
    buffer_begin(buffer, step->bytes);
    layout_fill(&layout, block.sender, buffer->host);
    step_hand_over(step, buffer);
    buffer_poison(buffer);
    step_take_back(step, buffer);
    step_note_contents(step, buffer, layout_verify(&layout, buffer->host));
}

static const struct variant variants[] = {
    {.name = "round-trip", .shape = CONTIGUOUS(1), TO_A_MEBIBYTE_OR_FULL},
};

const struct check check_gpu_driver = {
    VARIANTS(variants),
    .judges_driver = true,
    .run = run_gpu_driver,
};
