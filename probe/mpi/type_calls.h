/* The calls by which a generated case moves its data. */
#pragma once

#include "mpi/step.h"
#include "shared/datatypes/type_case.h"

/* One side, as MPI is told it. */
struct type_argument {
    void *address;
    int count;
    MPI_Datatype type; /* a call may free it */
    const struct type_tree *tree;
    long elements; /* basic ones, in one copy of the type */
};

void type_call_make(struct step *step, enum type_call call, struct type_argument *send,
                    struct type_argument *receive);

/* The rank whose data belongs in this block of the receive buffer. */
int type_call_sender(const struct step *step, enum type_call call, int block);
