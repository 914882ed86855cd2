/* Generated datatypes, with a different one on each side, against our own type maps. */
#include "checks/doc_urls.h"
#include "shared/cases/check.h"
#include "shared/datatypes/generator.h"
#include "shared/datatypes/program_values.h"
#include "shared/datatypes/transfer.h"

static const struct case_generator generator = {
    .fixed = {fixed_type_cases, FIXED_TYPE_CASES},
    .known_defects = {known_defect_type_cases, KNOWN_DEFECT_TYPE_CASES},
    .describe = type_case_describe,
    .fill_program = type_case_fill_program,
};

#ifdef MPIDOCTOR_PROBE
#include "data/pattern.h"
#include "mpi/built_type.h"
#include "mpi/item_run.h"
#include "mpi/type_calls.h"
#include "shared/base/heap.h"
#include "shared/datatypes/shrink.h"

#include <stdlib.h>
#include <string.h>

/* Gaps hold data too, so that a byte taken from the wrong place shows. */
static void fill_as_rank(const struct step *step, int rank, uint8_t *data)
{
    pattern_fill(data, step->probe->send.bytes, pattern_seed(step->round, rank, 0), 0);
}

static void compare(struct step *step, const struct buffer *buffer, long origin,
                    const uint8_t *expected)
{
    owned_error problem = NULL;

    if (memcmp(buffer->host, expected, buffer->bytes) != 0) {
        size_t at = 0;
        while (at + 1 < buffer->bytes && buffer->host[at] == expected[at])
            at++;
        problem = heap_format("offset %ld%s: expected 0x%02x, got 0x%02x%s", (long)at - origin,
                              expected[at] == POISON ? ", in a gap that must stay untouched" : "",
                              expected[at], buffer->host[at],
                              buffer->host[at] == POISON ? " (never written)" : "");
    }
    step_note_contents(step, buffer, problem);
}

static void verify(struct step *step, enum type_call call, const struct transfer *transfer)
{
    const struct probe *probe = step->probe;
    const bool *blocks = type_calls[call].block_per_rank;
    uint8_t *sent = heap_zeroed(probe->send.bytes + 1, 1);
    uint8_t *expected = heap_zeroed(probe->receive.bytes + 1, 1);

    memset(expected, POISON, probe->receive.bytes);
    for (int block = 0; block < (blocks[SIDE_RECEIVE] ? step->size : 1); block++) {
        fill_as_rank(step, type_call_sender(step, call, block), sent);
        transfer_perform(transfer, sent, blocks[SIDE_SEND] ? step->rank : 0, expected, block);
    }
    compare(step, &probe->receive, transfer->sides[SIDE_RECEIVE].origin, expected);
    fill_as_rank(step, step->rank, sent);
    compare(step, &probe->send, transfer->sides[SIDE_SEND].origin, sent);
    free(expected);
    free(sent);
}

static void run_case(struct step *step)
{
    static const char *const roles[SIDE_COUNT] = {"send", "receive"};
    struct buffer *buffers[SIDE_COUNT] = {&step->probe->send, &step->probe->receive};
    struct type_argument arguments[SIDE_COUNT];
    struct type_case type_case;
    struct transfer transfer;

    if (!type_case_parse(step->variant->name, &type_case) || !transfer_plan(&type_case, &transfer))
        abort(); /* only sound cases are tried */
    /* For the coverage: the case has its size in its name, and the runner does not know it. */
    step->bytes = (size_t)(transfer.sides[SIDE_SEND].count * transfer.sides[SIDE_SEND].map.bytes);
    for (int i = 0; i < SIDE_COUNT; i++) {
        const struct transfer_side *side = &transfer.sides[i];
        buffer_begin(buffers[i], (size_t)side->buffer_bytes);
        arguments[i] = (struct type_argument){
            .address = buffers[i]->data + side->origin,
            .count = (int)side->count,
            .tree = &type_case.types[i],
            .elements = side->map.count,
            .type = built_type_make(step, &type_case.types[i], &side->map, roles[i]),
        };
    }
    fill_as_rank(step, step->rank, buffers[SIDE_SEND]->host);
    buffer_poison(buffers[SIDE_RECEIVE]);
    type_call_make(step, type_case.call, &arguments[SIDE_SEND], &arguments[SIDE_RECEIVE]);
    verify(step, type_case.call, &transfer);
    for (int i = 0; i < SIDE_COUNT; i++)
        built_type_free(arguments[i].tree, &arguments[i].type);
    transfer_free(&transfer);
}

static enum type_trial try_case(void *run, const struct type_case *type_case)
{
    struct variant variant = {NO_DATA};
    type_case_name(type_case, variant.name);
    const enum step_result result = item_run_case(run, &variant);
    return result == RESULT_RIGHT   ? TRIAL_PASSED
           : result == RESULT_WRONG ? TRIAL_FAILED
                                    : TRIAL_FATAL;
}

static void try_named(struct item_run *run, const char *name)
{
    const size_t prefix = strlen(SHRINK_PREFIX);
    const bool shrinking = strncmp(name, SHRINK_PREFIX, prefix) == 0;
    struct type_case named;

    if (!type_case_parse(shrinking ? name + prefix : name, &named) || !type_case_is_sound(&named))
        return;
    if (shrinking)
        type_case_shrink(named, try_case, run);
    else
        try_case(run, &named);
}

static void try_cases(struct item_run *run, const char *name)
{
    const struct probe_options *options = &run->probe->options;

    if (name) {
        try_named(run, name);
        return;
    }
    for (size_t i = 0; i < FIXED_TYPE_CASES; i++)
        try_named(run, fixed_type_cases[i]);
    if (options->level != LEVEL_FULL)
        return;
    for (uint32_t i = 0; i < SEEDED_TYPE_CASES; i++) {
        const struct type_case drawn = type_case_generate(options->seed, i);
        if (try_case(run, &drawn) == TRIAL_FATAL)
            return;
    }
    /* Last, as they may spoil the process. */
    for (size_t i = 0; i < KNOWN_DEFECT_TYPE_CASES; i++)
        try_named(run, known_defect_type_cases[i]);
}
#endif

const struct check check_datatypes_generated = {
    .id = "datatypes.generated",
    .summary = "generated derived datatypes, with different send and receive types",
    .link = MAN_PAGE("MPI_Type_create_struct"),
    .families =
        FAMILY_POINT_TO_POINT | FAMILY_COLLECTIVE | FAMILY_DERIVED_TYPES | FAMILY_MIXED_CALLS,
    .calls = "MPI_Recv MPI_Isend MPI_Irecv MPI_Pack MPI_Unpack MPI_Allgather MPI_Alltoallv",
    .generator = &generator,
    .participants = RANKS_GROUPS,
    .program = "//use datatypes",
    .run = IN_PROBE(run_case),
    .try_cases = IN_PROBE(try_cases),
};
