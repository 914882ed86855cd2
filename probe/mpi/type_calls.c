#include "mpi/type_calls.h"

#include "mpi/built_type.h"
#include "shared/base/heap.h"
#include "shared/cases/groups.h"

#include <stdlib.h>

static int previous_rank(const struct step *step)
{
    return (step->rank + step->size - 1) % step->size;
}

static int start_send(struct step *step, const struct type_argument *send, MPI_Request *request)
{
    return MPI_Isend(send->address, send->count, send->type, (step->rank + 1) % step->size, 0,
                     step->comm, request);
}

static void exchange(struct step *step, const struct type_argument *send,
                     const struct type_argument *receive, MPI_Status *status)
{
    MPI_Request request = MPI_REQUEST_NULL;
    const int code = start_send(step, send, &request);

    if (code == MPI_SUCCESS)
        step_note_mpi(step, "MPI_Recv",
                      MPI_Recv(receive->address, receive->count, receive->type, previous_rank(step),
                               0, step->comm, status));
    step_wait(step, "MPI_Isend", code, &request);
}

/* The result's address is for the caller to free. */
static struct type_argument pack(struct step *step, const struct type_argument *send)
{
    struct type_argument packed = {.type = MPI_PACKED};
    int room = 0;

    step_note_mpi(step, "MPI_Pack_size", MPI_Pack_size(send->count, send->type, step->comm, &room));
    packed.address = heap_zeroed((size_t)room + 1, 1);
    step_note_mpi(step, "MPI_Pack",
                  MPI_Pack(send->address, send->count, send->type, packed.address, room,
                           &packed.count, step->comm));
    return packed;
}

static void pack_and_unpack(struct step *step, struct type_argument *send,
                            struct type_argument *receive)
{
    const struct type_argument packed = pack(step, send);
    int position = 0;

    step_note_mpi(step, "MPI_Unpack",
                  MPI_Unpack(packed.address, packed.count, &position, receive->address,
                             receive->count, receive->type, step->comm));
    free(packed.address);
}

static void send_plainly(struct step *step, struct type_argument *send,
                         struct type_argument *receive)
{
    exchange(step, send, receive, MPI_STATUS_IGNORE);
}

static void send_and_count(struct step *step, struct type_argument *send,
                           struct type_argument *receive)
{
    const long elements = send->count * send->elements;
    const int count = elements % receive->elements ? MPI_UNDEFINED : receive->count;
    MPI_Status status = {0};
    int got_count = 0;
    int got_elements = 0;

    exchange(step, send, receive, &status);
    step_note_mpi(step, "MPI_Get_count", MPI_Get_count(&status, receive->type, &got_count));
    step_note_mpi(step, "MPI_Get_elements",
                  MPI_Get_elements(&status, receive->type, &got_elements));
    if (got_count != count || got_elements != elements)
        step_note(step, SYMPTOM_WRONG_DATA,
                  heap_format("MPI_Get_count and MPI_Get_elements give %d and %d, not %d and %ld",
                              got_count, got_elements, count, elements));
}

static void send_packed(struct step *step, struct type_argument *send,
                        struct type_argument *receive)
{
    const struct type_argument packed = pack(step, send);
    exchange(step, &packed, receive, MPI_STATUS_IGNORE);
    free(packed.address);
}

static struct type_argument from_bottom(struct step *step, const struct type_argument *side)
{
    struct type_argument absolute = {.address = MPI_BOTTOM, .count = 1, .type = MPI_DATATYPE_NULL};
    MPI_Aint address = 0;

    step_note_mpi(step, "MPI_Get_address", MPI_Get_address(side->address, &address));
    step_note_mpi(step, "MPI_Type_create_struct",
                  MPI_Type_create_struct(1, &side->count, &address, &side->type, &absolute.type));
    step_note_mpi(step, "MPI_Type_commit", MPI_Type_commit(&absolute.type));
    return absolute;
}

static void send_from_bottom(struct step *step, struct type_argument *send,
                             struct type_argument *receive)
{
    struct type_argument from = from_bottom(step, send);
    struct type_argument into = from_bottom(step, receive);

    exchange(step, &from, &into, MPI_STATUS_IGNORE);
    MPI_Type_free(&from.type);
    MPI_Type_free(&into.type);
}

static void send_and_free(struct step *step, struct type_argument *send,
                          struct type_argument *receive)
{
    MPI_Request receiving = MPI_REQUEST_NULL;
    MPI_Request sending = MPI_REQUEST_NULL;
    const int receive_code = MPI_Irecv(receive->address, receive->count, receive->type,
                                       previous_rank(step), 0, step->comm, &receiving);

    built_type_free(receive->tree, &receive->type);
    const int send_code = start_send(step, send, &sending);
    built_type_free(send->tree, &send->type);
    step_wait(step, "MPI_Irecv", receive_code, &receiving);
    step_wait(step, "MPI_Isend", send_code, &sending);
}

static void allgather(struct step *step, struct type_argument *send, struct type_argument *receive)
{
    step_note_mpi(step, "MPI_Allgather",
                  MPI_Allgather(send->address, send->count, send->type, receive->address,
                                receive->count, receive->type, step->comm));
}

static void alltoallv(struct step *step, struct type_argument *send, struct type_argument *receive)
{
    int counts[SIDE_COUNT][GROUP_MOST_RANKS];
    int starts[SIDE_COUNT][GROUP_MOST_RANKS];

    for (int side = 0; side < SIDE_COUNT; side++) {
        for (int rank = 0; rank < GROUP_MOST_RANKS; rank++) {
            counts[side][rank] = (side == SIDE_SEND ? send : receive)->count;
            starts[side][rank] = rank * counts[side][rank];
        }
    }
    step_note_mpi(step, "MPI_Alltoallv",
                  MPI_Alltoallv(send->address, counts[SIDE_SEND], starts[SIDE_SEND], send->type,
                                receive->address, counts[SIDE_RECEIVE], starts[SIDE_RECEIVE],
                                receive->type, step->comm));
}

typedef void mover(struct step *step, struct type_argument *send, struct type_argument *receive);

void type_call_make(struct step *step, enum type_call call, struct type_argument *send,
                    struct type_argument *receive)
{
    static mover *const movers[TYPE_CALL_COUNT] = {
        [TYPE_CALL_PACK] = pack_and_unpack,    [TYPE_CALL_SEND] = send_plainly,
        [TYPE_CALL_STATUS] = send_and_count,   [TYPE_CALL_PACKED] = send_packed,
        [TYPE_CALL_BOTTOM] = send_from_bottom, [TYPE_CALL_FREED] = send_and_free,
        [TYPE_CALL_ALLGATHER] = allgather,     [TYPE_CALL_ALLTOALLV] = alltoallv,
    };
    movers[call](step, send, receive);
}

int type_call_sender(const struct step *step, enum type_call call, int block)
{
    if (type_calls[call].block_per_rank[SIDE_RECEIVE])
        return block;
    return call == TYPE_CALL_PACK ? step->rank : previous_rank(step);
}
