/* Allreduce with each operator on each C type for which the standard defines it. */
#include "mpi/check.h"

#include "data/reduction.h"
#include "shared/base/heap.h"

#include <stdio.h>

/* Long enough for a vectorised body and a scalar tail, whatever the width of the type. */
#define LARGEST_COUNT 1031

struct named_type {
    const char *name;
    MPI_Datatype handle;
    struct number_type type;
};

#define PAIR_OF(c_type) \
    struct {            \
        c_type value;   \
        int index;      \
    }
typedef PAIR_OF(float) float_int;
typedef PAIR_OF(double) double_int;
typedef PAIR_OF(long double) long_double_int;
typedef PAIR_OF(short) short_int;
typedef PAIR_OF(int) int_int;
typedef PAIR_OF(long) long_int;

#define SCALAR(mpi, kind, c_type)                   \
    {                                               \
#mpi, mpi,                                  \
        {                                           \
            kind, sizeof(c_type), sizeof(c_type), 0 \
        }                                           \
    }
#define COMPLEX(mpi, c_type)                                      \
    {                                                             \
#mpi, mpi,                                                \
        {                                                         \
            NUMBER_COMPLEX, sizeof(c_type), 2 * sizeof(c_type), 0 \
        }                                                         \
    }
#define PAIR(mpi, kind, pair)                                                  \
    {                                                                          \
#mpi, mpi,                                                             \
        {                                                                      \
            kind, sizeof((pair){0}.value), sizeof(pair), offsetof(pair, index) \
        }                                                                      \
    }

/* Handles need not be constants, so the table cannot be static. False past its end. */
static bool type_at(size_t index, struct named_type *found)
{
    const struct named_type types[] = {
        SCALAR(MPI_SIGNED_CHAR, NUMBER_SIGNED, signed char),
        SCALAR(MPI_SHORT, NUMBER_SIGNED, short),
        SCALAR(MPI_INT, NUMBER_SIGNED, int),
        SCALAR(MPI_LONG, NUMBER_SIGNED, long),
        SCALAR(MPI_LONG_LONG, NUMBER_SIGNED, long long),
        SCALAR(MPI_INT8_T, NUMBER_SIGNED, int8_t),
        SCALAR(MPI_INT16_T, NUMBER_SIGNED, int16_t),
        SCALAR(MPI_INT32_T, NUMBER_SIGNED, int32_t),
        SCALAR(MPI_INT64_T, NUMBER_SIGNED, int64_t),
        SCALAR(MPI_UNSIGNED_CHAR, NUMBER_UNSIGNED, unsigned char),
        SCALAR(MPI_UNSIGNED_SHORT, NUMBER_UNSIGNED, unsigned short),
        SCALAR(MPI_UNSIGNED, NUMBER_UNSIGNED, unsigned),
        SCALAR(MPI_UNSIGNED_LONG, NUMBER_UNSIGNED, unsigned long),
        SCALAR(MPI_UNSIGNED_LONG_LONG, NUMBER_UNSIGNED, unsigned long long),
        SCALAR(MPI_UINT8_T, NUMBER_UNSIGNED, uint8_t),
        SCALAR(MPI_UINT16_T, NUMBER_UNSIGNED, uint16_t),
        SCALAR(MPI_UINT32_T, NUMBER_UNSIGNED, uint32_t),
        SCALAR(MPI_UINT64_T, NUMBER_UNSIGNED, uint64_t),
        SCALAR(MPI_AINT, NUMBER_ADDRESS, MPI_Aint),
        SCALAR(MPI_OFFSET, NUMBER_ADDRESS, MPI_Offset),
        SCALAR(MPI_COUNT, NUMBER_ADDRESS, MPI_Count),
        SCALAR(MPI_FLOAT, NUMBER_REAL, float),
        SCALAR(MPI_DOUBLE, NUMBER_REAL, double),
        SCALAR(MPI_LONG_DOUBLE, NUMBER_REAL, long double),
        SCALAR(MPI_C_BOOL, NUMBER_BOOL, bool),
        SCALAR(MPI_BYTE, NUMBER_BYTE, uint8_t),
        COMPLEX(MPI_C_FLOAT_COMPLEX, float),
        COMPLEX(MPI_C_DOUBLE_COMPLEX, double),
        COMPLEX(MPI_C_LONG_DOUBLE_COMPLEX, long double),
        PAIR(MPI_FLOAT_INT, NUMBER_REAL, float_int),
        PAIR(MPI_DOUBLE_INT, NUMBER_REAL, double_int),
        PAIR(MPI_LONG_DOUBLE_INT, NUMBER_REAL, long_double_int),
        PAIR(MPI_SHORT_INT, NUMBER_SIGNED, short_int),
        PAIR(MPI_2INT, NUMBER_SIGNED, int_int),
        PAIR(MPI_LONG_INT, NUMBER_SIGNED, long_int),
    };
    if (index >= sizeof types / sizeof types[0])
        return false;
    *found = types[index];
    return true;
}

struct named_op {
    const char *name;
    MPI_Op handle;
};

static struct named_op op_at(enum reduce_op op)
{
#define OP(name) [REDUCE_##name] = { "MPI_" #name, MPI_##name }
    const struct named_op ops[REDUCE_OP_COUNT] = {
        OP(SUM),  OP(PROD), OP(MIN), OP(MAX),  OP(LAND),   OP(LOR),
        OP(LXOR), OP(BAND), OP(BOR), OP(BXOR), OP(MINLOC), OP(MAXLOC),
    };
#undef OP
    return ops[op];
}

/* A variant's `call` numbers the combinations of type, operator and range. */
static bool decode(int call, struct named_type *type, struct reduction *reduction)
{
    if (!type_at((size_t)call / 2 / REDUCE_OP_COUNT, type))
        return false;
    *reduction = (struct reduction){
        .type = type->type,
        .op = (enum reduce_op)(call / 2 % REDUCE_OP_COUNT),
        .full_range = call % 2,
    };
    return true;
}

static struct variant *make_variants(size_t *count)
{
    struct named_type type;
    struct reduction reduction;
    int calls = 0;
    while (decode(calls, &type, &reduction))
        calls++;

    struct variant *variants = heap_zeroed((size_t)calls, sizeof *variants);
    *count = 0;
    for (int call = 0; decode(call, &type, &reduction); call++) {
        if (!reduction_is_valid(&reduction))
            continue;
        struct variant *variant = &variants[(*count)++];
        *variant = (struct variant){
            .call = call,
            .shape = CONTIGUOUS(type.type.extent),
            .full_bytes = LARGEST_COUNT * type.type.extent,
            .one_size = true,
        };
        snprintf(variant->name, sizeof variant->name, "%s/%s%s", op_at(reduction.op).name,
                 type.name, reduction.full_range ? "/full-range" : "");
    }
    return variants;
}

static void run_allreduce_types(struct step *step)
{
    struct buffer *send = &step->probe->send;
    struct buffer *receive = &step->probe->receive;
    struct named_type type;
    struct reduction reduction;

    if (!decode(step->variant->call, &type, &reduction))
        return;
    reduction.count = step->shape.columns;
    reduction.round = step->round;
    reduction.ranks = step->size;

    buffer_begin(send, step->bytes);
    buffer_begin(receive, step->bytes);
    buffer_poison(receive);
    reduction_fill(&reduction, step->rank, send->host);
    step_hand_over(step, send);
    step_hand_over(step, receive);
    step_note_mpi(step, "MPI_Allreduce",
                  MPI_Allreduce(send->data, receive->data, (int)reduction.count, type.handle,
                                op_at(reduction.op).handle, step->comm));
    step_take_back(step, receive);
    step_note_contents(step, receive, reduction_verify(&reduction, receive->host));
}

const struct check check_allreduce_types = {
    .make_variants = make_variants,
    .scope = SCOPE_GROUPS,
    .independent_variants = true,
    .run = run_allreduce_types,
};
