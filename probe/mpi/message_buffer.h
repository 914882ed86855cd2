/* One side of an exchange: a buffer's layout, both as we know it and as MPI is told it. */
#pragma once

#include "data/layout.h"
#include "mpi/step.h"

#define EVERY_RANK (-1)

/* The two ranks choose the data. They do not decide on which ranks a buffer is verified. */
struct message {
    int sender; /* ranks of the step's communicator */
    int receiver;
    size_t share; /* the index for variant_share */
};

typedef struct message message_in_slot(const struct step *step, int slot);

/* Round a ring. */
message_in_slot message_to_next;
message_in_slot message_from_previous;

/* For everyone: of the rank with the slot's number, or of this rank. */
message_in_slot message_of_rank;
message_in_slot message_of_self;

struct message_buffer {
    struct buffer *buffer;
    struct layout layout;
    MPI_Datatype type; /* one column */
    int *counts;       /* by slot */
    int *displacements;
};

/* One slot for each rank, as the v-collectives take them. */
struct message_buffer messages_for_each_rank(struct step *step, struct buffer *buffer,
                                             message_in_slot *message);

/* One slot. A nested type on the receive buffer selects half of a wider array. */
struct message_buffer messages_for_one_rank(struct step *step, struct buffer *buffer,
                                            message_in_slot *message);

/* Where slot 0 starts, for calls that take no displacement. */
void *messages_start(const struct message_buffer *messages);

/* Writes the blocks that this rank sends, poisons the rest, and uploads the buffer. */
void messages_fill(struct step *step, struct message_buffer *messages);

/*
 * Expects every slot to hold its message, compares every byte, and frees the layout. So where only
 * a root receives, the other ranks call messages_free instead.
 */
void messages_verify(struct step *step, struct message_buffer *messages);
void messages_free(struct message_buffer *messages);

typedef void message_mover(struct step *step, const struct message_buffer *send,
                           const struct message_buffer *receive);

/* A whole step in which every rank sends and receives: fills, poisons, calls `move`, verifies. */
void messages_exchange(struct step *step, struct message_buffer send, struct message_buffer receive,
                       message_mover *move);
