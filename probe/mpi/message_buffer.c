#include "mpi/message_buffer.h"

#include "data/pattern.h"
#include "shared/base/heap.h"

#include <stdlib.h>

static MPI_Datatype element_type(size_t bytes)
{
    return bytes == sizeof(double) ? MPI_DOUBLE : bytes == sizeof(float) ? MPI_FLOAT : MPI_BYTE;
}

static MPI_Datatype resized_vector(struct step *step, size_t count, size_t stride,
                                   MPI_Datatype element, size_t extent)
{
    MPI_Datatype vector = MPI_DATATYPE_NULL;
    MPI_Datatype resized = MPI_DATATYPE_NULL;
    step_note_mpi(step, "MPI_Type_vector",
                  MPI_Type_vector((int)count, 1, (int)stride, element, &vector));
    step_note_mpi(step, "MPI_Type_create_resized",
                  MPI_Type_create_resized(vector, 0, (MPI_Aint)extent, &resized));
    step_note_mpi(step, "MPI_Type_commit", MPI_Type_commit(&resized));
    MPI_Type_free(&vector);
    return resized;
}

/* One column of the array, with the first and last axes swapped, as Heat builds it. */
static MPI_Datatype nested_column_type(struct step *step, size_t columns)
{
    const struct shape *shape = &step->shape;
    MPI_Datatype inner =
        resized_vector(step, shape->rows, shape->planes * columns,
                       element_type(shape->element_bytes), columns * shape->element_bytes);
    MPI_Datatype outer = resized_vector(step, shape->planes, 1, inner, shape->element_bytes);
    MPI_Type_free(&inner);
    return outer;
}

static int world_rank(const struct step *step, int rank)
{
    if (step->comm == MPI_COMM_WORLD)
        return rank;
    MPI_Group part;
    MPI_Group world;
    int translated = rank;
    PMPI_Comm_group(step->comm, &part);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(part, 1, &rank, world, &translated);
    PMPI_Group_free(&part);
    PMPI_Group_free(&world);
    return translated;
}

static struct message_buffer messages_create(struct step *step, struct buffer *buffer,
                                             message_in_slot *message_of, int slots,
                                             size_t margin_columns)
{
    const struct variant *variant = step->variant;
    struct block *blocks = heap_zeroed((size_t)slots, sizeof *blocks);
    struct message_buffer messages = {
        .buffer = buffer,
        .counts = heap_zeroed((size_t)slots, sizeof *messages.counts),
        .displacements = heap_zeroed((size_t)slots, sizeof *messages.displacements),
    };
    size_t column = variant->gap_columns;

    for (int i = 0; i < slots; i++) {
        int slot = variant->spread == SPREAD_EVEN ? i : slots - 1 - i;
        struct message message = message_of(step, slot);
        int sender = world_rank(step, message.sender);
        blocks[i] = (struct block){
            .first_column = column,
            .columns = variant_share(variant, step->shape.columns, message.share),
            .seed = pattern_seed(step->round, sender, message.receiver),
            .sender = sender,
        };
        messages.counts[slot] = (int)blocks[i].columns;
        messages.displacements[slot] = (int)column;
        column += blocks[i].columns + variant->gap_columns;
    }
    column += margin_columns;
    messages.layout = (struct layout){
        .rows = step->shape.rows * step->shape.planes,
        .columns = column,
        .element_bytes = step->shape.element_bytes,
        .blocks = blocks,
        .block_count = (size_t)slots,
    };
    messages.type = variant_is_nested(variant) ? nested_column_type(step, column ? column : 1)
                                               : element_type(step->shape.element_bytes);
    return messages;
}

struct message_buffer messages_for_each_rank(struct step *step, struct buffer *buffer,
                                             message_in_slot *message)
{
    return messages_create(step, buffer, message, step->size, 0);
}

struct message_buffer messages_for_one_rank(struct step *step, struct buffer *buffer,
                                            message_in_slot *message)
{
    bool wider = buffer == &step->probe->receive && variant_is_nested(step->variant);
    return messages_create(step, buffer, message, 1, wider ? step->shape.columns : 0);
}

void *messages_start(const struct message_buffer *messages)
{
    return messages->buffer->data +
           (size_t)messages->displacements[0] * messages->layout.element_bytes;
}

void messages_fill(struct step *step, struct message_buffer *messages)
{
    buffer_begin(messages->buffer, layout_bytes(&messages->layout));
    layout_fill(&messages->layout, step->probe->team.rank, messages->buffer->host);
    step_upload(step, messages->buffer);
}

void messages_verify(struct step *step, struct message_buffer *messages)
{
    step_download(step, messages->buffer);
    step_note_contents(step, messages->buffer,
                       layout_verify(&messages->layout, messages->buffer->host));
    messages_free(messages);
}

void messages_free(struct message_buffer *messages)
{
    if (messages->type != element_type(messages->layout.element_bytes))
        MPI_Type_free(&messages->type);
    free(messages->layout.blocks);
    free(messages->counts);
    free(messages->displacements);
}

void messages_exchange(struct step *step, struct message_buffer send, struct message_buffer receive,
                       message_mover *move)
{
    messages_fill(step, &send);
    step_poison(step, receive.buffer, layout_bytes(&receive.layout));
    move(step, &send, &receive);
    messages_verify(step, &receive);
    messages_verify(step, &send);
}
