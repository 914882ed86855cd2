/* Put and Get round a ring, between two fences. */
#include "shared/cases/check.h"

static const struct variant put_variants[] = {
    {.name = "put", .form = "put", .shape = CONTIGUOUS(1), ALL_SIZES},
};

static const struct variant get_variants[] = {
    {.name = "get", .form = "get", .shape = CONTIGUOUS(1), ALL_SIZES},
};

#ifdef MPIDOCTOR_PROBE
#include "mpi/message_buffer.h"

static void transfer(struct step *step, const struct message_buffer *send,
                     const struct message_buffer *receive)
{
    const bool put = variant_has_form(step->variant, "put");
    const struct buffer *exposed = put ? receive->buffer : send->buffer;
    const int count = send->counts[0];
    MPI_Win window = MPI_WIN_NULL;

    int code = MPI_Win_create(exposed->data, (MPI_Aint)exposed->bytes, 1, MPI_INFO_NULL, step->comm,
                              &window);
    step_note_mpi(step, "MPI_Win_create", code);
    if (code != MPI_SUCCESS)
        return;
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    step_note_mpi(step, "MPI_Win_fence", MPI_Win_fence(0, window));
    if (put)
        step_note_mpi(step, "MPI_Put",
                      MPI_Put(send->buffer->data, count, MPI_BYTE,
                              message_to_next(step, 0).receiver, 0, count, MPI_BYTE, window));
    else
        step_note_mpi(step, "MPI_Get",
                      MPI_Get(receive->buffer->data, count, MPI_BYTE,
                              message_from_previous(step, 0).sender, 0, count, MPI_BYTE, window));
    step_note_mpi(step, "MPI_Win_fence", MPI_Win_fence(0, window));
    step_note_mpi(step, "MPI_Win_free", MPI_Win_free(&window));
}

static void run_one_sided(struct step *step)
{
    messages_exchange(step, messages_for_one_rank(step, &step->probe->send, message_to_next),
                      messages_for_one_rank(step, &step->probe->receive, message_from_previous),
                      transfer);
}
#endif

/* These two run only as rows of the GPU capability table. */
const struct check check_put = {
    .id = "put",
    .families = FAMILY_ONE_SIDED,
    .calls = "MPI_Put MPI_Win_create MPI_Win_fence",
    VARIANTS(put_variants),
    .program = "//use ring",
    .run = IN_PROBE(run_one_sided),
};

const struct check check_get = {
    .id = "get",
    .families = FAMILY_ONE_SIDED,
    .calls = "MPI_Get MPI_Win_create MPI_Win_fence",
    VARIANTS(get_variants),
    .program = "//use ring",
    .run = IN_PROBE(run_one_sided),
};
