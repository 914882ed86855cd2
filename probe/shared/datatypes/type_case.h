/* One generated case: a call, a count, and a type for each side. Its name says all of that. */
#pragma once

#include "shared/cases/variant.h"
#include "shared/datatypes/tree.h"

/* The simplest first. */
enum type_call {
    TYPE_CALL_PACK,
    TYPE_CALL_SEND,
    TYPE_CALL_STATUS, /* a send whose status is asked how much arrived */
    TYPE_CALL_PACKED, /* packed, sent as MPI_PACKED, and received with a type */
    TYPE_CALL_BOTTOM, /* from and to MPI_BOTTOM, with the addresses in the types */
    TYPE_CALL_FREED,  /* the receive is posted first, and both types are freed before the wait */
    TYPE_CALL_ALLGATHER,
    TYPE_CALL_ALLTOALLV,
    TYPE_CALL_COUNT,
};

enum type_side {
    SIDE_SEND,
    SIDE_RECEIVE,
    SIDE_COUNT,
};

struct type_case {
    enum type_call call;
    int count; /* of the send type; rounded up where the receive type must be filled exactly */
    struct type_tree types[SIDE_COUNT];
};

struct type_call_info {
    const char *name;
    const char *words[SIDE_COUNT]; /* for people, before each side's count and type */
    bool whole_types;              /* the message may not end in the middle of the receive type */
    bool block_per_rank[SIDE_COUNT];
};

extern const struct type_call_info type_calls[TYPE_CALL_COUNT];

/* CALL/COUNT/SEND/RECEIVE, as "send/3/vector,2,1,-3.int/int". False when it does not fit. */
bool type_case_name(const struct type_case *type_case, char name[VARIANT_NAME_BYTES]);
bool type_case_parse(const char *name, struct type_case *type_case);
